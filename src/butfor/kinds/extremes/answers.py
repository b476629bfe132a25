"""From draws to rows of answers, whether a tail was fitted or days were counted.

In every array of draws the first is the estimate.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Protocol, Self

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.arrays import Floats, Integers
from butfor.climate.emissions import response_multiples

INTERVAL = ["estimate", "lower", "upper"]
TODAY = ""  # the `world` of a quantity that needs no other
ANSWERS = ("return_period", "intensity_change", "risk_ratio", "extra_days", "days_per_year")
ANSWER_COLUMNS = ["model", "quantity", "world", *INTERVAL, "failed"]
PARAMETERS = ("trend", "spread", "shape")
_NEAR = 0.025  # the share of the draws, on each side, that are near a given response

Quantities = dict[tuple[str, str], Floats]
"""Draws, by quantity and world."""


@dataclass(frozen=True)
class Change:
    """From the climate of the event's year to another world's."""

    world: str
    warming: float
    is_local: bool = False
    others: Mapping[int, float] = field(default_factory=dict)
    """Of further covariates, by their position."""
    is_doubtful: bool = False
    """Whether `warming` is an emitter's, which has the doubt about the response to CO2."""

    @property
    def sign(self) -> int:
        """The warmer world is compared with the cooler, and today with one that is as warm."""
        return 1 if self.warming > 0 else -1

    def of_covariates(self, size: int, draws: int) -> Floats:
        """(draw, covariate)."""
        changes = np.zeros((draws, size))
        changes[:, 0], changes[:, list(self.others)] = self.warming, list(self.others.values())
        if self.is_doubtful:
            changes[1:, 0] *= _multiples(draws - 1)
        return changes


@cache
def _multiples(draws: int) -> Floats:
    """The same for every emitter, so that their draws add up."""
    return response_multiples(np.random.default_rng(0), draws)


@dataclass(frozen=True)
class Observed:
    fits: Annotated[pd.DataFrame, "dataset years event"]
    """A row for each `dataset`. The first is the one that is varied, simulated and tested."""
    answers: Annotated[pd.DataFrame, "dataset quantity world estimate lower upper failed"]
    curves: Annotated[pd.DataFrame, "year level"]
    """The fitted level of each `year`; and in each `world`, that of each `return_period`, and
    each year's value as it was `moved` there."""


@dataclass(frozen=True)
class Ensemble:
    models: Annotated[pd.DataFrame, "model years covariate grade included reason"]
    answers: Annotated[pd.DataFrame, "model quantity world estimate lower upper failed"]


class Draws(Protocol):
    """What one record leaves possible."""

    @property
    def response(self) -> Floats:
        """The event's change for each K: in its units, or else in its logarithm."""

    def given(self, response: Floats, rng: np.random.Generator) -> Self:
        """With other draws of the response, and today's climate to match each."""

    def seen_from(self, warming: float) -> Self:
        """With the climate that is so much warmer in today's place."""

    def today(self) -> dict[str, Floats]: ...

    def against(self, change: Change) -> dict[str, Floats]: ...

    def simulated(
        self, responses: Floats | None, count: int, draws: int, rng: np.random.Generator
    ) -> tuple[Self, Iterator[Self | None]]:
        """The truths, after an unused first; and what a record made from each leaves possible."""


def quantities(draws: Draws, changes: Iterable[Change]) -> Quantities:
    found = {(name, TODAY): values for name, values in draws.today().items()}
    for change in changes:
        found |= {(name, change.world): values for name, values in draws.against(change).items()}
    return found


def summarised(draws: Floats, confidence: float) -> Interval:
    """Those that gave no value are left out, as WWA leaves them. `answers` counts them."""
    return Interval.of_draws(draws[0], draws[1:][~np.isnan(draws[1:])], confidence)


def answers(draws: Draws, changes: Iterable[Change], confidence: float) -> pd.DataFrame:
    rows = [
        [*key, *summarised(values, confidence), np.isnan(values[1:]).mean()]
        for key, values in quantities(draws, changes).items()
    ]
    return pd.DataFrame(rows, columns=["quantity", "world", *INTERVAL, "failed"])


@np.errstate(all="ignore")
def pooled(sets: Sequence[Floats], *, is_ratio: bool = False) -> Floats:
    """Data sets share their weather, so their draws are simply put together after their mean."""
    estimates = np.array([each[0] for each in sets])
    mean = np.exp(np.log(estimates).mean()) if is_ratio and len(sets) > 1 else estimates.mean()
    return np.concatenate([[mean], *(each[1:] for each in sets)])


def matching(own: Floats, wanted: Floats, rng: np.random.Generator) -> Integers:
    """For each wanted response, one of the draws whose `own` is near it."""
    order = np.argsort(own[1:])[: np.isfinite(own[1:]).sum()] + 1
    near = int(_NEAR * len(order))
    ranks = own[order].searchsorted(wanted).clip(near, len(order) - 1 - near)
    return np.asarray(order[ranks + rng.integers(-near, near + 1, len(ranks))])


def interval_of(rows: pd.DataFrame) -> Interval:
    """Of one row. With none, it is undefined."""
    return Interval(*map(float, rows[INTERVAL].to_numpy().ravel()))


def pick(table: pd.DataFrame, quantity: str, world: str = TODAY) -> pd.DataFrame:
    """The rows of one quantity. The return period is the same whatever the other world."""
    return table[(table["quantity"] == quantity) & table["world"].isin([world, TODAY])]
