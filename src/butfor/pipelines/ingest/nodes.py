import pandas as pd

from butfor.inputs.observations import Observations, observe
from butfor.inputs.settings import Settings


def validate_table(table: pd.DataFrame, settings: Settings) -> Observations:
    return observe(table, settings.study)
