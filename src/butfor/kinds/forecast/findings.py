"""All that a forecast finds, and each design's share of it."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from butfor.answers.table import Answer, Answers
from butfor.errors import ButforError
from butfor.kinds.forecast.building import OWN_TABLE
from butfor.kinds.forecast.evaluation import Evidence
from butfor.kinds.forecast.forecaster import Forecaster
from butfor.kinds.forecast.rows import Rows
from butfor.messages import nearest, shown
from butfor.report.numbers import counted
from butfor.report.words import Words
from butfor.study.settings import Settings

# Of a built table: its title, what one event is, and what it is set against.
DESIGNS = {
    "published": (
        "Where and when (published design)",
        "a satellite detection",
        "places and days drawn at random from the whole country",
    ),
    "strict": (
        "When, at one place (strict design)",
        "a fire start",
        "other days of that year at the same place",
    ),
}


@dataclass(frozen=True)
class ForecastFindings:
    settings: Settings
    rows: Rows
    validation: pd.DataFrame
    forecasters: list[Forecaster]
    evidence: Evidence
    value: pd.DataFrame
    checks: pd.DataFrame
    answers: Answers

    @property
    def views(self) -> list["View"]:
        return [View(self, model) for model in self.forecasters]

    def predict(self, table: pd.DataFrame, *, design: str | None = None) -> pd.DataFrame:
        """A probability, a decision and a prediction set for each new row."""
        return forecaster_of(self.forecasters, design).predict(table)


def forecaster_of(forecasters: list[Forecaster], design: str | None) -> Forecaster:
    """That of the named design, or of the first."""
    by_design = {each.design: each for each in forecasters}
    if design and design not in by_design:
        raise ButforError(f"There is no design {shown(design)}. {nearest(design, by_design)}")
    return by_design[design] if design else forecasters[0]


@dataclass(frozen=True)
class View:
    findings: ForecastFindings
    model: Forecaster

    def own(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["design"] == self.model.design].drop(columns="design")

    @cached_property
    def cases(self) -> pd.DataFrame:
        return self.own(self.findings.rows.cases)

    @cached_property
    def test(self) -> pd.DataFrame:
        return self.cases[self.cases["role"] == "test"]

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each test row, and a column for each model."""
        long = self.own(self.findings.evidence.predictions)
        return long.pivot(index="row", columns="model", values="score")[long["model"].unique()]

    @property
    def expected(self) -> float:
        return float(self.own(self.findings.evidence.designs)["expected"].item())

    def answer(self, quantity: str = "gain.auc", basis: str | None = None) -> Answer:
        world = "" if self.model.design == OWN_TABLE else self.model.design
        found = self.findings.answers.get(quantity, world, basis=basis)
        assert found
        return found

    @property
    def ahead(self) -> str:
        leads = self.model.options.lead or ([1] if self.against else [])
        return "".join(f"{counted(days, 'day')} ahead" for days in leads)

    @property
    def title(self) -> str:
        return DESIGNS[self.model.design][0] if self.model.design in DESIGNS else self.ahead

    @property
    def against(self) -> str:
        return DESIGNS[self.model.design][2] if self.model.design in DESIGNS else ""

    @property
    def words(self) -> Words:
        """A built table's events are not fires, but what its design made of the detections."""
        study = self.findings.settings.study
        if self.against and study.event:
            event = study.event.model_copy(update={"label": DESIGNS[self.model.design][1]})
            study = study.model_copy(update={"event": event})
        return Words(study)

    @property
    def unit(self) -> str:
        """What a learner's output may be called, before any rescaling."""
        return "probability" if self.model.scale == "as recorded" else "score"
