"""The result of `review`."""

from dataclasses import dataclass
from typing import ClassVar

from clicklift.files import StrPath
from clicklift.history.export import Model, Outcome, write_export
from clicklift.history.figures import Figures
from clicklift.render.document import Document
from clicklift.render.result import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class Review(Figures, Result):
    """What `review` found. Its fields are the JSON's keys."""

    kind: ClassVar[str] = "review"

    def document(self) -> Document:
        from clicklift.history.describe.outline import document

        return document(self)

    def export(
        self,
        model: Model,
        path: StrPath,
        *,
        outcome: Outcome | None = None,
        period_days: int | None = None,
    ) -> list[str]:
        """Write each test's raw result as a media-mix model's calibration input.

        Parameters
        ----------
        outcome
            What the media-mix model predicts. It is revenue if every test has a value.
        period_days
            For pymc-marketing, the days in a row of the model's data: 7 unless given.

        Returns
        -------
        list of str
            What to know of the file. These name each test that could not be written as it is.
        """
        return write_export(self, model, path, outcome, period_days)
