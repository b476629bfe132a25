"""Deaths made up on real temperatures, by rules that the model cannot express.

Each curve is a U with corners, whose two arms act over different lags. Each place has a winter peak
and a trend of its own, which temperature does not cause, and all places share some of their noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.signal import lfilter

from butfor.arrays import Floats
from butfor.kinds.deaths.series import Series

TRUTHS = {
    "plain": "A lagged, U-shaped curve",
    "influenza": "With influenza winters",
    "harvesting": "With harvesting",
    "adaptation": "With a curve that changes over the years",
    "seasons": "With sharp seasons that differ by place",
}
_LAGS = np.arange(28)  # days


@dataclass(frozen=True)
class Arm:
    """Heat or cold: log RR = size ((x - start) / (end - start)) ^ power, beyond the start."""

    start: float
    end: float
    power: float
    size: Floats
    """By row."""
    lags: Floats
    """The shares of the effect, by step."""

    def effect(self, series: Series, temperature: Floats) -> Floats:
        beyond = ((temperature - self.start) / (self.end - self.start)).clip(0)
        at_once = np.nan_to_num(series.on_grid(self.size * beyond**self.power))
        return np.asarray(lfilter(self.lags, 1, at_once)[series.steps])


@dataclass(frozen=True)
class Truth:
    """Of one place."""

    series: Series
    baseline: Floats
    arms: dict[str, Arm]

    def expected(self, **temperatures: Floats) -> Floats:
        """Each row's deaths, where an arm that is named meets other temperatures."""
        effects = (
            arm.effect(self.series, temperatures.get(side, self.series.temperature))
            for side, arm in self.arms.items()
        )
        return np.asarray(self.baseline * np.exp(sum(effects)))

    def due_to(self, side: str, instead: Floats) -> float:
        """The deaths that would not have been, had one arm met these temperatures."""
        return float(np.nansum(self.expected() - self.expected(**{side: instead})))

    def drawn(self, shared: Floats, dispersion: float, rng: np.random.Generator) -> Self:
        means = np.nan_to_num(self.expected() * np.exp(shared))
        extra = max(dispersion - 1, 1e-3)
        deaths = rng.poisson(rng.gamma(means / extra, extra)) + 0 * self.series.deaths
        return replace(self, series=replace(self.series, deaths=deaths))


def draw_truths(
    name: str, places: Sequence[Series], risk: float, dispersion: float, rng: np.random.Generator
) -> list[Truth]:
    """With their deaths. `risk` is about the RR of heat at the 99th percentile."""
    first, last = min(each.days[0] for each in places), max(each.days[-1] for each in places)
    calendar = np.arange(first, last + 1)
    shared = lfilter([1], [1, -0.8], rng.normal(0, 0.005, len(calendar)))
    hottest = places[0].days[np.argmax(places[0].temperature)]
    midwinters = np.arange(first + (hottest + 170 - first) % 365.25 - 365.25, last + 200, 365.25)
    epidemics, change = np.zeros(len(calendar)), np.ones(len(calendar))
    if name == "influenza":
        for peak in midwinters + rng.normal(0, 20, len(midwinters)):
            epidemics += rng.exponential(0.15) * np.exp(-(((calendar - peak) / 20) ** 2))
    if name == "adaptation":
        change = np.linspace(1.4, 0.6, len(calendar))
    heat_lags, cold_lags = rng.uniform(0.4, 0.7) ** _LAGS, _LAGS * 0.78**_LAGS
    heat_lags /= heat_lags.sum()
    if name == "harvesting":  # a third of those who die would have within weeks
        heat_lags = (heat_lags - cold_lags / cold_lags.sum() / 3) * 1.5
    power, starts = rng.uniform(1, 2), rng.uniform([55, 75], [75, 90])
    truths = []
    for series in places:
        at = series.days - first
        coldest, cool, warm, hot = np.percentile(series.temperature, [1, *starts, 99])
        sizes = np.log([risk, 1.25]) * rng.lognormal(0, 0.2, 2)
        arms = {
            "heat": Arm(warm, hot, power, sizes[0] * change[at], _by_step(heat_lags, series.step)),
            "cold": Arm(
                cool,
                coldest,
                1.3,
                sizes[1] + 0 * at,
                _by_step(cold_lags / cold_lags.sum(), series.step),
            ),
        }
        winter = np.cos(2 * np.pi * (series.days - midwinters[0] - rng.normal(0, 15)) / 365.25)
        season = 0.06 * winter
        if name == "seasons":
            season = rng.uniform(0, 0.3) * np.exp(3 * (winter - 1))
        trend = rng.normal(0, 0.1) * at / len(calendar)
        usual = np.nanmean(series.deaths) * np.exp(season + trend + epidemics[at] - 0.1)
        truth = Truth(series, usual + 0 * series.deaths, arms)
        truths.append(truth.drawn(shared[at], dispersion, rng))
    return [replace(t, series=replace(t.series, exposure=np.ones(len(t.baseline)))) for t in truths]


def _by_step(shares: Floats, step: int) -> Floats:
    """A week's weather falls on any of its days, so part of a short lag reaches the next week."""
    return np.add.reduceat(s := np.convolve(shares, np.ones(step) / step), range(0, len(s), step))
