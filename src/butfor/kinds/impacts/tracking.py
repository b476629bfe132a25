"""What MLflow gets from the attribution pipelines."""

import json

import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.impacts.attribution import Attribution
from butfor.kinds.impacts.diagnostics import Diagnostics
from butfor.kinds.impacts.estimators import HEADLINE
from butfor.kinds.impacts.report.terminal import findings_summary
from butfor.kinds.impacts.scope import check_attributable
from butfor.kinds.impacts.simulation_summary import SEEN, Simulation
from butfor.kinds.impacts.training import Candidates, Training
from butfor.kinds.impacts.verdict import Verdicts
from butfor.learning.final import FinalModel
from butfor.study.observations import Observations
from butfor.study.run import RunSettings
from butfor.study.settings import Settings
from butfor.tracking.job import Job
from butfor.tracking.model import log_model
from butfor.tracking.runs import Runs
from butfor.workspace.study_run import flatten


def log_observations(runs: Runs, found: Observations) -> None:
    used, left_out = len(found.cases), found.left_out["rows"].sum()
    rows = {"read": used + left_out, "used": used, "events": found.cases["event"].sum()}
    runs.log(runs.parent, metrics=flatten({"rows": rows}))


def log_candidates(runs: Runs, tried: Candidates) -> None:
    """A run per candidate, so that the comparison view can plot any metric against any ratio."""
    ratios = tried.candidate_ratios.groupby(["learner", "candidate"])
    for row in tried.candidates.to_dict("records"):
        learner, number = row.pop("learner"), row.pop("candidate")
        params = {"learner": learner, "candidate": number} | json.loads(row.pop("hyperparameters"))
        run_id = runs.child(f"{learner} {number}", kind="candidate", parent=runs.learner(learner))
        runs.log(run_id, params=params, metrics=row | _ratios(ratios.get_group((learner, number))))
        runs.client.set_terminated(run_id)


def log_training(runs: Runs, training: Training) -> None:
    for row in training.metrics.to_dict("records"):
        learner = row.pop("learner")
        chosen = training.choices[training.choices["learner"] == learner]
        params = {"candidate": dict(zip(chosen["block"], chosen["candidate"], strict=True))}
        runs.log(runs.learner(learner), params=flatten(params), metrics=row)


def log_models(runs: Runs, models: list[FinalModel]) -> None:
    for model in models:
        runs.log(runs.learner(model.learner), params=model.hyperparameters)
        log_model(runs.client, runs.learner(model.learner), model)


def log_attribution(runs: Runs, attribution: Attribution) -> None:
    for learner, estimates in attribution.estimates.groupby("learner", sort=False):
        runs.log(runs.learner(learner), metrics=_ratios(estimates))
    columns = ["risk_ratio", "risk_ratio_lower", "risk_ratio_upper", "far", "ate"]
    headline = _main(attribution.headline).set_index("scenario")[columns]
    runs.log(runs.parent, metrics=flatten(headline.to_dict()))


def log_simulation(runs: Runs, simulation: Simulation) -> None:
    """A run per truth and learner. A step is a replicate, and the table has every column."""
    failures = simulation.failures.groupby(["truth", "learner"]).size()
    records = dict(list(simulation.records.groupby(["truth", "learner"], sort=False)))
    for truth, learner in dict.fromkeys([*records, *failures.index]):
        if learner == HEADLINE:
            continue
        fits = records.get((truth, learner), simulation.records[:0])
        run_id = runs.child(f"{learner} under {truth}", kind="simulation")
        runs.log(
            run_id,
            params={"truth": truth, "learner": learner},
            metrics={"failed_replicates": failures.get((truth, learner), 0)},
            steps=_steps(fits),
        )
        runs.client.log_table(run_id, fits, "replicates.json")
        runs.client.set_terminated(run_id)


def log_diagnostics(runs: Runs, diagnostics: Diagnostics) -> None:
    runs.log(runs.parent, metrics=flatten(diagnostics.shift.set_index("world").to_dict()))


def log_verdicts(runs: Runs, found: Verdicts) -> None:
    for world in found.verdicts["world"].unique():
        runs.client.set_tag(runs.parent, f"verdict.{world}", found.of(world))


def check_study(settings: RunSettings) -> None:
    if not isinstance(settings, Settings):
        raise ButforError("This study is a daily panel: run it with --pipeline heatwave.")
    check_attributable(settings.study)


JOB = Job(
    check=check_study,
    loggers={
        "observations": log_observations,
        "candidates": log_candidates,
        "training": log_training,
        "final_models": log_models,
        "attribution": log_attribution,
        "simulation": log_simulation,
        "diagnostics": log_diagnostics,
        "verdicts": log_verdicts,
        "report": Runs.log_report,
        "results": Runs.log_results,
    },
    results="results",
    summary=findings_summary,
)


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
