"""All that a forecast finds."""

from dataclasses import dataclass

import pandas as pd

from butfor.answers.table import Answers
from butfor.errors import ButforError
from butfor.kinds.forecast.evaluation import Evidence
from butfor.kinds.forecast.forecaster import Forecaster
from butfor.kinds.forecast.rows import Rows
from butfor.messages import nearest, shown
from butfor.study.settings import Settings


@dataclass(frozen=True)
class ForecastFindings:
    settings: Settings
    rows: Rows
    validation: pd.DataFrame
    forecasters: list[Forecaster]
    evidence: Evidence
    value: pd.DataFrame
    checks: pd.DataFrame
    answers: Answers

    def predict(self, table: pd.DataFrame, *, design: str | None = None) -> pd.DataFrame:
        """A probability, a decision and a prediction set for each new row."""
        return forecaster_of(self.forecasters, design).predict(table)


def forecaster_of(forecasters: list[Forecaster], design: str | None) -> Forecaster:
    """That of the named design, or of the first."""
    by_design = {each.design: each for each in forecasters}
    if design and design not in by_design:
        raise ButforError(f"There is no design {shown(design)}. {nearest(design, by_design)}")
    return by_design[design] if design else forecasters[0]
