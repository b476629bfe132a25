"""A small table of fires and its study, for the tests of inputs and climate."""

import numpy as np
import pandas as pd

from butfor.climate.worlds import build_worlds
from butfor.schema import parse
from butfor.study.events import Study
from butfor.study.observations import observe

TEMPERATURE = {"column": "temp", "units": "degC"}
WEATHER = {"temperature": TEMPERATURE, "relative_humidity": {"column": "rh", "units": "percent"}}
SETTINGS = {
    "hazard": "wildfire",
    "id": "fire",
    "time": "start",
    "event": {"column": "size", "above": 200},
    "weather": WEATHER,
    "predictors": ["temp", "vpd", "wind", "fuel"],
    "categorical": ["fuel"],
    "worlds": {"future": {"warming": 2}},
}


def fires(n=60):
    """Every fourth fire is large, whatever the weather."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "fire": [f"F{number:03}" for number in range(n)],
            "start": pd.date_range("2010-04-13", periods=n, freq="37D").strftime("%Y-%m-%d"),
            "size": np.where(np.arange(n) % 4 == 0, 1234.5, 2.5),
            "temp": rng.integers(50, 300, n) / 10,
            "rh": rng.integers(15, 95, n),
            "wind": rng.integers(0, 300, n) / 10,
            "fuel": rng.choice(["Grass", "Mixed wood", "Spruce"], n),
        }
    )


def study(**changes):
    return parse(Study, SETTINGS | changes)


def with_cell(table, name, row, value):
    values = table[name].tolist()
    values[row] = value
    return table.assign(**{name: values})


def worlds_of(table, tables=None, **changes):
    settings = study(**changes)
    seen = observe(table, settings)
    return build_worlds(seen.cases, seen.columns, settings, tables or {})
