import pandas as pd

from butfor.attribution.estimators import Comparison
from butfor.attribution.training import Candidates, Training, fit_final_models, train
from butfor.climate.worlds import Worlds
from butfor.inputs.settings import Settings
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Sample
from butfor.learning.final import FinalModel


def tune_and_cross_fit(
    worlds: Worlds, folds: Folds, propensity: pd.DataFrame, settings: Settings
) -> tuple[Candidates, Training]:
    return train(Comparison.of(worlds, folds, propensity, settings), settings)


def fit_on_all_rows(
    worlds: Worlds, folds: Folds, candidates: Candidates, settings: Settings
) -> tuple[list[FinalModel], pd.DataFrame]:
    return fit_final_models(Sample.of(worlds.predictors, folds.cases), candidates, settings)
