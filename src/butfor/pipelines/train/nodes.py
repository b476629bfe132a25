import pandas as pd

from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.training import Candidates, Training, fit_final_models, train
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Sample
from butfor.learning.final import FinalModel
from butfor.study.settings import Settings


def tune_and_cross_fit(
    worlds: Worlds, folds: Folds, propensity: pd.DataFrame, settings: Settings
) -> tuple[Candidates, Training]:
    return train(Comparison.of(worlds, folds, propensity, settings), settings)


def fit_on_all_rows(
    worlds: Worlds, folds: Folds, candidates: Candidates, settings: Settings
) -> tuple[list[FinalModel], pd.DataFrame]:
    return fit_final_models(Sample.of(worlds.predictors, folds.cases), candidates, settings)
