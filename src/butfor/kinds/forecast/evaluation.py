"""The one look at the test rows."""

from dataclasses import dataclass, fields
from functools import partial

import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.kinds.forecast.baselines import baseline_scores
from butfor.kinds.forecast.forecaster import Forecaster, scores_of
from butfor.kinds.forecast.holdout import resampling_blocks
from butfor.kinds.forecast.importance import permutation_importance
from butfor.kinds.forecast.rows import Rows
from butfor.kinds.forecast.scores import METRICS, gains, resampled_scores, with_interval
from butfor.learning.conformal import achieved_coverage, has_enough
from butfor.learning.seeds import rng_for
from butfor.learning.weights import error_table, population_weights
from butfor.study.settings import Settings

LEVELS = {0.75, 0.9, 0.95}
COST_RATIOS = {0.2, 1.0, 5.0, 20.0, 100.0}


@dataclass(frozen=True)
class Evidence:
    """Each table also has a `design`."""

    designs: pd.DataFrame
    """The chosen `learner`, the `scale` of its outputs, and the number of resampled `blocks`."""
    scores: pd.DataFrame
    """By `kind` (learner or baseline), `model` and `metric`: `estimate`, `lower` and `upper`."""
    gains: pd.DataFrame
    coverage: pd.DataFrame
    errors: pd.DataFrame
    importance: pd.DataFrame
    predictions: pd.DataFrame
    """Each `model`'s `score` for each test `row` of the cases."""


def evaluate(
    rows: Rows, predictors: pd.DataFrame, forecasters: list[Forecaster], settings: Settings
) -> Evidence:
    found = {
        design: _evaluate(rows.cases.iloc[part], predictors.iloc[part], forecaster, settings)
        for (design, part), forecaster in zip(rows.by_design(), forecasters, strict=True)
    }
    tables = (
        pd.concat({design: getattr(each, field.name) for design, each in found.items()})
        for field in fields(Evidence)
    )
    return Evidence(*(t.droplevel(1).rename_axis("design").reset_index() for t in tables))


def _evaluate(
    cases: pd.DataFrame, predictors: pd.DataFrame, forecaster: Forecaster, settings: Settings
) -> Evidence:
    is_test = (cases["role"] == "test").to_numpy()
    test, x = cases[is_test], predictors[is_test]
    events, blocks, chosen = test["event"].to_numpy(), resampling_blocks(test), forecaster.learner
    learners = {name: scores_of(forecaster.final, name, x) for name in forecaster.hyperparameters}
    baselines = baseline_scores(cases)
    everyone = learners | baselines
    rng = rng_for(settings.seed, "resample")
    resampled = resampled_scores(events, everyone, blocks, rng, alarm=forecaster.alarm_score)
    summary = {"learner": chosen, "scale": forecaster.scale, "blocks": blocks.max() + 1}
    return Evidence(
        designs=pd.DataFrame([summary]),
        scores=pd.DataFrame(
            {"kind": "learner" if name in learners else "baseline", "model": name, "metric": metric}
            | with_interval(resampled[name][metric], settings.confidence)
            for name in everyone
            for metric in METRICS
        ),
        gains=gains(resampled[chosen], {n: resampled[n] for n in baselines}, settings.confidence),
        coverage=_coverage(forecaster, scores_of(forecaster.conformal, chosen, x), events),
        errors=_errors(forecaster, learners[chosen], events),
        importance=permutation_importance(
            partial(scores_of, forecaster.final, chosen),
            x,
            events,
            rng_for(settings.seed, "shuffle"),
        ),
        predictions=pd.concat(
            pd.DataFrame({"row": test.index, "model": name, "score": scores})
            for name, scores in everyone.items()
        ),
    )


def _coverage(forecaster: Forecaster, scores: Floats, events: Flags) -> pd.DataFrame:
    options = forecaster.options
    enough = partial(has_enough, forecaster.calibration_events, by_class=options.by_class)
    return pd.concat(
        achieved_coverage(forecaster.sets(scores, level), events).assign(
            level=level, has_enough=enough(coverage=level)
        )
        for level in sorted({*LEVELS, options.coverage})
    )


def _errors(forecaster: Forecaster, scores: Floats, events: Flags) -> pd.DataFrame:
    """As sampled and, given its rate, in the population: the scores rescaled, the rows weighted."""
    options = forecaster.options
    cases: dict[str, tuple[Floats, Floats | None]] = {"none": (scores, None)}
    if rate := options.population_rate:
        weights = population_weights(events, population_rate=rate)
        cases["population"] = (forecaster.rescaled(scores), weights)
    ratios = sorted({*COST_RATIOS, forecaster.cost_ratio})
    return pd.concat(
        error_table(events, values, cost_ratios=ratios, weights=weights).assign(weighting=name)
        for name, (values, weights) in cases.items()
    )
