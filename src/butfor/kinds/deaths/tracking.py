"""What MLflow gets, beyond the answers: a run for every specification and every learner."""

import pandas as pd

from butfor.answers.table import Answers
from butfor.kinds.deaths.self_test import scores_of
from butfor.kinds.deaths.verdict import Diagnostics
from butfor.study.observations import Observations
from butfor.tracking.runs import Loggers, Runs


def log_rows(runs: Runs, found: Observations) -> None:
    counts = {"rows.used": len(found.cases), "rows.events": found.cases["event"].sum()}
    runs.log(runs.parent, metrics=counts)


def log_specifications(runs: Runs, answers: Answers) -> None:
    table = answers.frame()
    for title, rows in table[table["basis"] != ""].groupby("basis", sort=False):
        run = runs.child(title, kind="specification")
        metrics = {
            f"attributable{suffix}.{row.world}.{row.part}": value
            for row in rows.itertuples()
            for suffix, value in {
                "": row.estimate,
                "_lower": row.lower,
                "_upper": row.upper,
            }.items()
        }
        runs.log(run, params={"specification": title}, metrics=metrics)
        runs.close(run)


def log_self_test(runs: Runs, replicates: pd.DataFrame) -> None:
    scores = scores_of(replicates, ["figure"]).stack()
    runs.log(
        runs.parent, metrics={f"self_test.{n}.{figure}": v for (figure, n), v in scores.items()}
    )


def log_learners(runs: Runs, found: Diagnostics) -> None:
    for row in found.missed.itertuples():
        sizes = {
            f"missed.{row.suspect}": row.missed,
            f"missed_lower.{row.suspect}": row.missed_lower,
        }
        runs.log(runs.learner(row.learner), metrics=sizes)
    if len(found.specifications):
        runs.table(runs.parent, found.specifications, "specifications.json")


LOGGERS: Loggers = {
    "deaths_observations": log_rows,
    "deaths_estimates": log_specifications,
    "deaths_replicates": log_self_test,
    "deaths_diagnostics": log_learners,
}
