"""From records and their events to return periods, ratios and changes of intensity."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.answers.interval import Interval
from butfor.arrays import Floats, Integers
from butfor.kinds.extremes.intervals import bootstrap, profile
from butfor.kinds.extremes.minimise import Minima
from butfor.kinds.extremes.model import TREND, Model
from butfor.kinds.extremes.quantities import (
    Parameter,
    Quantity,
    Ratio,
    ReturnPeriod,
    spread_and_shape,
)
from butfor.kinds.extremes.records import Records

INTERVAL = ["estimate", "lower", "upper"]
TODAY = ""  # the `world` of a quantity that needs no other
ANSWERS = ("return_period", "intensity_change", "risk_ratio")
BOUNDED = ("return_period", "trend", "risk_ratio")

# By world, its warming less that of the event's year: for all records, or for each.
Changes = Mapping[str, float | Floats]


@dataclass(frozen=True)
class Inference:
    confidence: float = 0.95
    samples: int | None = None
    """For the bootstrap. Without them, intervals come from the profile likelihood."""


@dataclass(frozen=True)
class Fitted:
    model: Model
    records: Records
    fit: Minima
    events: Floats
    """For each record, in its `unit`."""

    @classmethod
    def of(
        cls, model: Model, records: Records, events: Floats | float, return_period: float = np.nan
    ) -> "Fitted":
        """A record whose event is NaN takes the level that has the return period."""
        fit = model.fit(records)
        levels = model.level(fit.points, np.array([[1 / return_period]]))[:, 0]
        return cls(model, records, fit, np.where(np.isnan(events), levels, events / records.unit))

    def only(self, rows: int | Integers) -> "Fitted":
        rows = np.atleast_1d(rows)
        fit = Minima(*(part[rows] for part in vars(self.fit).values()))
        return Fitted(self.model, self.records[rows], fit, self.events[rows])

    def quantities(self, changes: Changes) -> dict[tuple[str, str], Quantity]:
        """By name and world."""
        return {
            ("return_period", TODAY): ReturnPeriod(self.model, self.events),
            ("trend", TODAY): Parameter(TREND),
            **{
                ("risk_ratio", world): Ratio(
                    self.model, self.events, np.full(self.events.shape, change)
                )
                for world, change in changes.items()
            },
            **{(name, TODAY): one for name, one in spread_and_shape(self.model).items()},
        }


@np.errstate(all="ignore")
def answers(
    fitted: Fitted,
    changes: Changes,
    inference: Inference,
    rng: np.random.Generator | None,
    *,
    bounded: tuple[str, ...] = BOUNDED,
) -> pd.DataFrame:
    """A row for each `record`, `quantity` and `world`. Only the `bounded` get an interval.

    `failed` is the share of bootstrap samples that gave no value.
    """
    model, records, fit = fitted.model, fitted.records, fitted.fit
    quantities = fitted.quantities(changes)
    wanted = {key: one for key, one in quantities.items() if key[0] in bounded}
    limits = {key: np.tile([np.nan, np.nan, 0], (len(records), 1)) for key in quantities}
    if inference.samples and rng and wanted:
        asked, samples = list(wanted.values()), inference.samples
        found = bootstrap(
            model, records, fit, asked, inference.confidence, samples=samples, rng=rng
        )
        limits |= zip(wanted, found, strict=True)
    else:
        for key, one in wanted.items():
            limits[key][:, :2] = profile(model, records, fit, one, inference.confidence)
        if "trend" in bounded and records.is_event.any():
            _allow_for_the_trigger(limits["trend", TODAY], fitted, inference.confidence)
            _admit_no_change(limits)
    parts = []
    for (name, world), one in quantities.items():
        estimates, bounds = one.of(fit.points, np.arange(len(records))), limits[name, world]
        values = one.natural(np.column_stack([estimates, bounds[:, :2]]))
        for key, (estimate, *ends) in _in_users_units(fitted, name, world, values, changes).items():
            lower, upper = np.sort(ends, axis=0)
            columns = {"estimate": estimate, "lower": lower, "upper": upper, "failed": bounds[:, 2]}
            parts.append(pd.DataFrame({"quantity": key[0], "world": key[1], **columns}))
    return pd.concat(parts).rename_axis("record").reset_index()


def _allow_for_the_trigger(limits: Floats, fitted: Fitted, confidence: float) -> None:
    """Widen the trend's limits to hold those of the fit without the event's year.

    A study is made because that year was extreme, and an extreme last year steepens any trend.
    """
    model, others = fitted.model, fitted.records.without_event()
    without = profile(
        model, others, model.fit(others, fitted.fit.points), Parameter(TREND), confidence
    )
    limits[:, 0] = np.fmin(limits[:, 0], without[:, 0])
    limits[:, 1] = np.fmax(limits[:, 1], without[:, 1])


def _admit_no_change(limits: Mapping[tuple[str, str], Floats]) -> None:
    """No trend is a ratio of 1, so an interval that holds the first must hold the second."""
    lower, upper, _ = limits["trend", TODAY].T
    may_be_flat = (lower <= 0) & (upper >= 0)
    for (name, _), ends in limits.items():
        if name == "risk_ratio":
            ends[may_be_flat, 0] = np.minimum(ends[may_be_flat, 0], 0)
            ends[may_be_flat, 1] = np.maximum(ends[may_be_flat, 1], 0)


def _in_users_units(
    fitted: Fitted, name: str, world: str, values: Floats, changes: Changes
) -> dict[tuple[str, str], Floats]:
    """Arrays of (estimate and limits, record). Changes of intensity follow from the trend."""
    values, unit, is_shift = values.T, fitted.records.unit, fitted.model.link == "shift"
    if name == "spread":
        return {(name, world): np.exp(values) * (np.abs(unit) if is_shift else 1)}
    if name != "trend":
        return {(name, world): values}

    def size(change: float | Floats) -> Floats:
        return values * unit * change if is_shift else 100 * np.expm1(values * change)

    found = {(name, world): size(1)}
    for other, change in changes.items():
        moved = fitted.model.moved(fitted.events, values * change)
        found["intensity_change", other] = size(np.abs(change))
        found["absolute_change", other] = np.sign(change) * (moved - fitted.events) * unit
    return found


def interval_of(rows: pd.DataFrame) -> Interval:
    """Of one row. With none, it is undefined."""
    return Interval(*map(float, rows[INTERVAL].to_numpy().ravel()))


def pick(table: pd.DataFrame, quantity: str, world: str = TODAY) -> pd.DataFrame:
    """The rows of one quantity. The return period is the same whatever the other world."""
    return table[(table["quantity"] == quantity) & table["world"].isin([world, TODAY])]
