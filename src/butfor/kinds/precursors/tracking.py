"""What MLflow gets from the heat-wave pipeline."""

from typing import Any

import pandas as pd

from butfor.kinds.precursors.unseen_years import FORECAST
from butfor.learning.registry import learner_named
from butfor.tracking.runs import Loggers, Runs

MEASURED = ("error_rate", "placebo", "fits", "replication", "gains")


def log_skill(runs: Runs, skill: pd.DataFrame) -> None:
    """A step is a lead in days. The mean forecast goes to the parent, and the rest to children."""
    for name, rows in skill.groupby("forecaster", sort=False):
        steps = [
            (f"{measure}.{row['against']}", row["lead"], row[measure])
            for row in rows.to_dict("records")
            for measure in ("skill", "lower", "upper")
        ]
        runs.log(runs.parent if name == FORECAST else runs.learner(name), steps=steps)
        if name in runs.settings.learners:
            runs.log(runs.learner(name), params=learner_named(name).default(runs.settings.trees))


def log_results(runs: Runs, results: dict[str, Any]) -> None:
    numbers = {key: results[key] for key in MEASURED}
    runs.log(runs.parent, params={"selected": results["selected"]}, metrics=numbers)
    runs.tag(runs.parent, "synthetic", results["synthetic"])


LOGGERS: Loggers = {"heatwave_skill": log_skill, "heatwave_results": log_results}
