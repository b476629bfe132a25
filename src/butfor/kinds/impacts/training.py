"""Tune and cross-fit every learner. Predictions have a column for each scenario."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.climate.twins import OBSERVED
from butfor.climate.worlds import Worlds
from butfor.frames import Frames
from butfor.kinds.impacts.columns import SKILL
from butfor.kinds.impacts.comparison import Comparison, sample_of
from butfor.kinds.impacts.population import Population
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Choices, as_table, cross_fit_each, score, trained_without
from butfor.learning.final import FinalModel
from butfor.learning.learner import Hyperparameters
from butfor.learning.metrics import held_out_metrics
from butfor.learning.parallel import Compute
from butfor.learning.sample import Sample
from butfor.learning.tuning import Shortlist, draw_candidates, tune
from butfor.study.settings import Settings

# From predictions by learner, what each would have reported by each estimator.
Ratios = Callable[[dict[str, pd.DataFrame]], pd.DataFrame]
KEYS = ["learner", "candidate"]


@dataclass(frozen=True)
class Candidates:
    """Every model that tuning tried, as if each had been the only one."""

    candidates: Annotated[pd.DataFrame, SKILL, "candidate hyperparameters"]
    """Hyperparameters, as JSON, and held-out metrics."""
    candidate_ratios: Annotated[pd.DataFrame, "learner candidate scenario estimator risk_ratio"]
    """The risk ratio that each would have reported, by scenario and estimator."""
    candidate_predictions: Annotated[pd.DataFrame, "learner candidate row observed"]
    """In the observed world, and in each world's main scenario."""

    def hyperparameters(self) -> Shortlist:
        listed = self.candidates.groupby("learner", sort=False)["hyperparameters"]
        return {learner: list(map(json.loads, own)) for learner, own in listed}


@dataclass(frozen=True)
class Training:
    """Each learner after tuning."""

    metrics: Annotated[pd.DataFrame, SKILL]
    choices: Annotated[pd.DataFrame, "learner block candidate hyperparameters"]
    """The candidate that predicts each block."""
    predictions: Annotated[pd.DataFrame, "learner row observed"]

    def hyperparameters(self) -> Choices:
        return {
            learner: dict(zip(rows["block"], map(json.loads, rows["hyperparameters"]), strict=True))
            for learner, rows in self.choices.groupby("learner", sort=False)
        }


def train(
    comparison: Comparison, ratios: Ratios, settings: Settings
) -> tuple[Candidates, Training]:
    """Cross-fit every candidate, and predict each block with the one that the others favour."""
    sample, seed = comparison.sample, settings.seed
    is_long = settings.candidates > 1 or settings.scheduler
    compute = Compute.of(settings) if is_long else Compute.here(settings)
    sizes = {"count": settings.candidates, "trees": settings.trees, "seed": seed}
    listed = {learner: draw_candidates(learner, **sizes) for learner in settings.learners}
    chosen = tune(sample, listed, seed=seed, compute=compute, label="Tuning")
    # The learners' first candidates together, then their second ones, and so on.
    rounds = [
        {name: dict.fromkeys(sample.block_names, own[n]) for name, own in listed.items() if own[n:]}
        for n in range(max(map(len, listed.values())))
    ]
    keys = [(learner, number) for learner in listed for number in range(len(listed[learner]))]
    tuned = _Stack(sample, [(name,) for name in listed], list(sample.predictors))
    every, rows, claimed = _Stack(sample, keys, [OBSERVED, *comparison.worlds]), {}, []
    for n, tables in cross_fit_each(sample, rounds, seed=seed, compute=compute, label="Fitting"):
        claimed.append(ratios(tables).assign(candidate=n))
        for learner in rounds[n]:
            table = tables.pop(learner)
            metrics = held_out_metrics(sample, table[OBSERVED].to_numpy())
            rows[learner, n] = {"hyperparameters": json.dumps(listed[learner][n])} | metrics
            every.fill((learner, n), table)
            own = [block for block, best in chosen[learner].items() if best == n]
            tuned.fill((learner,), table, sample.blocks.isin(own))
    candidates = pd.DataFrame(dict(zip(KEYS, key, strict=True)) | rows[key] for key in keys)
    choices = pd.DataFrame(
        [(learner, *choice) for learner in chosen for choice in chosen[learner].items()],
        columns=["learner", "block", "candidate"],
    ).merge(candidates[[*KEYS, "hyperparameters"]])
    predictions = tuned.table()
    return (
        Candidates(candidates, candidates[KEYS].merge(pd.concat(claimed)), every.table()),
        Training(metrics_by_learner(sample, by_learner(predictions)), choices, predictions),
    )


class _Stack:
    """Several models' predictions, one after another. Filled in place, they are held only once."""

    def __init__(self, sample: Sample, models: list[Any], scenarios: list[str]) -> None:
        self._models, self._scenarios = models, scenarios
        self._scores = np.empty((len(scenarios), len(models), len(sample.events)), np.float32)

    def fill(self, model: Any, table: pd.DataFrame, rows: Flags | slice = slice(None)) -> None:
        for own, name in zip(self._scores, self._scenarios, strict=True):
            own[self._models.index(model), rows] = table[name].to_numpy()[rows]

    def table(self) -> pd.DataFrame:
        width, count, rows = self._scores.shape
        models = pd.MultiIndex.from_tuples(self._models, names=KEYS[: len(self._models[0])])
        codes = [*(own.repeat(rows) for own in models.codes), np.tile(np.arange(rows), count)]
        index = pd.MultiIndex([*models.levels, range(rows)], codes, names=[*models.names, "row"])
        return pd.DataFrame(self._scores.reshape(width, -1).T, index, self._scenarios, copy=False)


def by_learner(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each learner's rows, without copying them."""
    rows = len(predictions.index.levels[-1])
    each = (predictions.iloc[first : first + rows] for first in range(0, len(predictions), rows))
    return {own.index[0][0]: own.set_axis(pd.RangeIndex(rows, name="row")) for own in each}


def metrics_by_learner(sample: Sample, predictions: Frames) -> pd.DataFrame:
    return pd.DataFrame(
        {"learner": learner} | held_out_metrics(sample, own[OBSERVED].to_numpy())
        for learner, own in predictions.items()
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
    fits = Compute.here(settings).map(
        _fit_on_all, (sample, best, settings, rate), list(best), label="Final models"
    )
    tables = {learner: as_table(scores, sample) for learner, (_, scores) in fits.items()}
    return [model for model, _ in fits.values()], pd.concat(tables, names=["learner"])


def _fit_on_all(
    shared: tuple[Sample, dict[str, Hyperparameters], Settings, float], learner: str
) -> tuple[FinalModel, Floats]:
    sample, best, settings, rate = shared
    fit = trained_without(sample, sample.events, seed=settings.seed)(learner, best[learner])
    study = settings.study.model_dump(mode="json")
    offset = Population.of(sample.events, settings.study.population_rate).offset + fit.offset
    if settings.study.outcome:
        offset = float(np.log(rate))
    model = FinalModel(study, learner, best[learner], sample.design.encoder, fit.fitted, offset)
    return model, score(sample, [fit], np.ones(len(sample.events), bool))[0]
