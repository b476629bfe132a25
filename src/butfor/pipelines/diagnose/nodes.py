import pandas as pd

from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.attribution import outside_predictions
from butfor.kinds.impacts.diagnostics import Diagnostics, diagnose
from butfor.kinds.impacts.training import Training
from butfor.learning.blocks import Folds
from butfor.study.settings import Settings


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
