"""Days a year beyond a threshold that is crossed too often to need a fitted tail.

Each year's readings are moved to another climate, and counted again. They move with the trend of
the day that usually just reaches the threshold, or by a world's own local `warming`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from butfor.answers.bootstrap import Bootstrap
from butfor.arrays import Floats
from butfor.climate.rounding import unround
from butfor.errors import ButforError
from butfor.kinds.extremes.answers import Change, Observed, answers, matching
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.fire import Recount, scenarios
from butfor.kinds.extremes.index import in_season, step_of, yearly
from butfor.kinds.extremes.model import Model
from butfor.kinds.extremes.observed import additive, usable
from butfor.kinds.extremes.sampling import step_biases
from butfor.kinds.extremes.settings import LEAST_COUNTED_CHANGE, ExtremesSettings, ExtremesStudy
from butfor.messages import about
from butfor.seeds import rng_for
from butfor.tables.units import Reading, Temperature

_WET_DAY = 1  # mm


def counted_years(readings: pd.Series, study: ExtremesStudy) -> pd.DataFrame:
    """Each year's `days`, and as its `value` the day whose rank is the usual number of them."""
    if step_of(readings.index) != "day":
        raise ButforError(
            "Counting days needs daily readings. For a yearly value, use `event.value`."
        )
    if study.hazard == "precipitation" and study.threshold < _WET_DAY:
        raise ButforError(
            f"Count from {_WET_DAY} mm or more. Warming is taken to scale the rain that falls, "
            "which says nothing of whether a day is wet."
        )
    table = yearly(readings, study.index, accumulates=False, peaks=False).set_index("year")
    days = in_season(readings, study.index).dropna()
    heights = (study.sign * days["value"]).groupby(days["year"])
    reached = study.reaches(days["value"])
    table["days"] = reached.groupby(days["year"]).sum()
    if table["complete"].any() and not (usual := table.loc[table["complete"], "days"].mean()):
        raise ButforError(
            f"No day reaches the threshold of {study.event.threshold:g}. Check its units. For a "
            "value that the record has never reached, use `event.value`."
        )
    rank = int(np.ceil(usual)) if table["complete"].any() else 1
    table["value"] = study.sign * heights.apply(lambda year: year.nlargest(rank).iloc[-1])
    return table.reset_index()


@dataclass(frozen=True)
class Counter:
    """One record, by year. Heights are readings times `sign`, so the extremes are the largest."""

    model: Model
    sign: int
    heights: list[Floats]
    """Unrounded and sorted."""
    threshold: float
    exposure: Floats
    """The share of each year's chances that no gap hid."""
    levels: Floats
    """The yearly values whose trend is taken, on the scale on which the warming adds."""
    covariates: Floats
    offsets: Floats
    """How far each year's readings have been moved, in a simulated record."""
    recounts: dict[str, Recount]
    """By world, where its index was computed again and not merely moved."""
    has_trend: bool
    """Whether any world needs one."""
    weights: Floats = field(default_factory=lambda: np.empty(0))
    """(draw, year): how often each year was resampled."""
    trends: Floats = field(default_factory=lambda: np.empty(0))
    """(draw, covariate): those that move each year's readings to today."""
    response: Floats = field(default_factory=lambda: np.empty(0))
    """That which moves them on to another world. Only a simulation's differs from the trend."""

    @classmethod
    def of(
        cls,
        readings: pd.DataFrame,
        rows: pd.DataFrame,
        climate: Climate,
        study: ExtremesStudy,
        rng: np.random.Generator,
    ) -> "Counter":
        days = in_season(readings["value"], study.index).dropna()
        days = days[days["year"].isin(rows["year"])]
        reached = int(study.reaches(days["value"]).sum())
        heights = study.sign * _unrounded(days["value"], study.reading, rng)
        # A reading of 110 was anything from 109.5 up. Matching the count finds that edge, even
        # where the precision changes within the record.
        threshold = heights.nlargest(reached + 1).iloc[-2:].mean()
        scenes = {w: ["value", *scenarios(w)] for w in study.worlds if scenarios(w)[0] in readings}
        readings = readings.loc[days.index]
        return cls(
            Model(link=study.plain_link),
            study.sign,
            [np.sort(year) for _, year in heights.groupby(days["year"])],
            threshold,
            1 - rows["missed"].to_numpy(),
            additive(rows["value"], study),
            rows[climate.names_in(rows)].to_numpy(),
            np.zeros(len(rows)),
            {w: Recount.of(readings[own], days["year"], study) for w, own in scenes.items()},
            not climate.worlds["is_local"].all(),
        )

    def resampled(self, samples: int, rng: np.random.Generator) -> Self:
        """Resampling all years gives too narrow a spread, so fewer are drawn (Hesterberg 2015)."""
        years = len(self.levels)
        drawn = round((years - 2) * (ndtri(0.975) / stdtrit(years - 2, 0.975)) ** 2)
        weights = np.array([*Bootstrap(np.arange(years), samples, rng, drawn)])
        design = np.column_stack([np.ones(years), self.covariates])
        levels = self.levels + self.offsets
        weighted = design.T * weights[:, None]
        trends = (np.linalg.pinv(weighted @ design) @ weighted @ levels)[:, 1:]
        if self.has_trend:
            biases = step_biases(levels, self.covariates, samples, rng)
            trends -= np.vstack([np.median(biases, axis=0), biases])
        return replace(self, weights=weights, trends=trends, response=trends[:, 0])

    def given(self, response: Floats, rng: np.random.Generator) -> Self:
        rows = np.append(0, matching(self.response, response[1:], rng))
        trends = np.column_stack([response, self.trends[rows, 1:]])
        return replace(self, weights=self.weights[rows], trends=trends, response=response)

    def seen_from(self, warming: float) -> Self:
        shift = warming * np.eye(self.covariates.shape[1])[0]
        return replace(self, covariates=self.covariates - shift)

    def days(self, effects: Floats) -> Floats:
        """The mean number a year in each draw, once each year's readings move by `effects`."""
        before = self.model.moved(np.array(self.sign * self.threshold), -effects - self.offsets)
        edges = np.broadcast_to(self.sign * before, self.weights.shape).T
        counts = [
            len(year) - year.searchsorted(edge)
            for year, edge in zip(self.heights, edges, strict=True)
        ]
        return self._a_year((self.weights * np.transpose(counts)).sum(axis=1))

    def _a_year(self, totals: Floats) -> Floats:
        """Resampling brings no day to a world that has none, and would call them impossible.

        So half of such draws get the rate of spells that a Poisson count of none leaves possible.
        """
        counts = np.array([(year >= self.threshold).sum() for year in self.heights])
        spell = max(1, counts.sum() / max(1, np.count_nonzero(counts)))
        chances = np.arange(len(totals), 0, -1) / len(totals)
        unseen = np.where(chances < 0.5, -np.log(chances) * spell / self.exposure.sum(), 0)
        return np.where(totals > 0, totals / (self.weights @ self.exposure), unseen)

    def today(self) -> dict[str, Floats]:
        found = {"days_observed": self.days(np.zeros(1))}
        if self.has_trend:
            found["days_today"] = self.days(-self.trends @ self.covariates.T)
            found["trend"] = self._size(self.response)
        return found

    def _size(self, effect: Floats) -> Floats:
        return 100 * np.expm1(effect) if self.model.scales else effect

    @np.errstate(divide="ignore", invalid="ignore")
    def against(self, change: Change) -> dict[str, Floats]:
        """A world of local warming is compared with the record, and any other with today."""
        world = change.of_covariates(self.trends.shape[1], len(self.trends))
        part = np.clip(np.abs(world).max(axis=1) / LEAST_COUNTED_CHANGE, 1e-300, 1)
        if change.world in self.recounts:
            days, sums = self.recounts[change.world].totals(self.weights)
            here, moved = map(self._a_year, days)
            effect = part * self.model.effect(*sums / days[0])
        else:
            trends = np.column_stack([self.response, self.trends[:, 1:]])
            effect = world[:, 0] if change.is_local else (world * trends).sum(axis=1)
            start = np.zeros(1) if change.is_local else -self.trends @ self.covariates.T
            here, moved = self.days(start), self.days(start + (effect / part)[:, None])
        there = np.where(part == 1, moved, here + part * (moved - here))
        warmer, cooler = (here, there)[:: -change.sign]
        return {
            "days_compared": here,
            "days_per_year": there,
            "extra_days": warmer - cooler,
            "risk_ratio": warmer / cooler,
            "intensity_change": self._size(change.sign * effect),
        }

    def simulated(
        self, responses: Floats | None, count: int, draws: int, rng: np.random.Generator
    ) -> tuple[Self, Iterator[Self]]:
        """Each year gets the weather of a random one, moved to its own climate."""
        first, years = [0] * (count + 1), len(self.levels)
        responses = self.response[first] if responses is None else responses
        truths = replace(
            self, weights=self.weights[first], trends=self.trends[first], response=responses
        )

        def record(response: float) -> Any:
            sources, trend = rng.integers(years, size=years), self.covariates @ self.trends[0]
            gained = self.covariates[:, 0] * (response - self.trends[0, 0])
            return replace(
                self,
                heights=[self.heights[source] for source in sources],
                exposure=self.exposure[sources],
                levels=self.levels[sources],
                offsets=trend - trend[sources] + gained,
                recounts={world: each[sources] for world, each in self.recounts.items()},
            ).resampled(draws, rng)

        return truths, map(record, responses[1:])


def _unrounded(values: pd.Series, reading: Reading | None, rng: np.random.Generator) -> pd.Series:
    """Rain's heap of zeros would pass for any grid, so it is spread halfway to its neighbours."""
    if isinstance(reading, Temperature):
        return unround(values, reading, rng)
    distinct, places = np.unique(values, return_inverse=True)
    edges = np.concatenate([distinct[:1], (distinct[1:] + distinct[:-1]) / 2, distinct[-1:]])
    return values.mask(values != 0, rng.uniform(edges[places], edges[places + 1]))


def counter_of(
    name: str,
    readings: pd.DataFrame,
    series: pd.DataFrame,
    climate: Climate,
    settings: ExtremesSettings,
) -> Counter:
    with about(name):
        own = series[(series["dataset"] == name) & series["complete"]]
        rows = usable(own, climate, settings.study)
    values = readings[readings["dataset"] == name].set_index("date")
    counter = Counter.of(values, rows, climate, settings.study, rng_for(settings.seed, "unround"))
    return counter.resampled(settings.draws(), rng_for(settings.seed, "observed", name))


def count_observed(
    readings: pd.DataFrame, series: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> Observed:
    study, changes = settings.study, climate.compared(with_doubt=False)
    fits, found, curves = [], [], []
    for name in series["dataset"].unique():
        counter = counter_of(name, readings, series, climate, settings)
        found.append(answers(counter, changes, settings.confidence).assign(dataset=name))
        fits.append({"dataset": name, "years": len(counter.levels), "event": study.threshold})
        rows = usable(series[series["dataset"] == name].query("complete"), climate, study)
        curves.append(rows[["year"]].assign(level=_expected_days(counter)))
    return Observed(pd.DataFrame(fits), pd.concat(found, ignore_index=True), curves[0])


def _expected_days(counter: Counter) -> Floats:
    """In the climate of each of its years."""
    trend = counter.covariates @ counter.trends[0]
    return replace(counter, weights=np.ones((len(trend), len(trend)))).days(trend[:, None] - trend)
