"""What `simulate` returns, and saves as truth.json."""

import sys
from dataclasses import dataclass
from typing import Any

from clicklift.data.checks import Check
from clicklift.data.counts import Counts
from clicklift.render.document import Column, Document, Section, Table
from clicklift.render.result import Result
from clicklift.render.text import clean
from clicklift.render.units import Unit
from clicklift.simulation.folder import WrittenFile
from clicklift.simulation.truth import CollectionTruth, PanelTruth, Truth


@dataclass(frozen=True, kw_only=True, repr=False)
class Simulation(Result):
    """Simulated data, and the truth behind them.

    `counts` are what reading the files gives, and `command` is the one that reads them.
    """

    kind = "simulate"
    finite = True

    form: str
    seed: int
    options: dict[str, Any]
    truth: Truth
    counts: Counts | None
    folder: str | None
    files: tuple[WrittenFile, ...]
    command: str
    checks: tuple[Check, ...]

    def document(self) -> Document:
        if isinstance(self.truth, CollectionTruth):
            subject = f"{len(self.truth.tests):,} tests"
        elif isinstance(self.truth, PanelTruth):
            subject = "sales by region"
        elif self.counts is None:
            subject = "an ad report"
        else:
            subject = f"a test of {self.counts.control_users + self.counts.treatment_users:,} users"
        place = f" in {self.folder}" if self.folder not in (None, ".") else ""
        sections = [self.truth.section()]
        if self.files:
            columns = [
                Column("name", "File", [file.name for file in self.files], Unit.TEXT),
                Column("rows", "Rows", [file.rows for file in self.files], Unit.COUNT),
            ]
            sections.append(
                Section(
                    "Written, with the truth as JSON beside them", table=Table("files", columns)
                )
            )
        return Document(
            title="Simulation",
            verdict=f"Simulated {subject}{place}. {self.truth.summary()}",
            checks=self.checks,
            sections=sections,
            settings={"form": self.form, **self.options, "seed": self.seed},
        )

    def __repr__(self) -> str:
        # Kept out of the document, whose lines are wrapped, so that it can be pasted.
        return f"{super().__repr__()}\n\nNext, run:\n  {clean(self.command, sys.maxsize)}"
