"""What `geo_plan` and `geo_analyze` return."""

from dataclasses import replace
from typing import Self

from clicklift.geo import describe, describe_plan
from clicklift.geo.decision import decide
from clicklift.geo.figures import Figures, PlanFigures
from clicklift.render.document import Document


class GeoPlan(PlanFigures):
    """The treated regions, as drawn, and all that `geo_analyze` needs to know of the draw."""

    kind = "geo-plan"

    def document(self) -> Document:
        return describe_plan.describe(self)


class GeoAnalysis(Figures):
    """What the ads cause in the treated regions, whether they were switched on or off.

    A test that fails a check has no lift, and nothing that follows from one.
    """

    kind = "geo-analyze"

    def document(self) -> Document:
        return describe.describe(self)

    def labelled(self, *, title: str | None = None, currency: str | None = None) -> Self:
        result = super().labelled(title=title, currency=currency)
        return replace(result, decision=decide(result))  # its reason names the currency
