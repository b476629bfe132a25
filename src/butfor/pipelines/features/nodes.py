import pandas as pd

from butfor.climate.worlds import OBSERVED, Worlds, build_worlds
from butfor.learning.blocks import Folds, make_folds
from butfor.study.observations import Observations
from butfor.study.settings import Settings


def worlds_of(found: Observations, tables: dict[str, pd.DataFrame], settings: Settings) -> Worlds:
    return build_worlds(found.cases, found.columns, settings.study, tables)


def folds_of(found: Observations, worlds: Worlds, settings: Settings) -> Folds:
    observed = worlds.predictors.loc[OBSERVED]
    return make_folds(found.cases, observed, block_years=settings.study.block_years)
