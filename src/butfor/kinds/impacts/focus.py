"""Events like any one, from what a finished run stored. No learner is fitted."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from butfor.kinds.impacts.nodes import ways_of
from butfor.kinds.impacts.partitions import as_severe_as
from butfor.kinds.impacts.subset_verdicts import judge_levels
from butfor.kinds.impacts.subsets import answer_subsets
from butfor.study.settings import Settings

_OF_WAYS = ["worlds", "folds", "propensity", "training", "surroundings", "other_way_predictions"]
NEEDED = [*_OF_WAYS, "verdicts", "levels"]
_UNTESTED = "No simulation has tested this class. Name the event as the study's `focus` to do so."


def class_of(identifier: str, settings: Settings, run: Mapping[str, Any]) -> pd.DataFrame:
    """A judged level for each world. Only the study's own `focus` can be `supported`.

    `run` holds the datasets that are `NEEDED`.
    """
    worlds, folds, verdicts, levels = (run[n] for n in ("worlds", "folds", "verdicts", "levels"))
    partition = as_severe_as(identifier, folds.cases, worlds, settings.study)
    stored = levels[(levels["question"] == "focus") & (levels["name"] == partition.name)]
    if not stored.empty:
        return stored
    arguments: list[Any] = [*(run[name] for name in _OF_WAYS), settings]
    found = answer_subsets(ways_of(*arguments), [partition], worlds.scenarios).levels
    of_worlds = {world: verdicts.of(world) for world in settings.study.worlds}
    judged = judge_levels(found, of_worlds, settings.confidence)
    judged.loc[judged["verdict"] == "supported", ["verdict", "reasons"]] = ["caution", _UNTESTED]
    return judged
