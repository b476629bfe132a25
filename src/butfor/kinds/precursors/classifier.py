"""The forest that tells the real heat wave's rows from the faux ones' (sections 8 and 10).

Its errors are within one event. They are no evidence of forecasting skill: see placebo.py.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from butfor.arrays import Flags, Floats
from butfor.errors import ButforError
from butfor.kinds.precursors.crossover import is_real, predictors_of
from butfor.kinds.precursors.design import Design
from butfor.kinds.precursors.forest import Forest, grow
from butfor.kinds.precursors.ideal_types import IdealTypes
from butfor.kinds.precursors.panel import FEWEST_PLACES, Panel
from butfor.kinds.precursors.sets import coverage_of, sets_within
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.kinds.precursors.smoothing import lowess
from butfor.learning.seeds import rng_for, seed_for
from butfor.learning.weights import error_table, population_weights
from butfor.messages import listed, shown

CURVE_POINTS = 50


@dataclass(frozen=True)
class Classifier:
    errors: pd.DataFrame
    """Out of bag, for each `fit`: as `stacked`, and `weighted` to the population's rate."""
    rows: pd.DataFrame
    """By condition: the `places`, the rows `used`, and those `complete` in every predictor."""
    importance: pd.DataFrame
    dependence: pd.DataFrame
    """The `probability` along each predictor with the others at their means, and `smoothed`."""
    sets: pd.DataFrame
    coverage: pd.DataFrame


def classify(panel: Panel, ideal_types: IdealTypes, settings: HeatwaveSettings) -> Classifier:
    study = settings.study
    rows = stacked_rows(panel, study.design, ideal_types.selected)
    real = is_real(rows)
    forest = grow_classifier(rows, settings)
    weights = population_weights(real, population_rate=study.heat_wave_share)
    weighted = grow_classifier(rows, settings, weights=weights)
    errors = [
        errors_of(real, forest.out_of_bag(), fit="stacked"),
        errors_of(real, weighted.out_of_bag(), fit="weighted"),
    ]
    sets = sets_within(rows, settings)
    return Classifier(
        errors=pd.DataFrame(errors),
        rows=count_rows(panel, study.design, rows),
        importance=importance_of(forest, list(rows), settings),
        dependence=partial_dependence(forest, rows),
        sets=sets,
        coverage=coverage_of(sets),
    )


def stacked_rows(panel: Panel, design: Design, selected: list[str]) -> pd.DataFrame:
    """Only a gap in a selected predictor excludes a row. Left in, gaps would betray the date."""
    rows = predictors_of(panel, design, design.stacked)[selected].dropna()
    for condition, places in places_in(rows, design).items():
        if places < FEWEST_PLACES:
            raise ButforError(
                f"The heat wave {shown(condition)} needs {listed(selected)} on "
                f"{design.periods[condition].predictor_day.date()}. {places} of {panel.places} "
                f"places have them, and it takes {FEWEST_PLACES}."
            )
    return rows


def places_in(rows: pd.DataFrame, design: Design) -> pd.Series:
    return rows.groupby("condition").size().reindex(design.stacked, fill_value=0)


def count_rows(panel: Panel, design: Design, used: pd.DataFrame) -> pd.DataFrame:
    complete = predictors_of(panel, design, design.stacked).dropna()
    counts = {"used": places_in(used, design), "complete": places_in(complete, design)}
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
        "false_positive_rate": alarms / (~real).sum(),
        "false_negative_rate": misses / real.sum(),
        "cost_ratio": misses / alarms if alarms else (np.inf if misses else np.nan),
    }


def importance_of(forest: Forest, names: list[str], settings: HeatwaveSettings) -> pd.DataFrame:
    increase = forest.importance(rng_for(settings.seed, "shuffle", "classifier"))
    return pd.DataFrame({"predictor": names, "increase": increase})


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
