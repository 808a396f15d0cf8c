"""Meta's results can be purchases in one row and people reached in the next. Kinds stay apart."""

from typing import NamedTuple

import numpy as np

from clicklift.ads.exports.report import AdReport
from clicklift.data.arrays import Bools, Floats
from clicklift.data.checks import Check
from clicklift.errors import InputError
from clicklift.parse.headers import counted, fold, listed, quoted

_ALIKE = 5  # results within this factor in price are about as rare


def _pick(wanted: str, names: list[str]) -> str:
    if not names:
        raise InputError(
            "--result is for Meta's results, whose kind this report does not give. To pick a "
            "column of conversions, give --conversions."
        )
    found = [name for name in names if fold(name) == fold(wanted)] or [
        name for name in names if fold(wanted) in fold(name) and " + " not in name
    ]
    if len(found) != 1:
        raise InputError(f"--result is {wanted!r}. Give one of the report's: {listed(names)}.")
    return found[0]


class Kinds(NamedTuple):
    """Only ads with some exposure are of a kind."""

    name: str  # of the kind that matters. Empty where the report has no kinds
    counted: Bools  # its ads
    others: list[Bools]
    of_each: list[str | None]
    guessed: bool  # several kinds, and none was picked

    @classmethod
    def of(cls, report: AdReport, exposure: Floats, wanted: str | None) -> "Kinds":
        """Unless one is wanted, the kind that matters is the one with the most exposure."""
        if report.conversions is None:
            raise InputError(
                report.conversions_problem
                or "There are no conversions. Give a report that has them."
            )
        paid = exposure > 0
        if not report.conversions[paid].any():
            column = f" in {quoted(report.conversions_column)}" if report.conversions_column else ""
            raise InputError(
                f"No ad that ran has any conversions{column}, so they have no cost yet. Check that "
                "they are tracked, export a longer period, or pick a column with --conversions."
            )
        each = np.array(report.result_kinds or [""] * len(report), object)
        sizes = {name: exposure[each == name].sum() for name in set(each[paid]) - {""}}
        found = {name: report.conversions[paid & (each == name)].sum() for name in sizes}
        names = sorted(sizes, key=lambda name: (not found[name], -sizes[name], name))
        name = _pick(wanted, names) if wanted else "".join(names[:1])
        if not names:
            return cls(name, paid, [], [None] * len(report), guessed=False)
        if wanted and not found[name]:
            raise InputError(f"No ad has any {quoted(name)}, so they have no cost yet.")
        # Meta names no kind for an ad with no results. It must be of a kind that is rare.
        prices = {one: sizes[one] / found[one] for one in names if found[one]}
        rarest = max(prices, key=prices.__getitem__)
        each[each == ""] = name if _ALIKE * prices[name] > prices[rarest] else rarest
        others = [paid & (each == one) for one in prices if one != name]
        return cls(
            name, paid & (each == name), others, each.tolist(), len(names) > 1 and not wanted
        )

    @property
    def estimated(self) -> Bools:
        return np.asarray(np.any([self.counted, *self.others], axis=0))

    @property
    def listed(self) -> str:
        return listed(sorted(set(filter(None, self.of_each))))

    @property
    def checks(self) -> list[Check]:
        unlike = sum(one not in (None, self.name) for one in self.of_each)
        if not unlike:
            return []
        message = (
            f"The results are of several kinds: {self.listed}. Totals and advice are for "
            f"{quoted(self.name)}, and leave out {counted(unlike, 'ad')}. --result picks another."
        )
        return [Check("kinds_of_result", "warn" if self.guessed else "pass", message)]
