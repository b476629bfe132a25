"""Small panels and heat-wave studies for tests."""

import numpy as np
import pandas as pd

from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.schema import parse
from samples import made

SMALL = {
    "trees": 30,
    "population": 20,
    "generations": 10,
    "seeds": 2,
    "placebos": 19,
    "leads": [14],
    "learners": ["logistic"],
    "workers": 1,
}
ONE_EVENT = {"placebos": 0, "leads": []}
SYNTHETIC = ["ridge", "soil_moisture", "wind", "cloud", "humidity", "elevation"]


def settings(sizes=None, **study):
    defaults = {
        "panel": {},
        "temperature": {"column": "temperature", "units": "degC"},
        "predictors": ["a", "b"],
        "design": {"ends": "2020-07-20"},
    }
    return parse(HeatwaveSettings, {"study": defaults | study} | SMALL | (sizes or {}))


def summer(places=12):
    """Independent noise in `temperature`, `a` and `b`, from May to September 2020."""
    index = pd.MultiIndex.from_product(
        [pd.date_range("2020-05-01", "2020-09-30"), [f"p{n:02}" for n in range(places)]],
        names=["date", "place"],
    )
    values = np.random.default_rng(0).normal(20, 2, (len(index), 3)).round(2)
    return pd.DataFrame(values, index, ["temperature", "a", "b"]).reset_index()


def analyse_panel(table, chosen, *, second_table=None):
    return made("precursors", table, chosen, heatwave_second_table=second_table)
