"""Predictions that someone else made for the study's rows and worlds."""

import pandas as pd

from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.impacts.estimate import HEADLINE
from butfor.kinds.impacts.specifications import Specifications
from butfor.kinds.impacts.training import metrics_by_learner
from butfor.learning.blocks import Folds
from butfor.messages import about, listed, refuse_cells
from butfor.study.events import Study
from butfor.study.ids import ids_in, rows_for
from butfor.study.settings import Settings
from butfor.tables.headers import column
from butfor.tables.values import labels, numbers


def outside_predictions(
    tables: Frames, folds: Folds, settings: Settings
) -> dict[str, pd.DataFrame]:
    """By name, laid out as ours are."""
    if taken := set(tables) & {*settings.learners, HEADLINE, "all"}:
        raise ButforError(f"Rename the predictions '{taken.pop()}': butfor uses that name itself.")
    return {n: align_predictions(t, folds.cases, settings.study, n) for n, t in tables.items()}


def score_predictions(specifications: Specifications, outside: Frames) -> pd.DataFrame:
    """The held-out metrics of our learners, and of those `outside`."""
    ours = {learner: fitted.predictions for learner, fitted in specifications.fits.items()}
    skill = metrics_by_learner(specifications.comparison.sample, {**ours, **outside})
    return skill.assign(outside=skill["learner"].isin(outside))


def align_predictions(
    raw: pd.DataFrame, cases: pd.DataFrame, study: Study, name: str
) -> pd.DataFrame:
    """From rows of id, `world` and `probability` to one row a case and one column a world."""
    table = raw.reset_index(drop=True)
    names = ["observed", *study.worlds]
    expected = labels(pd.Series(names))
    with about(f"Predictions {name}"):
        ids, worlds = ids_in(table, study), labels(column(table, "world"))
        probability = numbers(column(table, "probability"), advice="").astype("float64")
        refuse_cells(worlds.fillna(""), ~worlds.isin(expected), f"is not among {listed(names)}.")
        refuse_cells(probability, (probability < 0) | (probability > 1), "is outside 0 to 1.")
        aligned = {}
        for world, label in zip(names, expected, strict=True):
            with about(f"World {world}"):
                if not (worlds == label).any():
                    raise ButforError("The table has no rows for this world.")
                values = probability[rows_for(cases, ids[worlds == label])]
                refuse_cells(values, values.isna(), "is blank.")
            aligned[world] = values.to_numpy()
    return pd.DataFrame(aligned, index=cases.index)
