"""What is asked of a fit. Each quantity can be read from parameters, or imposed on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from butfor.arrays import Floats, Integers
from butfor.kinds.extremes.model import LOCATION, LOG_SCALE, SHAPE, TREND, Model

LARGEST = 1e9  # a ratio or a return period beyond this is called unbounded
_SMALL_CHANGE, _LEAST_CHANGE = 0.1, 1e-4  # K


class Quantity(ABC):
    """Its values are on a scale on which the likelihood is roughly quadratic."""

    replaces: int
    """The parameter that follows from the others, once the quantity is fixed."""

    @abstractmethod
    def of(self, theta: Floats, rows: Integers) -> Floats: ...

    @abstractmethod
    def imposed(self, free: Floats, values: Floats, rows: Integers) -> Floats:
        """The parameters at which the quantity has these values."""

    @abstractmethod
    def limits(self, estimates: Floats, errors: Floats) -> Floats:
        """(record, 2): how far to search. `errors` are the parameters' rough standard errors."""

    def starts(self, theta: Floats, values: Floats, rows: Integers) -> list[Floats]:
        """Free parameters that resemble `theta`, in each way that is worth a try."""
        return [np.delete(theta, self.replaces, axis=1)]

    def natural(self, values: Floats) -> Floats:
        return values


@dataclass
class Parameter(Quantity):
    replaces: int

    def of(self, theta: Floats, rows: Integers) -> Floats:
        return theta[:, self.replaces]

    def imposed(self, free: Floats, values: Floats, rows: Integers) -> Floats:
        return np.insert(free, self.replaces, values, axis=1)

    def limits(self, estimates: Floats, errors: Floats) -> Floats:
        return np.asarray(estimates[:, None] + errors[:, [self.replaces]] * np.array([-12, 12]))


@dataclass
class Dispersion(Parameter):
    """The log of the scale over the location, which the scale link holds fixed."""

    replaces: int = LOG_SCALE

    def of(self, theta: Floats, rows: Integers) -> Floats:
        return np.asarray(theta[:, LOG_SCALE] - np.log(np.abs(theta[:, LOCATION])))

    def imposed(self, free: Floats, values: Floats, rows: Integers) -> Floats:
        return super().imposed(free, values + np.log(np.abs(free[:, LOCATION])), rows)


@dataclass
class ReturnPeriod(Quantity):
    model: Model
    events: Floats
    replaces = LOCATION

    def of(self, theta: Floats, rows: Integers) -> Floats:
        return np.arcsinh(_reduced(self.model.log_chance(theta, self.events[rows, None])[:, 0]))

    def starts(self, theta: Floats, values: Floats, rows: Integers) -> list[Floats]:
        """With the scale as it is, or stretched so that the location can stay."""
        above = (
            self.model.level(theta, _chance(np.sinh(values))[:, None])[:, 0] - theta[:, LOCATION]
        )
        stretched = theta.copy()
        stretched[:, LOG_SCALE] += np.log(
            np.clip((self.events[rows] - theta[:, LOCATION]) / above, 0.2, 5)
        )
        return [np.delete(each, LOCATION, axis=1) for each in (theta, stretched)]

    def imposed(self, free: Floats, values: Floats, rows: Integers) -> Floats:
        theta = np.insert(free, LOCATION, 0, axis=1)
        above = self.model.level(theta, _chance(np.sinh(values))[:, None])[:, 0]
        theta[:, LOCATION] = self.events[rows] - above
        return theta

    def limits(self, estimates: Floats, errors: Floats) -> Floats:
        return np.tile(np.arcsinh([-2.5, np.log(LARGEST)]), (len(estimates), 1))

    def natural(self, values: Floats) -> Floats:
        return 1 / _chance(np.sinh(values))


@dataclass
class Ratio(Quantity):
    """The event's chance in the warmer of two worlds over that in the cooler.

    Once it is fixed, the larger chance takes the location's place among the free parameters. The
    two chances then give the location and the trend.
    """

    model: Model
    events: Floats
    change: Floats
    """Of the warming, from the event's year to the other world, for each record."""
    replaces = TREND

    def __post_init__(self) -> None:
        # Chances are compared at `step`, and a smaller change's effect is in proportion. A tiny
        # log ratio is stretched, or it would vanish within the search's tolerances.
        self.step = np.sign(self.change) * np.maximum(np.abs(self.change), _LEAST_CHANGE)
        self.stretch = np.sign(self.change) * np.maximum(1, _SMALL_CHANGE / np.abs(self.step))

    def log_chances(self, theta: Floats, rows: Integers) -> Floats:
        """(record, 2): in the event's year, and in the other world."""
        effects = np.outer(theta[:, TREND] * self.step[rows], [0, -1])
        return self.model.log_chance(theta, self.model.moved(self.events[rows, None], effects))

    def of(self, theta: Floats, rows: Integers) -> Floats:
        today, other = self.log_chances(theta, rows).T
        return np.asarray(np.arcsinh(self.stretch[rows] * (other - today)))

    def starts(self, theta: Floats, values: Floats, rows: Integers) -> list[Floats]:
        """A ratio also grows as the bound nears the event, and both chances vanish."""
        (free,) = super().starts(theta, values, rows)
        free[:, LOCATION] = np.clip(_reduced(self.log_chances(theta, rows).max(axis=1)), -2.5, 12)
        return [free + rarer * np.eye(free.shape[1])[LOCATION] for rarer in (0, 3, 10)]

    def imposed(self, free: Floats, values: Floats, rows: Integers) -> Floats:
        log_ratios = np.outer(np.sinh(values) / self.stretch[rows], [-1, 1])
        chances = _chance(free[:, [LOCATION]]) * np.exp(np.minimum(log_ratios, 0))
        theta = np.insert(free, TREND, 0, axis=1)
        theta[:, LOCATION] = 0
        today, other = self.model.level(theta, chances).T
        events = self.events[rows]
        theta[:, LOCATION] = events - today
        theta[:, TREND] = self.model.effect(events - today + other, events) / self.step[rows]
        return theta

    def limits(self, estimates: Floats, errors: Floats) -> Floats:
        return np.tile(np.arcsinh(np.log([1 / LARGEST, LARGEST])), (len(estimates), 1))

    def natural(self, values: Floats) -> Floats:
        parts = self.change / self.step / np.abs(self.stretch)
        return np.asarray(np.exp(np.sinh(values) * parts[:, None]))


def spread_and_shape(model: Model) -> dict[str, Quantity]:
    """What a climate model must get right: they do not change with warming or with a bias."""
    spread = Parameter(LOG_SCALE) if model.link == "shift" else Dispersion()
    return {"spread": spread} | ({"shape": Parameter(SHAPE)} if model.has_shape else {})


def _reduced(log_chances: Floats) -> Floats:
    """Gumbel's reduced variate: about the log of the return period, but with no lower limit."""
    return -np.log(-np.log1p(-np.exp(log_chances)))


def _chance(reduced: Floats) -> Floats:
    return -np.expm1(-np.exp(-reduced))
