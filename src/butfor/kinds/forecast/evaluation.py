"""The one look at the test rows."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd

from butfor.answers.table import Answer, Answers
from butfor.frames import stacked_by
from butfor.kinds.forecast.baselines import rule_scores
from butfor.kinds.forecast.building import OWN_TABLE
from butfor.kinds.forecast.costs import alarm_score, errors_of, real_costs, value_of
from butfor.kinds.forecast.forecaster import Forecaster, scores_of
from butfor.kinds.forecast.holdout import first_and_last_days, resampling_blocks
from butfor.kinds.forecast.importance import permutation_importance
from butfor.kinds.forecast.outside import outside_of, outside_scores
from butfor.kinds.forecast.pool import followed
from butfor.kinds.forecast.rows import Rows
from butfor.kinds.forecast.verdict import checks_of, expected_events
from butfor.learning.conformal import achieved_coverage, has_enough, prediction_sets
from butfor.seeds import rng_for
from butfor.skill.baselines import COMBINED, RULES
from butfor.skill.scores import Resamples, hardest_first
from butfor.study.checks import worst
from butfor.study.settings import Settings

COMPARED = ["auc", "auc_pr", "accuracy"]
LEVELS = {0.75, 0.9, 0.95}

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Evidence:
    """Each table also has a `design`."""

    designs: Annotated[pd.DataFrame, "design learner scale blocks"]
    """The `scale` of the outputs, the resampled `blocks`, and the events `expected`."""
    scores: Annotated[pd.DataFrame, "design kind model metric estimate lower upper"]
    gains: Annotated[
        pd.DataFrame, "design metric learner_score baseline baseline_score estimate lower upper"
    ]
    """By `metric`, over each `baseline` on the `rows` that it has. The hardest comes first."""
    coverage: Annotated[pd.DataFrame, "design outcome rows achieved mean_size level has_enough"]
    errors: Annotated[
        pd.DataFrame, "design weighting cost_ratio threshold false_positives false_negatives"
    ]
    importance: Annotated[pd.DataFrame, "design predictor auc_lost spread"]
    predictions: Annotated[pd.DataFrame, "design row model score"]


def evaluate(
    rows: Rows,
    predictors: pd.DataFrame,
    hindcasts: pd.DataFrame,
    forecasters: list[Forecaster],
    settings: Settings,
) -> tuple[Evidence, pd.DataFrame, pd.DataFrame, Answers]:
    """With the forecasts' value by cost ratio, and the checks."""
    found, answers = {}, []
    for (design, cases, x), model in zip(rows.by_design(predictors), forecasters, strict=True):
        found[design], own = _evaluate(cases, x, hindcasts, model, settings)
        named: dict[str, Any] = {
            "world": "" if design == OWN_TABLE else design,
            "outcome": str(settings.study.condition),
            "verdict": worst(found[design]["checks"]["status"]),
        }
        answers += [replace(each, **named) for each in own]

    def stacked(name: str) -> pd.DataFrame:
        return stacked_by({design: tables[name] for design, tables in found.items()}, "design")

    evidence = Evidence(*(stacked(each.name) for each in fields(Evidence)))
    return evidence, stacked("value"), stacked("checks"), Answers(answers)


def _evaluate(
    cases: pd.DataFrame,
    x: pd.DataFrame,
    hindcasts: pd.DataFrame,
    model: Forecaster,
    settings: Settings,
) -> tuple[Tables, list[Answer]]:
    test = cases[cases["role"] == "test"]
    x = x.loc[test.index].join(outside_of(cases)[list(model.spreads)])
    learners = pd.DataFrame(scores_of(model.final, x), test.index)
    forecasts = learners.join(_as_issued(cases, hindcasts, model))
    own, events = forecasts[COMBINED], test["event"].to_numpy()

    def resampled(rows: pd.DataFrame) -> Resamples:
        blocks = resampling_blocks(rows)
        return Resamples(rows["event"].to_numpy(), blocks, settings.confidence, settings.seed)

    every_day, alarm = resampled(test), alarm_score(model)
    ours = every_day.scores(own.to_numpy(), alarm)
    scores, gains, losses = [], {}, []
    for name, values in forecasts.items():
        resamples, paired, has = every_day, ours, values.notna()
        if not has.all():
            resamples = resampled(test[has])
            paired = resamples.scores(own[has].to_numpy(), alarm)
        theirs = ours if name == COMBINED else resamples.scores(values[has].to_numpy(), alarm)
        kind = "learner" if name in (*learners, COMBINED) else "baseline"
        for metric, draws in theirs.items():
            limits = _score(resamples, metric, draws).interval._asdict()
            scores.append({"kind": kind, "model": name, "metric": metric, **limits})
        if kind == "baseline":
            losses.append(paired["log_loss"][0] / theirs["log_loss"][0])
            for metric in COMPARED:
                gain = resamples.answer(f"gain.{metric}", (paired - theirs)[metric].to_numpy())
                both = {"learner_score": paired[metric][0], "baseline_score": theirs[metric][0]}
                row = {"metric": metric, "baseline": name, "rows": has.sum(), **both}
                gains[replace(gain, basis=name)] = row | gain.interval._asdict()
    headline, *others = sorted(hardest_first(gains), key=lambda g: COMPARED.index(g.quantity[5:]))
    expected = expected_events(cases, own, model.scale)
    about = {"learner": COMBINED, "scale": model.scale, "expected": expected}
    long = forecasts.rename_axis(index="row", columns="model").unstack().reset_index(name="score")
    scorer = partial(model.scores, model.final)
    tables = {
        "designs": pd.DataFrame([about | {"blocks": resampling_blocks(test).max() + 1}]),
        "scores": pd.DataFrame(scores),
        "gains": pd.DataFrame(gains[each] for each in (headline, *others)),
        "coverage": _coverage(model),
        "errors": errors_of(model, test, own),
        "value": value_of(model, test, forecasts.drop(columns=learners.columns)),
        "importance": permutation_importance(scorer, x, events, rng_for(settings.seed, "shuffle")),
        "predictions": long,
        "checks": checks_of(headline, test, own, expected, 1 - max(losses), model.scale),
    }
    answers = [replace(headline, is_headline=True), *others]
    answers += [_score(every_day, metric, ours[metric]) for metric in COMPARED]
    return tables, answers + real_costs(model, cases, own, every_day)


def _score(resamples: Resamples, metric: str, values: pd.Series) -> Answer:
    within = (0, np.inf if metric == "log_loss" else 1)
    return resamples.answer(metric, values.to_numpy(), within=within)


def _as_issued(cases: pd.DataFrame, hindcasts: pd.DataFrame, model: Forecaster) -> pd.DataFrame:
    """The forecast and the baselines. It and the rules together both follow recent events."""
    found, outside = rule_scores(cases), outside_of(cases)
    rows = cases.loc[found.index]
    past = found.index[rows["role"] != "test"]
    hindcast = model.combined(hindcasts.loc[past], outside.loc[past])
    found.insert(0, COMBINED, np.r_[hindcast, model.test_scores])
    first, last = first_and_last_days(rows)
    days = first - rows["lead"].to_numpy(), last + model.options.delay
    for name in (COMBINED, RULES) if model.follows else ():
        outcomes = rows["event"].to_numpy(float)
        found[name] = followed(found[name].to_numpy(), outcomes, *days, model.spell)
    return found.assign(**{name: outside_scores(each, cases) for name, each in outside.items()})


def _coverage(model: Forecaster) -> pd.DataFrame:
    options, events, tables = model.options, model.calibration_events, []
    for level in sorted({*LEVELS, options.coverage}):
        asked: dict[str, Any] = {"events": events, "coverage": level, "by_class": options.by_class}
        sets = prediction_sets(model.test_scores, calibration=model.calibration_scores, **asked)
        achieved = achieved_coverage(sets, model.test_events)
        tables.append(achieved.assign(level=level, has_enough=has_enough(**asked)))
    return pd.concat(tables)
