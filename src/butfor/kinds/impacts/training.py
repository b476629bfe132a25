"""Tune and cross-fit every learner. Predictions have a column for each scenario."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.climate.worlds import OBSERVED
from butfor.kinds.impacts import estimators
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.population import Population
from butfor.learning.crossfit import Sample
from butfor.learning.final import FinalModel
from butfor.learning.learner import Hyperparameters
from butfor.learning.metrics import held_out_metrics
from butfor.learning.parallel import Compute
from butfor.learning.seeds import seed_for
from butfor.learning.tuning import Shortlist, cross_fit_candidates, draw_candidates, tune
from butfor.study.settings import Settings

Choices = dict[str, dict[str, Hyperparameters]]


@dataclass(frozen=True)
class Candidates:
    """Every model that tuning tried, as if each had been the only one."""

    candidates: pd.DataFrame
    """Hyperparameters, as JSON, and held-out metrics."""
    candidate_ratios: pd.DataFrame
    """The risk ratio that each would have reported, by scenario and estimator."""
    candidate_predictions: pd.DataFrame
    """In the observed world, and in each world's main scenario."""

    def hyperparameters(self) -> Shortlist:
        by_learner = self.candidates.groupby("learner", sort=False)["hyperparameters"]
        return {learner: list(map(json.loads, listed)) for learner, listed in by_learner}


@dataclass(frozen=True)
class Training:
    """Each learner after tuning."""

    metrics: pd.DataFrame
    choices: pd.DataFrame
    """The candidate that predicts each block."""
    predictions: pd.DataFrame

    def hyperparameters(self) -> Choices:
        return {
            learner: dict(zip(rows["block"], map(json.loads, rows["hyperparameters"]), strict=True))
            for learner, rows in self.choices.groupby("learner", sort=False)
        }


def train(comparison: Comparison, settings: Settings) -> tuple[Candidates, Training]:
    """Cross-fit every candidate, and predict each block with the one that the others favour."""
    sample, seed, compute = comparison.sample, settings.seed, Compute.of(settings)
    sizes = {"count": settings.candidates, "trees": settings.trees, "seed": seed}
    listed = {learner: draw_candidates(learner, **sizes) for learner in settings.learners}
    chosen = tune(sample, listed, seed=seed, compute=compute, label="Tuning")
    held_out = cross_fit_candidates(
        sample, listed, seed=seed, compute=compute, label="Cross-fitting"
    )
    return _as_tried(comparison, listed, held_out), _as_chosen(sample, listed, held_out, chosen)


def _as_tried(comparison: Comparison, listed: Shortlist, held_out: dict[str, Floats]) -> Candidates:
    """One candidate at a time: `estimate_each` would need a second copy of all predictions."""
    sample = comparison.sample
    described, ratios, predictions = [], [], {}
    for learner, candidates in listed.items():
        for number, candidate in enumerate(candidates):
            key = {"learner": learner, "candidate": number}
            table = prediction_table(held_out[learner][:, number], sample)
            metrics = held_out_metrics(sample, table[OBSERVED].to_numpy())
            described.append(key | {"hyperparameters": json.dumps(candidate)} | metrics)
            ratios.append(estimators.estimate(comparison, table, sample.events).assign(**key))
            predictions[learner, number] = table[[OBSERVED, *comparison.worlds]]
    columns = ["learner", "candidate", "scenario", "estimator", "risk_ratio"]
    return Candidates(
        pd.DataFrame(described),
        pd.concat(ratios, ignore_index=True)[columns],
        pd.concat(predictions, names=["learner", "candidate"]),
    )


def _as_chosen(
    sample: Sample,
    listed: Shortlist,
    held_out: dict[str, Floats],
    chosen: dict[str, dict[str, int]],
) -> Training:
    choices = pd.DataFrame(
        [
            (learner, block, number, json.dumps(listed[learner][number]))
            for learner, by_block in chosen.items()
            for block, number in by_block.items()
        ],
        columns=["learner", "block", "candidate", "hyperparameters"],
    )
    rows, tables = np.arange(len(sample.events)), {}
    for learner, by_block in chosen.items():
        numbers = [by_block[block] for block in sample.blocks]
        tables[learner] = prediction_table(held_out[learner][rows, numbers], sample)
    predictions = pd.concat(tables, names=["learner"])
    return Training(metrics_by_learner(sample, predictions), choices, predictions)


def metrics_by_learner(sample: Sample, predictions: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {"learner": learner} | held_out_metrics(sample, observed.to_numpy())
        for learner, observed in predictions[OBSERVED].groupby("learner", sort=False)
    )


def fit_final_models(
    sample: Sample, tried: Candidates, settings: Settings, rate: float = 1.0
) -> tuple[list[FinalModel], pd.DataFrame]:
    """Each learner's best candidate fitted on all rows, and its predictions for those rows.

    They have the study's own predictors alone, so that they can predict a row from its columns.
    `rate` is an outcome's average for one unit of exposure.
    """
    sample = sample.without(set(sample.predictors[OBSERVED]) - set(settings.study.predictors))
    sample, listed = sample.in_scenarios(list(settings.study.worlds)), tried.hyperparameters()
    losses = tried.candidates.set_index("candidate").groupby("learner", sort=False)["log_loss"]
    best = {learner: listed[learner][number] for learner, number in losses.idxmin().items()}
    fits = Compute.of(settings).map(
        _fit_on_all, (sample, best, settings, rate), list(best), label="Final models"
    )
    tables = {learner: prediction_table(scores, sample) for learner, (_, scores) in fits.items()}
    return [model for model, _ in fits.values()], pd.concat(tables, names=["learner"])


def _fit_on_all(
    shared: tuple[Sample, dict[str, Hyperparameters], Settings, float], learner: str
) -> tuple[FinalModel, Floats]:
    sample, best, settings, rate = shared
    everything = np.ones(len(sample.events), dtype=bool)
    split = sample.split(training=everything, scored=everything)
    fitted = split.fit(learner, sample.events, best[learner], seed=seed_for(settings.seed, learner))
    study = settings.study.model_dump(mode="json")
    offset = Population.of(sample.events, settings.study.population_rate).offset
    if settings.study.outcome:
        offset = float(np.log(rate))
    model = FinalModel(study, learner, best[learner], split.encoder, fitted, offset)
    return model, split.score(learner, fitted)


def prediction_table(probabilities: Floats, sample: Sample) -> pd.DataFrame:
    return pd.DataFrame(probabilities, columns=list(sample.predictors)).rename_axis("row")
