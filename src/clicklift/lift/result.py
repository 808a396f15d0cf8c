"""The result of `analyze`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from clicklift.data.arrays import Floats
from clicklift.errors import import_extra
from clicklift.lift.describe.decision import with_decisions
from clicklift.lift.figures import Figures
from clicklift.render.document import Document
from clicklift.render.result import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Figures, Result):
    """What `analyze` found. Its fields are the JSON's keys."""

    kind: ClassVar[str] = "analyze"

    def document(self) -> Document:
        from clicklift.lift.describe.outline import document

        return document(self, self.money_unit)

    def labelled(self, *, title: str | None = None, currency: str | None = None) -> Self:
        result = super().labelled(title=title, currency=currency)
        if result.decision is None or result.currency == self.currency:
            return result
        return with_decisions(result, result.money_unit)  # their reasons name the currency

    def draws(self) -> dict[str, Floats]:
        """Return equally weighted draws from one joint posterior, by the name of each quantity.

        With an assumption, every quantity is under it, the campaign's too.
        """
        from clicklift.lift.clicks.draws import joint_draws

        return joint_draws(self)

    def to_arviz(self) -> Any:
        """Return the draws as ArviZ's data. It needs the `arviz` extra."""
        from clicklift.stats.gibbs import CHAINS

        arviz = import_extra("arviz", extra="arviz")
        chains = CHAINS if self.model and self.model.method == "gibbs" else 1
        posterior = {name: values.reshape(chains, -1) for name, values in self.draws().items()}
        if arviz.__version__.startswith("0."):
            return arviz.from_dict(posterior=posterior)
        return arviz.from_dict({"posterior": posterior})
