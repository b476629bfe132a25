"""Permutation importance (Breiman 2001): the AUC lost when a predictor is shuffled."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.ranking import auc

ROWS_OF_A_CLASS = 1000  # AUC does not depend on the classes' shares, so each can be sampled
REPEATS = 3
_OF_A_VARIABLE = r"(_lag_\d+|_[a-z]+ly_(mean|anomaly)| \(.*\))$"


def permutation_importance(
    score: Callable[[pd.DataFrame], Floats],
    predictors: pd.DataFrame,
    events: Flags,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """By predictor, the mean `auc_lost` over the shuffles, and its `spread`. Largest first."""
    classes = (
        rng.permutation(np.flatnonzero(each))[:ROWS_OF_A_CLASS] for each in (events, ~events)
    )
    rows = np.concatenate(list(classes))
    y, repeated = events[rows], predictors.iloc[np.tile(rows, REPEATS)].reset_index(drop=True)
    intact = auc(y, score(predictors.iloc[rows]))
    donors = predictors.iloc[rng.integers(len(predictors), size=len(repeated))]
    donors = donors.set_axis(repeated.index)
    records = []
    for family, names in families(predictors).items():
        mixed = pd.concat([repeated.drop(columns=names), donors[names]], axis=1)
        lost = [intact - auc(y, each) for each in score(mixed).reshape(REPEATS, -1)]
        records.append((family, np.mean(lost), np.std(lost, ddof=1)))
    table = pd.DataFrame(records, columns=["predictor", "auc_lost", "spread"])
    return table.sort_values("auc_lost", ascending=False, kind="stable", ignore_index=True)


def families(names: Iterable[str]) -> dict[str, list[str]]:
    """A variable's lags and means move together: alone, each is covered for by the rest."""
    found = defaultdict(list)
    for name in names:
        found[re.sub(_OF_A_VARIABLE, "", name)].append(name)
    return {
        (family if len(members) > 1 else members[0]): members for family, members in found.items()
    }
