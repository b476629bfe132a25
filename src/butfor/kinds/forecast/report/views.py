"""One design's share of the findings, and what the report calls things."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from butfor.answers.table import Answer
from butfor.kinds.forecast.building import OWN_TABLE
from butfor.kinds.forecast.findings import ForecastFindings
from butfor.kinds.forecast.forecaster import Forecaster
from butfor.report.numbers import counted
from butfor.report.words import Words

METRIC_LABELS = {
    "accuracy": "Accuracy",
    "auc": "AUC",
    "precision": "Precision",
    "recall": "Recall",
    "auc_pr": "AUC-PR",
    "log_loss": "Log loss",
}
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


def views_of(findings: ForecastFindings) -> list[View]:
    return [View(findings, model) for model in findings.forecasters]
