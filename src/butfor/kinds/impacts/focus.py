"""Events like any one, from what a finished run stored. No learner is fitted."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.partitions import as_severe_as
from butfor.kinds.impacts.subset_verdicts import judge_levels
from butfor.kinds.impacts.subsets import answer_subsets, targeted_levels
from butfor.kinds.impacts.surroundings import is_spanned
from butfor.kinds.impacts.training import by_learner
from butfor.study.settings import Settings

_PREDICTED = ["worlds", "folds", "training", "surrounding_days", "predictions_without_windows"]
NEEDED = [*_PREDICTED, "verdicts", "levels"]
_UNTESTED = "No simulation has tested this class. Name the event as the study's `focus` to do so."


def class_of(identifier: str, settings: Settings, run: Mapping[str, Any]) -> pd.DataFrame:
    """A judged level for each world. Only the study's own `focus` can be `supported`.

    `run` holds the datasets that are `NEEDED`.
    """
    worlds, levels = run["worlds"], run["levels"]
    partition = as_severe_as(identifier, run["folds"].cases, worlds.twins, settings.study)
    stored = levels[(levels["question"] == "focus") & (levels["name"] == partition.name)]
    if not stored.empty:
        return stored
    around, comparison = run["surrounding_days"], Comparison.of(worlds, run["folds"], settings)
    spanned = [(comparison, run["training"].predictions)]
    if is_spanned(around):
        spanned.append((comparison.without(around["windows"]), run["predictions_without_windows"]))
    each = [[targeted_levels(own, partition, by_learner(p).values())] for own, p in spanned]
    found = answer_subsets(comparison, worlds.scenarios, [partition], each).levels
    judged = judge_levels(found, run["verdicts"].of, settings.confidence)
    judged.loc[judged["verdict"] == "supported", ["verdict", "reasons"]] = ["caution", _UNTESTED]
    return judged
