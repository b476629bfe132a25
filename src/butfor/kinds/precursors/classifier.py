"""The forest that tells the real heat wave's rows from the faux ones' (sections 8 to 10).

Its errors are within one event. They are no evidence of forecasting skill: see placebo.py.
"""

from dataclasses import dataclass, fields
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.kinds.precursors.crossover import is_real, predictors_of, refuse_few
from butfor.kinds.precursors.design import Design
from butfor.kinds.precursors.forest import Forest, grow
from butfor.kinds.precursors.ideal_types import IdealTypes
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.sets import coverage_of, prediction_sets_of
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.learning.weights import error_table, population_weights
from butfor.messages import about, listed
from butfor.seeds import rng_for, seed_for

CURVE_POINTS = 50


@dataclass(frozen=True)
class Replicated:
    """What is told of any event's classifier. Empty where the study names no second heat wave."""

    rows: Annotated[pd.DataFrame, "condition places used complete"]
    """By condition: the `places`, the rows `used`, and those `complete` in every predictor."""
    errors: Annotated[pd.DataFrame, "fit rows error_rate false_positives false_negatives"]
    """By `fit`. Out of bag, but for a forest that was `transferred` from the first event."""
    importance: Annotated[pd.DataFrame, "predictor increase"]
    dependence: Annotated[pd.DataFrame, "predictor value probability smoothed"]
    """The `probability` along each predictor with the others at their means, and `smoothed`."""
    coverage: Annotated[pd.DataFrame, "coverage outcome rows achieved mean_size"]


@dataclass(frozen=True)
class Classifier(Replicated):
    sets: Annotated[
        pd.DataFrame, "condition place probability split coverage holds_faux holds_real"
    ]


def classify(panel: Panel, ideal_types: IdealTypes, settings: HeatwaveSettings) -> Classifier:
    """As `stacked`, and `weighted` to the population's rate."""
    study = settings.study
    rows = stacked_rows(panel, study.design, ideal_types.selected)
    weights = population_weights(is_real(rows), population_rate=study.heat_wave_share)
    weighted = {"weighted": grow_classifier(rows, settings, weights=weights).out_of_bag()}
    sets = prediction_sets_of(rows, settings)
    told = _told(rows, settings, "stacked", weighted)
    return Classifier(count_rows(panel, study.design, rows), *told, coverage_of(sets), sets)


def replicate(
    panel: Panel, second: Panel, ideal_types: IdealTypes, settings: HeatwaveSettings
) -> Replicated:
    """With the predictors frozen. The paper's forest is `refitted`; a forecaster has the old."""
    if not (design := settings.study.second_design):
        return Replicated(*(pd.DataFrame() for _ in fields(Replicated)))
    first = stacked_rows(panel, settings.study.design, ideal_types.selected)
    with about("The replication"):
        rows = stacked_rows(second, design, ideal_types.selected)
    transferred = {"transferred": grow_classifier(first, settings).predict(rows)}
    own = coverage_of(prediction_sets_of(rows, settings)).assign(fit="refitted")
    old = coverage_of(prediction_sets_of(first, settings, new=rows)).assign(fit="transferred")
    coverage = pd.concat([own, old], ignore_index=True)
    told = _told(rows, settings, "refitted", transferred)
    return Replicated(count_rows(second, design, rows), *told, coverage)


def _told(
    rows: pd.DataFrame, settings: HeatwaveSettings, fit: str, others: dict[str, Floats]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The errors, importance and dependence of the forest `fit`, and the errors of `others`."""
    forest = grow_classifier(rows, settings)
    fits = {fit: forest.out_of_bag()} | others
    increase = forest.importance(rng_for(settings.seed, "shuffle", "classifier"))
    return (
        pd.DataFrame(errors_of(is_real(rows), each, fit=name) for name, each in fits.items()),
        pd.DataFrame({"predictor": list(rows), "increase": increase}),
        partial_dependence(forest, rows),
    )


def stacked_rows(panel: Panel, design: Design, selected: list[str]) -> pd.DataFrame:
    """Only a gap in a selected predictor excludes a row. Left in, gaps would betray the date."""
    rows = predictors_of(panel, design, design.stacked)[selected].dropna()
    for condition, places in places_in(rows, design).items():
        day = design.periods[condition].predictor_day.date()
        refuse_few(places, condition, f"{listed(selected)} on {day}")
    return rows


def places_in(rows: pd.DataFrame, design: Design) -> pd.Series:
    """By condition, those with no gap."""
    return rows.dropna().groupby("condition").size().reindex(design.stacked, fill_value=0)


def count_rows(panel: Panel, design: Design, used: pd.DataFrame) -> pd.DataFrame:
    every = predictors_of(panel, design, design.stacked)
    counts = {"used": places_in(used, design), "complete": places_in(every, design)}
    return pd.DataFrame({"places": panel.places} | counts).reset_index()


def grow_classifier(
    rows: pd.DataFrame, settings: HeatwaveSettings, *, weights: Floats | None = None
) -> Forest:
    seed = seed_for(settings.seed, "classifier")
    return grow(rows, is_real(rows), trees=settings.trees, seed=seed, weights=weights)


def errors_of(real: Flags, probabilities: Floats, *, fit: str) -> dict[str, object]:
    """By majority vote. The paper's cost ratio is false negatives per false positive."""
    row = error_table(real, probabilities, cost_ratios=[1]).iloc[0]
    alarms, misses = row["false_positives"], row["false_negatives"]
    return {
        "fit": fit,
        "rows": len(real),
        "error_rate": row["error_rate"],
        "false_positives": int(alarms),
        "false_negatives": int(misses),
        "false_positive_rate": row["false_alarm_rate"],
        "false_negative_rate": row["miss_rate"],
        "cost_ratio": misses / alarms if alarms else (np.inf if misses else np.nan),
    }


def partial_dependence(forest: Forest, rows: pd.DataFrame) -> pd.DataFrame:
    """As in the paper, the other predictors stay at their means; they are not averaged over."""
    curves = []
    for name in rows:
        values = np.linspace(rows[name].min(), rows[name].max(), CURVE_POINTS)
        probability = forest.predict(pd.DataFrame(rows.mean().to_dict() | {name: values}))
        # The values are evenly spaced, and their positions serve even if they are all the same.
        smoothed = lowess(np.arange(CURVE_POINTS, dtype=float), probability, share=0.4)
        curve = {"value": values, "probability": probability, "smoothed": smoothed.clip(0, 1)}
        curves.append(pd.DataFrame({"predictor": name} | curve))
    return pd.concat(curves, ignore_index=True)


def lowess(x: Floats, y: Floats, *, share: float) -> Floats:
    """Cleveland's: a line through the nearest `share` of the points, weighted by (1 - d^3)^3."""
    distances = np.abs(x - x[:, None])
    reach = np.sort(distances, axis=1)[:, int(share * len(x)) - 1]
    weights = (1 - np.minimum(distances / reach[:, None], 1) ** 3) ** 3
    lines = [np.polyfit(x - at, y, 1, w=np.sqrt(w)) for at, w in zip(x, weights, strict=True)]
    return np.array(lines)[:, 1]
