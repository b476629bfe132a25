"""Everything that a study of extremes found."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from butfor.kinds.extremes.answers import INTERVAL, TODAY, pick
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.climate_models import Ensemble
from butfor.kinds.extremes.observed import Observed, pooled
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.study.checks import worst


class Interval(NamedTuple):
    estimate: float = np.nan
    lower: float = np.nan
    upper: float = np.nan

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Interval":
        """From one row. With none, it is undefined."""
        return cls(*map(float, rows[INTERVAL].to_numpy().ravel()))


@dataclass(frozen=True)
class ExtremesFindings:
    settings: ExtremesSettings
    series: pd.DataFrame
    climate: Climate
    observed: Observed
    ensemble: Ensemble
    synthesis: pd.DataFrame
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

    def seen(self, quantity: str, world: str = TODAY) -> Interval:
        """By the observations alone. Intensity is pooled as in the synthesis, where that has it."""
        combined = self.combined(quantity, world, "observations")
        if quantity == "intensity_change" and not np.isnan(combined.estimate):
            return combined
        return Interval.of(pooled(pick(self.observed.answers, quantity, world)))

    def combined(self, quantity: str, world: str, group: str) -> Interval:
        rows = pick(self.synthesis, quantity, world)
        return Interval.of(rows[rows["group"] == group])

    def basis(self, world: str) -> str:
        """What the answer rests on: the `weighted` synthesis, `models` or `observations`."""
        groups = pick(self.synthesis, "intensity_change", world)["group"].to_numpy()
        return next((group for group in ("weighted", "models") if group in groups), "observations")

    def answer(self, world: str) -> Interval:
        """The one that leads the report."""
        if self.basis(world) == "observations":
            return self.seen(self.study.headline, world)
        return self.combined("intensity_change", world, self.basis(world))

    def checks_of(self, world: str) -> pd.DataFrame:
        return self.checks[self.checks["world"] == world].drop(columns="world")

    def verdict(self, world: str) -> str:
        return worst(self.checks_of(world)["status"])

    def reasons(self, world: str) -> list[str]:
        checks = self.checks_of(world)
        return [
            reason
            for status in ("unsupported", "caution")
            for reason in checks.loc[checks["status"] == status, "reason"]
        ]
