"""A second heat wave with the predictors frozen (section 9)."""

from dataclasses import dataclass, fields

import pandas as pd

from butfor.kinds.precursors.classifier import (
    count_rows,
    errors_of,
    grow_classifier,
    importance_of,
    partial_dependence,
    stacked_rows,
)
from butfor.kinds.precursors.crossover import is_real
from butfor.kinds.precursors.ideal_types import IdealTypes
from butfor.kinds.precursors.panel import Panel
from butfor.kinds.precursors.sets import coverage_of, sets_for, sets_within
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.messages import about


@dataclass(frozen=True)
class Replicated:
    """The paper grows a new forest: `refitted`. A forecaster has only the old: `transferred`.

    The tables are empty where the study names no second heat wave.
    """

    errors: pd.DataFrame
    rows: pd.DataFrame
    importance: pd.DataFrame
    dependence: pd.DataFrame
    coverage: pd.DataFrame


def replicate(
    panel: Panel, second: Panel, ideal_types: IdealTypes, settings: HeatwaveSettings
) -> Replicated:
    if not (design := settings.study.second_design):
        return Replicated(*(pd.DataFrame() for _ in fields(Replicated)))
    first = stacked_rows(panel, settings.study.design, ideal_types.selected)
    with about("The replication"):
        rows = stacked_rows(second, design, ideal_types.selected)
    forest, real = grow_classifier(rows, settings), is_real(rows)
    errors = [
        errors_of(real, forest.out_of_bag(), fit="refitted"),
        errors_of(real, grow_classifier(first, settings).predict(rows), fit="transferred"),
    ]
    coverage = [
        coverage_of(sets_within(rows, settings)).assign(fit="refitted"),
        coverage_of(sets_for(rows, first, settings)).assign(fit="transferred"),
    ]
    return Replicated(
        errors=pd.DataFrame(errors),
        rows=count_rows(second, design, rows),
        importance=importance_of(forest, list(rows), settings),
        dependence=partial_dependence(forest, rows),
        coverage=pd.concat(coverage, ignore_index=True),
    )
