"""The rows that an attribution uses."""

import pandas as pd

from butfor.study.observations import Observations, observe
from butfor.study.settings import Settings


def validate_table(table: pd.DataFrame, settings: Settings) -> Observations:
    return observe(table, settings.study)
