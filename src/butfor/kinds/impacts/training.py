"""Tune and cross-fit every learner. Predictions have a column for each scenario."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats, Outcomes
from butfor.climate.twins import OBSERVED
from butfor.climate.worlds import Worlds
from butfor.kinds.impacts.comparison import Comparison, sample_of
from butfor.kinds.impacts.population import Population
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Choices, Fold, cross_fit, score
from butfor.learning.final import FinalModel
from butfor.learning.learner import Hyperparameters
from butfor.learning.metrics import held_out_metrics
from butfor.learning.parallel import Compute
from butfor.learning.sample import Sample
from butfor.learning.tuning import Chosen, Shortlist, draw_candidates, tune
from butfor.study.settings import Settings

# From a candidate's predictions, what it would have reported by each estimator.
Ratios = Callable[[pd.DataFrame], pd.DataFrame]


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


class _Tried(NamedTuple):
    metrics: dict[str, float]
    ratios: pd.DataFrame
    predictions: pd.DataFrame
    """In the main scenarios."""
    chosen: Floats
    """In every scenario, for the rows of the blocks that chose this candidate."""


def train(
    comparison: Comparison, ratios: Ratios, settings: Settings
) -> tuple[Candidates, Training]:
    """Cross-fit every candidate, and predict each block with the one that the others favour."""
    sample, seed, compute = comparison.sample, settings.seed, Compute.of(settings)
    sizes = {"count": settings.candidates, "trees": settings.trees, "seed": seed}
    listed = {learner: draw_candidates(learner, **sizes) for learner in settings.learners}
    chosen = tune(sample, listed, seed=seed, compute=compute, label="Tuning")
    tasks = [(learner, number) for learner in listed for number in range(len(listed[learner]))]
    tried = compute.map(_try, (comparison, ratios, listed, chosen), tasks, label="Cross-fitting")
    return _as_tried(listed, tried), _as_chosen(sample, listed, tried, chosen)


def _try(shared: tuple[Comparison, Ratios, Shortlist, Chosen], task: tuple[str, int]) -> _Tried:
    (comparison, ratios, listed, chosen), (learner, number) = shared, task
    sample = comparison.sample
    choices = {learner: dict.fromkeys(sample.block_names, listed[learner][number])}
    table = held_out(sample, sample.events, choices, seed=comparison.seed)[learner]
    return _Tried(
        held_out_metrics(sample, table[OBSERVED].to_numpy()),
        ratios(table),
        table[[OBSERVED, *comparison.worlds]].copy(),
        table[_choosing(sample, chosen[learner], number)].to_numpy(),
    )


def _choosing(sample: Sample, by_block: dict[str, int], number: int) -> Flags:
    rows: Flags = sample.blocks.isin([block for block in by_block if by_block[block] == number])
    return rows


def _as_tried(listed: Shortlist, tried: dict[tuple[str, int], _Tried]) -> Candidates:
    described, ratios = [], []
    for (learner, number), each in tried.items():
        key = {"learner": learner, "candidate": number}
        shape = json.dumps(listed[learner][number])
        described.append(key | {"hyperparameters": shape} | each.metrics)
        ratios.append(each.ratios.assign(**key))
    columns = ["learner", "candidate", "scenario", "estimator", "risk_ratio"]
    return Candidates(
        pd.DataFrame(described),
        pd.concat(ratios, ignore_index=True)[columns],
        pd.concat({key: each.predictions for key, each in tried.items()}, names=columns[:2]),
    )


def _as_chosen(
    sample: Sample, listed: Shortlist, tried: dict[tuple[str, int], _Tried], chosen: Chosen
) -> Training:
    choices = pd.DataFrame(
        [
            (learner, block, number, json.dumps(listed[learner][number]))
            for learner, by_block in chosen.items()
            for block, number in by_block.items()
        ],
        columns=["learner", "block", "candidate", "hyperparameters"],
    )
    rows = range(len(sample.events))
    scores = np.empty((len(chosen), len(rows), len(sample.predictors)), np.float32)
    by_learner = dict(zip(chosen, scores, strict=True))
    for (learner, number), each in tried.items():
        by_learner[learner][_choosing(sample, chosen[learner], number)] = each.chosen
    index = pd.MultiIndex.from_product([list(chosen), rows], names=["learner", "row"])
    predictions = prediction_table(scores.reshape(len(index), -1), sample).set_axis(index)
    return Training(metrics_by_learner(sample, predictions), choices, predictions)


def held_out(
    sample: Sample, events: Outcomes, choices: Choices, *, seed: int
) -> dict[str, pd.DataFrame]:
    """By learner, its cross-fitted predictions."""
    scores = cross_fit(sample, events, choices, seed=seed)
    return {learner: prediction_table(own, sample) for learner, own in scores.items()}


def metrics_by_learner(sample: Sample, predictions: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {"learner": learner} | held_out_metrics(sample, observed.to_numpy())
        for learner, observed in predictions[OBSERVED].groupby("learner", sort=False)
    )


def fit_final_models(
    worlds: Worlds, folds: Folds, tried: Candidates, settings: Settings
) -> tuple[list[FinalModel], pd.DataFrame]:
    """Each learner's best candidate fitted on all rows, and its predictions for those rows.

    They have the study's own predictors alone, so that they can predict a row from its columns.
    """
    sample, cases = sample_of(worlds, folds), folds.cases
    rate = cases["event"].sum() / cases["exposure"].sum() if settings.study.outcome else 1.0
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
    fit = Fold(sample, sample.events, seed=settings.seed).fit(learner, best[learner])
    study = settings.study.model_dump(mode="json")
    offset = Population.of(sample.events, settings.study.population_rate).offset + fit.offset
    if settings.study.outcome:
        offset = float(np.log(rate))
    model = FinalModel(study, learner, best[learner], sample.design.encoder, fit.fitted, offset)
    return model, score(sample, [fit], np.ones(len(sample.events), bool))[0]


def prediction_table(probabilities: Floats, sample: Sample) -> pd.DataFrame:
    return pd.DataFrame(probabilities, columns=list(sample.predictors), copy=False).rename_axis(
        "row"
    )
