"""The rows that an attribution uses."""

import pandas as pd

from butfor.kinds.impacts.scope import check_rows
from butfor.study.observations import Observations, observe
from butfor.study.settings import Settings


def validate_table(table: pd.DataFrame, settings: Settings) -> Observations:
    found = observe(table, settings.study)
    check_rows(table, found, settings.study)
    return found
