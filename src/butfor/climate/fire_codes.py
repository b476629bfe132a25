"""The equations of the fire-weather indices, in degC, percent, km/h and mm.

Every array has a row for each day, laid out by `Runs`, and a column for each world, or one for all.
The Canadian system follows Van Wagner and Pickett (1985), with their equations' numbers; the
Australian one follows Finkele et al. (2006).
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from butfor.arrays import Floats, Integers

# Hours by month, and the Drought Code's adjustment by month, from south to north of these
# latitudes. They are Lawson and Armitage's (2008), as the Forest Service's cffdrs has them.
_LENGTH_BANDS, _FACTOR_BANDS = (-30, -10, 10, 30), (-20, 20)
_DAY_LENGTHS = np.array(
    [
        [11.5, 10.5, 9.2, 7.9, 6.8, 6.2, 6.5, 7.4, 8.7, 10.0, 11.2, 11.8],
        [10.1, 9.6, 9.1, 8.5, 8.1, 7.8, 7.9, 8.3, 8.9, 9.4, 9.9, 10.2],
        [9.0] * 12,
        [7.9, 8.4, 8.9, 9.5, 9.9, 10.2, 10.1, 9.7, 9.1, 8.6, 8.1, 7.8],
        [6.5, 7.5, 9.0, 12.8, 13.9, 13.9, 12.4, 10.9, 9.4, 8.0, 7.0, 6.0],
    ]
)
_NORTH = [-1.6, -1.6, -1.6, 0.9, 3.8, 5.8, 6.4, 5.0, 2.4, 0.4, -1.6, -1.6]
_DAY_FACTORS = np.array([np.roll(_NORTH, 6), [1.39] * 12, _NORTH])
_FIELD_CAPACITY = 203.2  # mm, or 8 inches
_RAIN_WINDOW = 20  # days


@dataclass(frozen=True)
class Runs:
    """Runs of days, side by side: every run's first day, then every second day, and so on.

    The longest run comes first, so those that go on are the first rows of the step before. One
    step of a recursion then serves all stations, seasons and worlds, with no padding.
    """

    widths: Integers
    """How many runs last to each step."""

    def follow(self, step: Callable[..., Floats], start: float, *inputs: Floats) -> Floats:
        """Each day's `step(yesterday's value, *today's inputs)`."""
        values: Floats = np.empty(np.broadcast_shapes(*(each.shape for each in inputs)))
        state, first = np.full_like(values[: self.widths[0]], start), 0
        for width in self.widths.tolist():
            today = slice(first, first + width)
            state = values[today] = step(state[:width], *[each[today] for each in inputs])
            first += width
        return values

    def yesterday(self, values: Floats) -> Floats:
        """Zero on a run's first day."""
        back = np.repeat(self.widths[:-1], self.widths[1:])
        earlier = values[np.arange(self.widths[0], len(values)) - back]
        return np.concatenate([np.zeros_like(values[: self.widths[0]]), earlier])


def computed(indices: Iterable[str], **given: Any) -> dict[str, Floats]:
    """Each index, from the `runs` and from those readings that it needs."""
    recipes: dict[str, tuple[Callable[..., Floats], str]] = {
        "ffmc": (fine_fuel_moisture_code, "runs temperature humidity wind rain"),
        "dmc": (duff_moisture_code, "runs temperature humidity rain month latitude"),
        "dc": (drought_code, "runs temperature rain month latitude"),
        "isi": (initial_spread_index, "ffmc wind"),
        "bui": (buildup_index, "dmc dc"),
        "fwi": (fire_weather_index, "isi bui"),
        "kbdi": (keetch_byram_index, "runs temperature rain annual_rain"),
        "drought_factor": (drought_factor, "runs kbdi rain"),
        "ffdi": (forest_fire_danger_index, "drought_factor temperature humidity wind"),
    }

    def value(name: str) -> Any:
        if name not in given:
            function, inputs = recipes[name]
            given[name] = function(*map(value, inputs.split()))
        return given[name]

    return {name: value(name) for name in indices}


def fine_fuel_moisture_code(
    runs: Runs, temperature: Floats, humidity: Floats, wind: Floats, rain: Floats
) -> Floats:
    """Litter's moisture rises with rain, then moves towards equilibrium with the air."""
    cold = 0.18 * (21.1 - temperature) * (1 - np.exp(-0.115 * humidity))
    damp = np.exp((humidity - 100) / 10)
    drying_to = 0.942 * humidity**0.679 + 11 * damp + cold  # 4
    wetting_to = 0.618 * humidity**0.753 + 10 * damp + cold  # 5

    def kept(share: Floats) -> Floats:  # 6 to 9
        rate = 0.424 * (1 - share**1.7) + 0.0694 * np.sqrt(wind) * (1 - share**8)
        return np.asarray(10 ** (-rate * 0.581 * np.exp(0.0365 * temperature)))

    through = np.maximum(rain - 0.5, 0)  # 2
    soaking = 42.5 * through * (1 - np.exp(-6.93 / np.maximum(through, 1e-9)))

    def step(code: Floats, *today: Floats) -> Floats:
        soak, root, high, low, dries, wets = today
        moisture = _litter_moisture(code)
        if soak.any():  # 3
            extra = 0.0015 * np.maximum(moisture - 150, 0) ** 2 * root
            moisture = np.minimum(moisture + soak * np.exp(-100 / (251 - moisture)) + extra, 250)
        moisture -= dries * np.maximum(moisture - high, 0) - wets * np.maximum(low - moisture, 0)
        return np.minimum(59.5 * (250 - moisture) / (147.2 + moisture), 101)  # 10

    rates = 1 - kept(humidity / 100), 1 - kept(1 - humidity / 100)
    return runs.follow(step, 85, soaking, np.sqrt(through), drying_to, wetting_to, *rates)


def _litter_moisture(code: Floats) -> Floats:
    return 147.2 * (101 - code) / (59.5 + code)  # 1


def duff_moisture_code(
    runs: Runs,
    temperature: Floats,
    humidity: Floats,
    rain: Floats,
    month: Integers,
    latitude: Floats,
) -> Floats:
    hours = _DAY_LENGTHS[np.digitize(latitude, _LENGTH_BANDS, right=True), month - 1]
    drying = 1.894e-4 * np.maximum(temperature + 1.1, 0) * (100 - humidity) * hours  # 16

    def step(code: Floats, dried: Floats, through: Floats) -> Floats:
        if not through.any():
            return code + dried
        log = np.log(np.maximum(code, 33))
        deep = np.where(code <= 65, 14 - 1.3 * log, 6.2 * log - 17.2)
        slope = np.where(code <= 33, 100 / (0.5 + 0.3 * code), deep)  # 13
        # 12, 14 and 15, with the constants of the authors' own program
        moisture = 280 * np.exp(-0.023 * code) + 1000 * through / (48.77 + slope * through)
        wetted = np.maximum(43.43 * (5.6348 - np.log(moisture)), 0)
        return np.where(through > 0, wetted, code) + dried

    return runs.follow(step, 6, drying, np.where(rain > 1.5, 0.92 * rain - 1.27, 0))  # 11


def drought_code(
    runs: Runs, temperature: Floats, rain: Floats, month: Integers, latitude: Floats
) -> Floats:
    factor = _DAY_FACTORS[np.digitize(latitude, _FACTOR_BANDS, right=True), month - 1]
    drying = np.maximum(0.36 * np.maximum(temperature + 2.8, 0) + factor, 0) / 2  # 22

    def step(code: Floats, dried: Floats, through: Floats) -> Floats:
        if through.any():  # 19 to 21
            code = np.maximum(code - 400 * np.log1p(3.937 / 800 * through * np.exp(code / 400)), 0)
        return code + dried

    return runs.follow(step, 15, drying, np.where(rain > 2.8, 0.83 * rain - 1.27, 0))  # 18


def initial_spread_index(ffmc: Floats, wind: Floats) -> Floats:
    moisture = _litter_moisture(ffmc)
    fuel = 91.9 * np.exp(-0.1386 * moisture) * (1 + moisture**5.31 / 4.93e7)  # 25
    return np.asarray(0.208 * np.exp(0.05039 * wind) * fuel)  # 24, 26


def buildup_index(dmc: Floats, dc: Floats) -> Floats:
    share = 0.8 * dc / np.maximum(dmc + 0.4 * dc, 1e-12)
    shallow = dmc - (1 - share) * (0.92 + (0.0114 * dmc) ** 1.7)
    return np.asarray(np.where(dmc <= 0.4 * dc, share * dmc, np.maximum(shallow, 0)))  # 27


def fire_weather_index(isi: Floats, bui: Floats) -> Floats:
    duff = np.where(bui <= 80, 0.626 * bui**0.809 + 2, 1000 / (25 + 108.64 * np.exp(-0.023 * bui)))
    raw = 0.1 * isi * duff  # 28, 29
    scaled = np.exp(2.72 * (0.434 * np.log(np.maximum(raw, 1))) ** 0.647)  # 30
    return np.asarray(np.where(raw > 1, scaled, raw))


def keetch_byram_index(
    runs: Runs, temperature: Floats, rain: Floats, annual_rain: Floats
) -> Floats:
    """The soil's deficit in mm. The first 5 mm of each spell of rainy days never reach it."""
    spell = runs.follow(lambda so_far, today: (so_far + today) * (today > 0), 0, rain)
    through = np.clip(spell - 5, 0, rain)
    demand = 0.968 * np.exp(0.0875 * temperature + 1.5552) - 8.3
    rate = 1e-3 * demand / (1 + 10.88 * np.exp(-0.00173 * annual_rain))

    def step(deficit: Floats, share: Floats, wetted: Floats) -> Floats:
        deficit = deficit + share * (_FIELD_CAPACITY - deficit) - wetted
        return np.minimum(np.maximum(deficit, 0), _FIELD_CAPACITY)

    return runs.follow(step, 0, rate, through)


def drought_factor(runs: Runs, deficit: Floats, rain: Floats) -> Floats:
    """Griffiths' share of fine fuel that can burn, from 0 to 10."""
    limit = np.where(deficit < 20, 1 / (1 + 0.1135 * deficit), 75 / (270.525 - 1.267 * deficit))
    x = np.minimum(_recovery(runs, rain), limit)
    factor = 10.5 * (1 - np.exp(-(deficit + 30) / 40)) * (41 * x**2 + x) / (40 * x**2 + x + 1)
    return np.asarray(np.minimum(factor, 10))


def _recovery(runs: Runs, rain: Floats) -> Floats:
    """The least N^1.3 / (N^1.3 + P - 2) over the recent spells of days with more than 2 mm.

    P is a spell's rain, and N the days since its wettest. A day's reading fell the day before.
    """
    least = np.ones_like(rain)
    total, most, age = np.zeros((3, *rain.shape))
    for days in range(1, _RAIN_WINDOW + 1):
        is_wet = rain > 2
        total = (total + rain) * is_wet
        age = np.where(rain > most, days**1.3, age)
        most = np.maximum(most, rain) * is_wet
        rain = runs.yesterday(rain)
        is_whole = is_wet & ((rain <= 2) | (days == _RAIN_WINDOW))
        x = np.divide(age, age + total - 2, out=np.ones_like(rain), where=is_whole)
        least = np.minimum(least, x)
    return least


def forest_fire_danger_index(
    drought: Floats, temperature: Floats, humidity: Floats, wind: Floats
) -> Floats:
    """McArthur's Mark 5 meter, as Noble, Bary and Gill (1980) fitted it."""
    exponent = 0.0338 * temperature - 0.0345 * humidity + 0.0234 * wind + 0.243147
    return np.asarray(drought**0.987 * np.exp(exponent))
