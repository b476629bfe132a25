"""MLflow loads a forecast's model through here. Stored models name this module."""

from butfor.kinds.forecast.forecaster import Forecaster
from butfor.tracking.model import stored_fields


def _load_pyfunc(path: str) -> Forecaster:
    return Forecaster(**stored_fields(path))
