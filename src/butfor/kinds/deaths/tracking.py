"""What MLflow gets, beyond the answers: a run for every specification and every learner."""

import pandas as pd

from butfor.answers.table import Answers
from butfor.kinds.deaths.self_test import scores_of
from butfor.kinds.deaths.verdict import Diagnostics
from butfor.tracking.answers import log_rows, metrics_of
from butfor.tracking.runs import Loggers, Runs


def log_specifications(runs: Runs, answers: Answers) -> None:
    for title in dict.fromkeys(each.basis for each in answers if each.basis):
        metrics = metrics_of(each for each in answers if each.basis == title)
        runs.record(title, kind="specification", params={"specification": title}, metrics=metrics)


def log_self_test(runs: Runs, replicates: pd.DataFrame) -> None:
    runs.log(runs.parent, metrics={"self_test": scores_of(replicates, ["figure"]).to_dict()})


def log_learners(runs: Runs, found: Diagnostics) -> None:
    if len(found.specifications):  # published curves have neither
        runs.table(runs.parent, found.specifications, "specifications.json")
        for learner, rows in found.missed.groupby("learner", sort=False):
            runs.log(runs.learner(learner), metrics=rows.set_index("suspect").to_dict())


LOGGERS: Loggers = {
    "deaths_observations": log_rows,
    "deaths_estimates": log_specifications,
    "deaths_replicates": log_self_test,
    "deaths_diagnostics": log_learners,
}
