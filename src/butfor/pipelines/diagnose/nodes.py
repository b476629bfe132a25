import pandas as pd

from butfor.attribution.attribution import outside_predictions
from butfor.attribution.diagnostics import Diagnostics, diagnose
from butfor.attribution.training import Training
from butfor.climate.worlds import Worlds
from butfor.inputs.settings import Settings
from butfor.learning.blocks import Folds


def diagnose_shift(
    worlds: Worlds,
    folds: Folds,
    training: Training,
    outside_tables: dict[str, pd.DataFrame],
    splines: pd.DataFrame,
    lightgbm: pd.DataFrame,
    settings: Settings,
) -> Diagnostics:
    outside = outside_predictions(outside_tables, folds.cases, settings)
    return diagnose(worlds, folds, training, outside, splines=splines, lightgbm=lightgbm)
