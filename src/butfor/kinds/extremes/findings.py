"""Everything that a study of extremes found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from butfor.answers.table import Answers
from butfor.climate.builtin import human_warming
from butfor.climate.emissions import KELVIN_PER_GT
from butfor.kinds.extremes.answers import Ensemble, Observed, pick
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.estimates import ADDED, EMITTER, units_of
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy


@dataclass(frozen=True)
class ExtremesFindings:
    settings: ExtremesSettings
    answers: Answers
    series: pd.DataFrame
    climate: Climate
    observed: Observed
    ensemble: Ensemble
    evaluation: pd.DataFrame
    synthesis: pd.DataFrame
    priors: pd.DataFrame
    curve: pd.DataFrame
    simulation: pd.DataFrame
    places: pd.DataFrame
    checks: pd.DataFrame

    @property
    def study(self) -> ExtremesStudy:
        return self.settings.study

    @property
    def main(self) -> pd.Series:
        """The fit of the first data set."""
        return self.observed.fits.iloc[0]

    @property
    def years(self) -> pd.DataFrame:
        """A row for each data set and year."""
        return self.series[self.series["rank"] == 0].drop(columns="rank")

    def years_of(self, dataset: str) -> pd.DataFrame:
        return self.years[self.years["dataset"] == dataset]

    def gaps_of(self, dataset: str) -> pd.Series:
        """Its incomplete years."""
        return self.years_of(dataset).query("not complete")["year"]

    @property
    def source(self) -> str:
        """What the built-in models are for, if they are used."""
        return str(max(self.priors["source"], default=""))

    def shown(self, table: pd.DataFrame, quantity: str, world: str) -> pd.DataFrame:
        """Its rows of one quantity, in the report's units."""
        rows, size = pick(table, quantity, world), units_of(quantity, self.study)[1]
        return rows.assign(**rows.filter(regex="estimate|lower|upper") / size)

    def basis(self, world: str) -> str:
        return self.answers.headlines[world].basis

    def verdict(self, world: str) -> str:
        return self.answers.headlines[world].verdict

    def checks_of(self, world: str) -> pd.DataFrame:
        return self.checks[self.checks["world"] == world].drop(columns="world")

    @cached_property
    def each_emitter(self) -> list[dict[str, Any]]:
        """Its shares, and its `effect`, which is its part of its world's answer."""
        told = {"effect": self.study.headline, "risk_ratio": "risk_ratio", ADDED: ADDED}
        return [
            {
                "world": world,
                "emitter": emitter,
                "gt_co2": warming / KELVIN_PER_GT,
                "warming": warming,
                "share": warming / -self.climate.changes[world],
                "share_of_total": warming / float(human_warming(self.climate.year)),
                **{k: self.answers.get(q, world, EMITTER + emitter) for k, q in told.items()},
            }
            for world, emitter, warming in self.climate.emitters.iloc[:, :3].to_numpy()
        ]
