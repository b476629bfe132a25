"""What MLflow gets from the attribution pipelines."""

import json

import pandas as pd

from butfor.graph.kind import Headline
from butfor.kinds.impacts.answer import Answer
from butfor.kinds.impacts.attribution import Attribution
from butfor.kinds.impacts.confounding import Confounding
from butfor.kinds.impacts.diagnostics import Diagnostics
from butfor.kinds.impacts.estimators import HEADLINE
from butfor.kinds.impacts.simulation_summary import SEEN, Simulation
from butfor.kinds.impacts.subsets import Subsets
from butfor.kinds.impacts.training import Candidates, Training
from butfor.kinds.impacts.verdict import Verdicts
from butfor.learning.final import FinalModel
from butfor.nested import flatten
from butfor.study.observations import Observations
from butfor.tracking.runs import Loggers, Runs


def log_observations(runs: Runs, found: Observations) -> None:
    used, left_out = len(found.cases), found.left_out["rows"].sum()
    rows = {"read": used + left_out, "used": used, "events": found.cases["event"].sum()}
    runs.log(runs.parent, metrics=flatten({"rows": rows}))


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


def log_answer(runs: Runs, answer: Answer) -> None:
    headline = answer.totals.set_index("world").filter(
        regex="risk_ratio|_share$|^attributable|^far$|^ate$"
    )
    runs.log(runs.parent, metrics=flatten(headline.to_dict()))


def log_subsets(runs: Runs, subsets: Subsets) -> None:
    answered = subsets.levels.dropna(subset="risk_ratio")
    metrics = _by_path(answered, ["world", "question", "name", "level"])
    for row in subsets.differences.itertuples():
        metrics[f"p_value.{row.world}.by.{row.name}"] = row.p_value
    runs.log(runs.parent, metrics=metrics)


def log_emitters(runs: Runs, emitters: pd.DataFrame) -> None:
    runs.log(
        runs.parent, metrics=_by_path(emitters.assign(of="emitter"), ["world", "of", "emitter"])
    )


def _by_path(table: pd.DataFrame, keys: list[str]) -> dict[str, float]:
    """Each row's answer, under names like `risk_ratio.preindustrial.by.season.Jun-Aug`."""
    measures = table.filter(regex="^risk_ratio|^attributable|^share_of_total$").columns
    return {
        ".".join([measure, *(row[key] for key in keys)]): row[measure]
        for row in table.to_dict("records")
        for measure in measures
        if pd.notna(row[measure])
    }


def log_confounding(runs: Runs, confounding: Confounding) -> None:
    values = confounding.bounds.set_index("world")[["robustness_value"]].dropna()
    runs.log(runs.parent, metrics=flatten(values.to_dict()))


def log_simulation(runs: Runs, simulation: Simulation) -> None:
    """A run per truth and learner. A step is a replicate, and the table has every column."""
    failures = simulation.failures.groupby(["truth", "learner"]).size()
    records = dict(list(simulation.records.groupby(["truth", "learner"], sort=False)))
    for truth, learner in dict.fromkeys([*records, *failures.index]):
        if learner == HEADLINE:
            continue
        fits = records.get((truth, learner), simulation.records[:0])
        run = runs.child(f"{learner} under {truth}", kind="simulation")
        runs.log(
            run,
            params={"truth": truth, "learner": learner},
            metrics={"failed_replicates": failures.get((truth, learner), 0)},
            steps=_steps(fits),
        )
        runs.table(run, fits, "replicates.json")
        runs.close(run)


def log_diagnostics(runs: Runs, diagnostics: Diagnostics) -> None:
    runs.log(runs.parent, metrics=flatten(diagnostics.shift.set_index("world").to_dict()))


def log_verdicts(runs: Runs, found: Verdicts) -> None:
    for world in found.verdicts["world"].unique():
        runs.tag(runs.parent, f"verdict.{world}", found.of(world))


def headline_of(answer: Answer) -> Headline:
    ratios = answer.totals.set_index("world").filter(regex="^risk_ratio")
    return dict(ratios.set_axis(["estimate", "lower", "upper"], axis=1).to_dict("index"))


LOGGERS: Loggers = {
    "observations": log_observations,
    "candidates": log_candidates,
    "training": log_training,
    "final_models": log_models,
    "attribution": log_attribution,
    "answer": log_answer,
    "subsets": log_subsets,
    "emitters": log_emitters,
    "confounding": log_confounding,
    "simulation": log_simulation,
    "diagnostics": log_diagnostics,
    "verdicts": log_verdicts,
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
