"""Days a year beyond a threshold that is crossed too often to need a fitted tail.

Each year's readings are moved to another climate, and counted again. They move with the trend of
the day that usually just reaches the threshold, or by a world's own local `warming`.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from butfor.arrays import Floats
from butfor.climate.rounding import unround
from butfor.errors import ButforError
from butfor.kinds.extremes.answers import INTERVAL, TODAY
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.fire import Recount, scenarios
from butfor.kinds.extremes.index import in_season, step_of, yearly
from butfor.kinds.extremes.model import Model
from butfor.kinds.extremes.observed import Observed, additive, usable
from butfor.kinds.extremes.settings import LEAST_COUNTED_CHANGE, ExtremesSettings, ExtremesStudy
from butfor.kinds.extremes.simulation import tally
from butfor.learning.seeds import rng_for
from butfor.messages import about
from butfor.tables.units import Reading, Temperature

COUNTED = ("extra_days", "risk_ratio", "days_per_year")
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
        return cls(
            study.model,
            study.sign,
            [np.sort(year) for _, year in heights.groupby(days["year"])],
            threshold,
            1 - rows["missed"].to_numpy(),
            additive(rows["value"], study),
            rows[climate.names].to_numpy(),
            np.zeros(len(rows)),
            {
                world: Recount.of(
                    readings.loc[days.index, ["value", *scenarios(world)]], days["year"], study
                )
                for world in study.worlds
                if scenarios(world)[0] in readings
            },
        )

    def trends(self, weights: Floats) -> Floats:
        """(sample, covariate), by least squares. `weights` are (sample, year)."""
        design = np.column_stack([np.ones(len(self.levels)), self.covariates])
        weighted = design.T * weights[:, None]
        solved = np.linalg.pinv(weighted @ design) @ weighted @ (self.levels + self.offsets)
        return np.asarray(solved[:, 1:])

    def days(self, effects: Floats, weights: Floats) -> Floats:
        """The mean number a year, once each year's readings have moved by `effects`."""
        before = self.model.moved(np.array(self.sign * self.threshold), -effects - self.offsets)
        edges = np.broadcast_to(self.sign * before, weights.shape).T
        counts = [
            len(year) - year.searchsorted(edge)
            for year, edge in zip(self.heights, edges, strict=True)
        ]
        return np.asarray((weights * np.transpose(counts)).sum(axis=1) / (weights @ self.exposure))

    @np.errstate(divide="ignore", invalid="ignore")
    def quantities(self, worlds: pd.DataFrame, weights: Floats) -> dict[tuple[str, str], Floats]:
        """A world of local warming is compared with the record, and any other with today."""
        trends = self.trends(weights)
        to_today, still = -trends @ self.covariates.T, np.zeros(weights.shape)
        found = {("days_observed", TODAY): self.days(still, weights)}
        if not worlds["is_local"].all():
            found["days_today", TODAY] = self.days(to_today, weights)
        for world, change, is_local in worlds[["world", "change", "is_local"]].to_numpy():
            part = min(1, abs(change) / LEAST_COUNTED_CHANGE)
            if world in self.recounts:
                days, sums = self.recounts[world].totals(weights)
                here, moved = days / (weights @ self.exposure)
                effect = part * self.model.effect(*sums / days[0])[:, None]
            else:
                effect = change * (np.ones((len(weights), 1)) if is_local else trends[:, :1])
                here = found["days_observed" if is_local else "days_today", TODAY]
                moved = self.days(effect / part + (still if is_local else to_today), weights)
            there = moved if part == 1 else here + part * (moved - here)
            warmer, cooler = (there, here) if change > 0 else (here, there)
            size = np.sign(change) * effect[:, 0]
            found |= {
                ("days_per_year", world): there,
                ("extra_days", world): warmer - cooler,
                ("risk_ratio", world): warmer / cooler,
                ("intensity_change", world): size
                if self.model.link == "shift"
                else 100 * np.expm1(size),
            }
        return found

    def answers(
        self, worlds: pd.DataFrame, confidence: float, samples: int, rng: np.random.Generator
    ) -> pd.DataFrame:
        """Intervals come from resampling years, widened for their number (Hesterberg 2015)."""
        years = len(self.levels)
        weights = np.vstack([np.ones(years), rng.multinomial(years, [1 / years] * years, samples)])
        tail = stats.norm.cdf(
            stats.t.ppf((1 - confidence) / 2, years - 2) * np.sqrt(years / (years - 2))
        )
        rows = []
        for key, values in self.quantities(worlds, weights).items():
            known = values[~np.isnan(values)]
            limits = (
                np.quantile(known, [tail, 1 - tail], method="nearest")
                if len(known)
                else [np.nan] * 2
            )
            rows.append([*key, values[0], *limits, np.isnan(values).mean()])
        found = pd.DataFrame(rows, columns=["quantity", "world", *INTERVAL, "failed"])
        return _allow_for_unseen(found, self._most_unseen(confidence))

    def _most_unseen(self, confidence: float) -> float:
        """The most days a year that a record so long could miss. Such days come in spells."""
        counts = np.array([(year >= self.threshold).sum() for year in self.heights])
        spell = max(1, counts.sum() / max(1, np.count_nonzero(counts)))
        return float(-np.log((1 - confidence) / 2) * spell / self.exposure.sum())

    def seen_from(self, change: float) -> "Counter":
        """With the climate that is so much warmer in today's place."""
        shift = change * np.eye(self.covariates.shape[1])[0]
        return replace(self, covariates=self.covariates - shift)

    def drawn(self, rng: np.random.Generator) -> "Counter":
        """Each year gets the weather of a random one, moved to its own climate."""
        years = len(self.levels)
        trend = self.covariates @ self.trends(np.ones((1, years)))[0]
        sources = rng.integers(years, size=years)
        return replace(
            self,
            heights=[self.heights[source] for source in sources],
            exposure=self.exposure[sources],
            levels=self.levels[sources],
            offsets=trend - trend[sources],
            recounts={world: each[sources] for world, each in self.recounts.items()},
        )


def _allow_for_unseen(found: pd.DataFrame, unseen: float) -> pd.DataFrame:
    """Resampling brings no day to a world that has none, and would call them impossible."""
    is_none = found["quantity"].str.startswith("days") & (found["estimate"] == 0)
    found.loc[is_none, "upper"] = unseen
    extra = found[found["quantity"] == "extra_days"].set_index("world")
    lower, upper = (found["world"].map(extra[side]) for side in ("lower", "upper"))
    ratios = found["estimate"].where(found["quantity"] == "risk_ratio")
    return found.assign(
        lower=found["lower"].mask(ratios == np.inf, lower / unseen),
        upper=found["upper"].mask(ratios == 0, unseen / upper.abs()),
    )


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
    return Counter.of(values, rows, climate, settings.study, rng_for(settings.seed, "unround"))


def count_observed(
    readings: pd.DataFrame, series: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> Observed:
    fits, found, curves = [], [], []
    for name in series["dataset"].unique():
        counter = counter_of(name, readings, series, climate, settings)
        rng, years = rng_for(settings.seed, "observed"), len(counter.levels)
        own = counter.answers(climate.worlds, settings.confidence, settings.samples, rng)
        found.append(own.assign(dataset=name))
        fits.append({"dataset": name, "years": years, "event": settings.study.threshold})
        curves.append(_expected_days(counter, climate))
    return Observed(pd.DataFrame(fits), pd.concat(found, ignore_index=True), curves[0])


def _expected_days(counter: Counter, climate: Climate) -> pd.DataFrame:
    """In the climate of each year."""
    years = climate.covariates.dropna()
    weights = np.ones((len(years), len(counter.levels)))
    trends = counter.trends(weights[:1])[0]
    effects = (years[climate.names].to_numpy() @ trends)[:, None] - counter.covariates @ trends
    return pd.DataFrame({"year": years["year"], "level": counter.days(effects, weights)})


def counted_coverage(
    counter: Counter,
    worlds: pd.DataFrame,
    confidence: float,
    *,
    samples: int,
    count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """How often the intervals hold the truth, in records made of this one's years."""
    once = np.ones((1, len(counter.levels)))
    records = [counter.drawn(rng) for _ in range(count)]
    found = pd.concat(record.answers(worlds, confidence, samples, rng) for record in records)
    # A local world's truth is a mean over the record's climates, which only the draws can give.
    truths = {key: values[0] for key, values in counter.quantities(worlds, once).items()}
    local = found[found["world"].isin(worlds.loc[worlds["is_local"], "world"])]
    truths |= local.groupby(["quantity", "world"])["estimate"].median().to_dict()
    found = found[found["quantity"].isin(COUNTED)]
    return tally(
        found.assign(
            truth=[truths[key] for key in zip(found["quantity"], found["world"], strict=True)]
        )
    )
