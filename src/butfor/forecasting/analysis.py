"""The whole forecast in memory, step for step as the pipeline does it."""

from dataclasses import dataclass

import pandas as pd

from butfor.errors import ButforError
from butfor.forecasting.building import tables_of
from butfor.forecasting.evaluation import Evidence, evaluate
from butfor.forecasting.fitting import fit_forecasters
from butfor.forecasting.forecaster import Forecaster
from butfor.forecasting.rows import Rows, prepare_rows
from butfor.forecasting.validation import validate
from butfor.inputs.fires import FireRecords
from butfor.inputs.messages import nearest, shown
from butfor.inputs.settings import Settings


@dataclass(frozen=True)
class Findings:
    settings: Settings
    rows: Rows
    validation: pd.DataFrame
    forecasters: list[Forecaster]
    evidence: Evidence

    def predict(self, table: pd.DataFrame, *, design: str | None = None) -> pd.DataFrame:
        """A probability, a decision and a prediction set for each new row."""
        return forecaster_of(self.forecasters, design).predict(table)


def analyse(source: pd.DataFrame | FireRecords, settings: Settings) -> Findings:
    rows, predictors = prepare_rows(tables_of(source, settings), settings)
    validation = validate(rows, predictors, settings)
    forecasters = fit_forecasters(rows, predictors, validation, settings)
    evidence = evaluate(rows, predictors, forecasters, settings)
    return Findings(settings, rows, validation, forecasters, evidence)


def forecaster_of(forecasters: list[Forecaster], design: str | None) -> Forecaster:
    """That of the named design, or of the first."""
    by_design = {each.design: each for each in forecasters}
    if design and design not in by_design:
        raise ButforError(f"There is no design {shown(design)}. {nearest(design, by_design)}")
    return by_design[design] if design else forecasters[0]
