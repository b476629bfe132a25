"""What MLflow gets from the attribution pipelines."""

import json

import pandas as pd

from butfor.kinds.impacts.audit.attribution import Attribution
from butfor.kinds.impacts.audit.selection import SEEN
from butfor.kinds.impacts.simulation_summary import Simulation
from butfor.kinds.impacts.subsets import Subsets
from butfor.kinds.impacts.training import Candidates, Training
from butfor.learning.final import FinalModel
from butfor.nested import flatten
from butfor.tracking.answers import log_rows
from butfor.tracking.runs import Loggers, Runs


def log_candidates(runs: Runs, tried: Candidates) -> None:
    """A run per candidate, so that the comparison view can plot any metric against any ratio."""
    ratios = tried.candidate_ratios.groupby(["learner", "candidate"])
    for row in tried.candidates.to_dict("records"):
        learner, number, shape = map(row.pop, ("learner", "candidate", "hyperparameters"))
        metrics = row | _ratios(ratios.get_group((learner, number)))
        runs.candidate(runs.learner(learner), learner, number, json.loads(shape), metrics)


def log_models(runs: Runs, models: list[FinalModel]) -> None:
    for model in models:
        runs.log(runs.learner(model.learner), params=model.hyperparameters)
        runs.model(runs.learner(model.learner), model, model.hyperparameters)


def log_training(runs: Runs, training: Training) -> None:
    for row in training.metrics.to_dict("records"):
        learner = row.pop("learner")
        chosen = training.choices[training.choices["learner"] == learner]
        params = {"candidate": dict(zip(chosen["block"], chosen["candidate"], strict=True))}
        runs.log(runs.learner(learner), params=flatten(params), metrics=row)


def log_attribution(runs: Runs, attribution: Attribution) -> None:
    for learner, estimates in attribution.estimates.groupby("learner", sort=False):
        runs.log(runs.learner(learner), metrics=_ratios(estimates))


def log_by_world(runs: Runs, table: pd.DataFrame, names: str = ".") -> None:
    """The columns whose names match, as metrics like `robustness_value.preindustrial`."""
    runs.log(runs.parent, metrics=table.set_index("world").filter(regex=names).to_dict())


def log_subsets(runs: Runs, subsets: Subsets) -> None:
    tests = subsets.differences.itertuples()
    runs.log(runs.parent, metrics={f"p_value.{t.world}.by.{t.name}": t.p_value for t in tests})


def log_simulation(runs: Runs, simulation: Simulation) -> None:
    """A run per truth and learner, with a step per replicate. The headline's runs have them all."""
    failures = simulation.failures.groupby(["truth", "learner"]).size()
    records = dict(list(simulation.records.groupby(["truth", "learner"], sort=False)))
    for truth, learner in dict.fromkeys([*records, *failures.index]):
        fits = records.get((truth, learner), simulation.records[:0])
        run = runs.record(
            f"{learner} under {truth}",
            kind="simulation",
            params={"truth": truth, "learner": learner},
            metrics={"failed_replicates": failures.get((truth, learner), 0)},
            steps=_steps(fits),
        )
        runs.table(run, fits, "replicates.json")


LOGGERS: Loggers = {
    "observations": log_rows,
    "candidates": log_candidates,
    "training": log_training,
    "final_models": log_models,
    "attribution": log_attribution,
    "answer": lambda runs, found: log_by_world(runs, found.totals, "_share$"),
    "subsets": log_subsets,
    "confounding": lambda runs, found: log_by_world(runs, found.bounds, "robustness_value"),
    "simulation": log_simulation,
    "diagnostics": lambda runs, found: log_by_world(runs, found.shift),
    "overlap": lambda runs, found: log_by_world(runs, found.lightgbm_shift),
}


def _main(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of each world's main scenario, which has the world's bare name."""
    return table[~table["scenario"].str.contains("/")]


def _ratios(estimates: pd.DataFrame) -> dict[str, float]:
    rows = _main(estimates).itertuples()
    return {f"risk_ratio.{row.scenario}.{row.estimator}": row.risk_ratio for row in rows}


def _steps(fits: pd.DataFrame) -> list[tuple[str, int, float]]:
    once = fits.drop_duplicates("replicate")
    steps = [(m, *pair) for m in SEEN for pair in zip(once["replicate"], once[m], strict=True)]
    for row in fits[fits["estimator"].isin(["targeted", "paper"])].itertuples():
        steps += [
            (f"{name}.{row.world}.{row.estimator}", row.replicate, getattr(row, name))
            for name in ("log_error", "covered")
        ]
    return steps
