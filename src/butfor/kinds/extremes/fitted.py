"""A fitted tail: its return periods, ratios and changes of intensity."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.kinds.extremes.answers import Change, matching
from butfor.kinds.extremes.model import LOCATION, LOG_SCALE, SHAPE, TREND, Model
from butfor.kinds.extremes.records import Records, Tail
from butfor.kinds.extremes.sampling import drawn, step_biases

LARGEST = 1e9  # a ratio or a return period beyond this is called unbounded

Sampler = Callable[[Model, Records, Floats, int, np.random.Generator], Floats]


@dataclass(frozen=True)
class Method:
    model: Model
    sampler: Sampler
    is_relative: bool = False
    """Whether a change of intensity is in percent."""
    overlap: float = 1
    """How many yearly values share each month, as totals over several years do."""


@dataclass(frozen=True)
class Fitted:
    """A row of `theta` for each record; or, for one record, for its estimate and each draw."""

    method: Method
    model: Model
    """That of `theta`: the method's, unless it has been `simplified`."""
    records: Records
    theta: Floats
    events: Floats
    """For each record, as it holds its values."""
    ordinary: Floats | None = None
    """Draws of the trend of an ordinary year, where that is not the event's."""

    @classmethod
    def of(
        cls,
        method: Method,
        points: pd.DataFrame,
        covariates: Sequence[str],
        tail: Tail,
        events: Floats | float = np.nan,
        return_period: float = np.nan,
    ) -> Self:
        """A record whose event is NaN takes the level that has the return period."""
        model = method.model
        if model.distribution == "lognormal":
            points, events = points.assign(value=np.log(points["value"])), np.log(events)
        records = Records.of(points, covariates, tail)
        theta = model.fit(records).points
        levels = model.level(theta, np.array([[1 / return_period]]), 0 * records.covariates[:1, :1])
        events = np.where(np.isnan(events), levels[:, 0], events / records.unit)
        return cls(method, model, records, theta, events)

    @property
    def converged(self) -> Flags:
        return np.asarray(np.isfinite(self.theta).all(axis=1))

    @property
    def now(self) -> Floats:
        """The covariates of the event's year."""
        return np.zeros((1, 1, self.records.covariates.shape[2]))

    @cached_property
    def scores(self) -> Floats:
        """(row, 1): the event's."""
        return self.model.scores(self.theta, self.events[:, None], self.now)

    @cached_property
    def without_event(self) -> Self:
        others = self.records.without_event()
        theta = self.model.fit(others, self.theta).points
        return replace(self, theta=np.where(np.isnan(theta), self.theta, theta))

    def only(self, row: int) -> Self:
        own = {name: getattr(self, name)[[row]] for name in ("records", "theta", "events")}
        return replace(self, **own)

    def natural(self, values: Floats) -> Floats:
        """In the variable's units, from (row, point)."""
        values = values * self.records.unit[:, None]
        return np.exp(values) if self.model.distribution == "lognormal" else values

    @np.errstate(all="ignore")
    def simplified(self) -> Self:
        """With no widening: everything moves as an event of this rarity does."""
        model = replace(self.model, link="scale" if self.method.is_relative else "shift")
        if model == self.model and self.theta.shape[1] == TREND + self.now.size:
            return self
        lower = self.model.values(self.theta, self.scores, -np.eye(self.now.size)[None])
        trends = model.effect(lower, self.events[:, None])
        return replace(self, model=model, theta=np.hstack([self.theta[:, :TREND], trends]))

    def each(self, count: int, rng: np.random.Generator) -> Iterator[Self | None]:
        """Each record with its draws, or None where its fit failed.

        A study is made because its year was extreme, which steepens any trend. So in a guarded
        model that year counts towards the event's rarity, and not towards its response.
        """
        if self.model.guarded:
            pulls = self._trends() - self.without_event._trends()
        for row, has_converged in enumerate(self.converged):
            if not has_converged:
                yield None
                continue
            one = self.only(row)
            theta = self.method.sampler(self.model, one.records, one.theta[0], count, rng)
            theta = one.theta + (theta - one.theta) * np.sqrt(self.method.overlap)
            one = replace(one, theta=np.vstack([one.theta, theta]))
            yield one._guarded(pulls[row], rng) if self.model.guarded else one

    def _trends(self) -> Floats:
        """(row, 2): the event's, and the median year's."""
        median = self.model.level(self.theta, np.array([[0.5]]), self.now)[:, 0]
        both = (self, replace(self, events=median))
        return np.column_stack([each.simplified().theta[:, TREND] for each in both])

    def _guarded(self, pulls: Floats, rng: np.random.Generator) -> Self:
        simple, (levels, covariates) = self.simplified(), self.records.yearly(0)
        levels = logarithms(np.abs(levels)) if simple.model.scales else levels
        biases = step_biases(levels, covariates, len(self.theta), rng)
        further = simple.theta[:, TREND + 1 :] - biases[:, 1:]
        trends = np.hstack([self._trends() - pulls - biases[:, :1], further])
        trends[0] = np.nanmedian(trends[1:], axis=0)
        theta = np.hstack([simple.theta[:, :TREND], np.delete(trends, 1, axis=1)])
        return replace(simple, theta=theta, ordinary=trends[:, 1] * simple._per_trend)

    @property
    def _per_trend(self) -> Floats:
        return np.ones(1) if self.model.scales else self.records.unit

    @property
    def response(self) -> Floats:
        simple = self.simplified()
        return np.asarray(simple.theta[:, TREND] * simple._per_trend)

    def responding(self, response: Floats) -> Self:
        """With all else as it is."""
        simple = self.simplified()
        theta = np.broadcast_to(simple.theta, (len(response), simple.theta.shape[1])).copy()
        theta[:, TREND] = response / simple._per_trend
        return replace(simple, theta=theta)

    def given(self, response: Floats, rng: np.random.Generator) -> Self:
        theta = self.theta[matching(self.response, response, rng)]
        theta[0] = self.theta[0] + np.median(theta, axis=0) - np.nanmedian(self.theta, axis=0)
        return replace(self, theta=theta).responding(response)

    def seen_from(self, warming: float) -> Self:
        simple = self.simplified()
        effect = simple.theta[:, TREND] * warming
        return replace(simple, events=simple.model.moved(self.events, -effect))

    @np.errstate(all="ignore")
    def today(self) -> dict[str, Floats]:
        """With what a climate model must get right: it changes with neither warming nor a bias."""
        spread = np.exp(self.theta[:, LOG_SCALE]) * np.abs(self.records.unit)
        if self.method.is_relative and self.model.distribution != "lognormal":
            spread /= np.abs(self.theta[:, LOCATION] * self.records.unit)
        trend = self.response if self.ordinary is None else self.ordinary
        return {
            "return_period": _unbounded(-self.model.log_chance(self.theta, self.scores)[:, 0]),
            "trend": 100 * np.expm1(trend) if self.method.is_relative else trend,
            "spread": spread,
            **({"shape": self.theta[:, SHAPE]} if self.model.has_shape else {}),
        }

    def _world(self, change: Change) -> Floats:
        return change.of_covariates(self.now.size, len(self.theta))[:, None]

    def scores_in(self, change: Change) -> Floats:
        """(row, 2): the event's, today and in the other world."""
        there = self.model.scores(self.theta, self.events[:, None], self._world(change))
        return np.hstack([self.scores, there])

    @np.errstate(all="ignore")
    def against(self, change: Change) -> dict[str, Floats]:
        model, theta, scores = self.model, self.theta, self.scores_in(change)
        today, other = model.log_chance(theta, scores).T
        log_ratios = other - today
        if model.penalised and not np.isnan(log_ratios[0]):
            # A draw that rules the event out in both worlds takes the limit as its bound nears it.
            limits = np.where(scores[:, 1] < scores[:, 0], np.inf, -np.inf)
            log_ratios = np.where(np.isnan(log_ratios), limits, log_ratios)
        here = self.natural(self.events[:, None])[:, 0]
        there = self.natural(model.values(theta, self.scores, self._world(change)))[:, 0]
        relative = 100 * np.expm1(change.sign * np.log(there / here))
        absolute = change.sign * (there - here)
        return {
            "intensity_change": relative if self.method.is_relative else absolute,
            "absolute_change": absolute,
            "risk_ratio": _unbounded(change.sign * log_ratios),
        }

    def simulated(
        self, responses: Floats | None, count: int, draws: int, rng: np.random.Generator
    ) -> tuple[Self, Iterator[Self | None]]:
        truths = replace(self, theta=self.theta[[0] * (count + 1)])
        truths = truths if responses is None else truths.responding(responses)
        model, records = self.method.model, drawn(truths.model, truths.theta[1:], self.records, rng)
        events = np.repeat(self.events, count)
        again = type(self)(self.method, model, records, model.fit(records).points, events)
        return truths, again.each(draws, rng)


def _unbounded(logs: Floats) -> Floats:
    return np.asarray(np.exp(np.where(np.abs(logs) > np.log(LARGEST), logs * np.inf, logs)))


def logarithms(amounts: Floats) -> Floats:
    """A dry year counts as nearly dry."""
    return np.asarray(np.log(np.maximum(amounts, amounts.mean() / 20)))
