"""The order in which ads are shown."""

import numpy as np

from clicklift.ads.ctr.findings import Ad
from clicklift.ads.items import Items
from clicklift.data.arrays import Ints

_CUTS = (10, 20, 25, 200)  # the lengths to which displays cut a list
_MOST_CLICKS = 0.8


def by_proof(ads: Items[Ad]) -> Ints:
    """Put running ads first, in order of the rate that each has proved: its interval's low end."""
    low = np.nan_to_num(ads.column("rate")[:, 1], nan=-1)
    # An ad with no clicks has only the prior's word.
    return np.argsort(
        4 * ads.where("running", False) + 2 * (ads.column("clicks") == 0) - low, kind="stable"
    )


def contenders(ads: Items[Ad], most: int) -> Ints:
    """Return the ads with the best chances of being best.

    Ties go by proof, and an ad with no clicks does not lead.
    """
    chances, low = ads.column("prob_best").round(3), ads.column("rate")[:, 1]
    merit = np.nan_to_num(chances + 2 * (ads.column("clicks") > 0) + low / 1000, nan=-1)
    merit[ads.where("running", False)] = -0.5
    enough = np.flatnonzero(merit >= np.sort(merit)[-most:][0])
    return enough[np.argsort(-merit[enough], kind="stable")][:most]


def listed(ads: Items[Ad]) -> Ints:
    """Order by proof, but so that a list cut short keeps the ads that hold most of the clicks."""
    order, clicks = by_proof(ads), ads.column("clicks")
    largest = np.argsort(-clicks, kind="stable")[: _CUTS[-1]]
    largest = largest[clicks[largest].cumsum() - clicks[largest] < _MOST_CLICKS * clicks.sum()]
    leader, page = contenders(ads, 1), np.full(len(ads), len(_CUTS))
    for number, cut in reversed(list(enumerate(_CUTS))):
        if len(ads) > max(cut, _CUTS[1]):
            wanted = np.concatenate([leader, order[: cut // 5], largest, order[:cut]])
            page[list(dict.fromkeys(wanted.tolist()))[:cut]] = number
    return order[np.argsort(page[order], kind="stable")]
