"""MLflow loads a forecast's model through here. Stored models name this module."""

import pickle
from pathlib import Path

from butfor.kinds.forecast.forecaster import Forecaster


def _load_pyfunc(path: str) -> Forecaster:
    return Forecaster(**pickle.loads(Path(path).read_bytes()))
