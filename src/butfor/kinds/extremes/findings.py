"""Everything that a study of extremes found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval as Limits
from butfor.climate.builtin import human_warming
from butfor.climate.emissions import KELVIN_PER_GT
from butfor.kinds.extremes.answers import INTERVAL, TODAY, pick
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.climate_models import Ensemble
from butfor.kinds.extremes.combining import scales
from butfor.kinds.extremes.emitters import ADDED, TOGETHER, with_response
from butfor.kinds.extremes.observed import Observed, pooled
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.kinds.extremes.synthesis import Scale, from_additive, to_additive
from butfor.study.checks import worst


class Interval(Limits):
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
    emitters: pd.DataFrame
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
        return self._in_full(self.sampled(quantity, world), quantity, world)

    def sampled(self, quantity: str, world: str) -> Interval:
        """By the observations alone. Intensity is pooled as in the synthesis, where that has it."""
        combined = self.of_group(quantity, world, "observations")
        if quantity == "intensity_change" and not np.isnan(combined.estimate):
            return combined
        return Interval.of(pooled(pick(self.observed.answers, quantity, world)))

    def combined(self, quantity: str, world: str, group: str) -> Interval:
        return self._in_full(self.of_group(quantity, world, group), quantity, world)

    def of_group(self, quantity: str, world: str, group: str) -> Interval:
        rows = pick(self.synthesis, quantity, world)
        return Interval.of(rows[rows["group"] == group])

    def _in_full(self, interval: Interval, quantity: str, world: str) -> Interval:
        """An emitter's effect also has the doubt about how much warming its CO2 caused."""
        if world not in self.study.emitters or not (scale := self._scales.get(quantity)):
            return interval
        return Interval(
            *with_response(np.array(interval), scale, self.settings.confidence).tolist()
        )

    @property
    def _scales(self) -> dict[str, Scale]:
        others: dict[str, Scale] = {"extra_days": "absolute", "absolute_change": "absolute"}
        return scales(self.study.link) | others | {ADDED: "ratio"}

    def of_emitter(self, quantity: str, world: str, emitter: str = TOGETHER) -> Interval:
        rows = pick(self.emitters, quantity, world)
        return self._in_full(Interval.of(rows[rows["emitter"] == emitter]), quantity, world)

    @cached_property
    def each_emitter(self) -> list[dict[str, Any]]:
        """Its shares, and its `effect`, which is its part of its world's answer."""
        found, scale = [], self._scales[self.study.headline]
        whole = {w: to_additive(np.array(self.answer(w)), scale) for w in self.study.emitters}
        for world, emitter, warming in self.climate.emitters.iloc[:, :3].to_numpy():
            share = warming / -self.climate.changes[world]
            effect = from_additive(share * whole[world], scale)
            found.append(
                {
                    "world": world,
                    "emitter": emitter,
                    "gt_co2": warming / KELVIN_PER_GT,
                    "warming": warming,
                    "share": share,
                    "share_of_total": warming / float(human_warming(self.climate.year)),
                    "effect": Interval(*effect.tolist()),
                    **{q: self.of_emitter(q, world, emitter) for q in ("risk_ratio", ADDED)},
                }
            )
        return found

    def basis(self, world: str) -> str:
        """What the answer rests on: the `weighted` synthesis, `models` or `observations`."""
        groups = pick(self.synthesis, "intensity_change", world)["group"].to_numpy()
        return next((group for group in ("weighted", "models") if group in groups), "observations")

    def answer(self, world: str) -> Interval:
        """The one that leads the report."""
        if self.basis(world) == "observations":
            return self.seen(self.study.headline, world)
        return self.combined("intensity_change", world, self.basis(world))

    def ratio(self, world: str) -> Interval:
        """The probability ratio, from the same evidence as the answer."""
        if self.basis(world) == "observations":
            return self.seen("risk_ratio", world)
        return self.combined("risk_ratio", world, self.basis(world))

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
