import pandas as pd

from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.attribution import Attribution, attribute, outside_predictions
from butfor.kinds.impacts.claims import Claims, possible_claims
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.sensitivity import leave_out
from butfor.kinds.impacts.training import Candidates, Training
from butfor.learning.blocks import Folds
from butfor.study.settings import Settings


def estimate(
    worlds: Worlds,
    folds: Folds,
    propensity: pd.DataFrame,
    settings: Settings,
    training: Training,
    full_fit: pd.DataFrame,
    outside_tables: dict[str, pd.DataFrame],
) -> Attribution:
    comparison = Comparison.of(worlds, folds, propensity, settings)
    outside = outside_predictions(outside_tables, folds.cases, settings)
    return attribute(comparison, folds.cases, training, full_fit, outside)


def find_claims(
    worlds: Worlds,
    folds: Folds,
    candidates: Candidates,
    attribution: Attribution,
    settings: Settings,
) -> Claims:
    return possible_claims(folds.cases, worlds.scenarios, candidates, attribution, settings)


def leave_parts_out(
    worlds: Worlds, folds: Folds, propensity: pd.DataFrame, settings: Settings, training: Training
) -> pd.DataFrame:
    comparison = Comparison.of(worlds, folds, propensity, settings)
    return leave_out(comparison, folds.cases, training, settings)
