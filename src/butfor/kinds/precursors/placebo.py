"""The same design on dates without a heat wave.

All the real rows share one day's weather and all the faux rows another's, so a forest can score
well by recognising the date. If ordinary dates score as well, the low error says nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

import numpy as np
import pandas as pd

from butfor.kinds.precursors.classifier import grow_classifier, places_in
from butfor.kinds.precursors.crossover import is_real, predictors_of
from butfor.kinds.precursors.design import REAL, placebo_dates
from butfor.kinds.precursors.ideal_types import IdealTypes
from butfor.kinds.precursors.panel import FEWEST_PLACES, Panel
from butfor.kinds.precursors.rule import HeatWaves
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.learning.parallel import Compute

SELECTED, ALL = "selected", "all"

Rows = dict[tuple[pd.Timestamp, str], pd.DataFrame]


@dataclass(frozen=True)
class Placebo:
    ranks: Annotated[pd.DataFrame, "predictors error_rate dates median_error_rate rank p_value"]
    """For each set of `predictors`: the real `error_rate`, and where it lies among the `dates`."""
    errors: Annotated[pd.DataFrame, "ends predictors error_rate"]

    @property
    def p_value(self) -> float:
        """The larger one, since predictors selected on the real dates favour those dates."""
        return float(self.ranks["p_value"].max())


def run_placebo(
    panel: Panel, waves: HeatWaves, ideal_types: IdealTypes, settings: HeatwaveSettings
) -> Placebo:
    """With the selected predictors and, where the data selected them, with all of them too."""
    study, selected = settings.study, ideal_types.selected
    real, every = pd.Timestamp(study.design.ends), panel.having("predictor")
    rows: Rows = {}
    for ends, values in islice(_dates(panel, waves, selected, settings), 1 + settings.placebos):
        rows[ends, SELECTED] = values[selected].dropna()
        if not study.named and every != selected:
            rows[ends, ALL] = values[every].dropna(how="all")
    rates = Compute.of(settings).map(_error_rate, (rows, settings), list(rows), label="Placebos")
    table = pd.Series(rates).rename_axis(["ends", "predictors"]).reset_index(name="error_rate")
    errors = table[table["ends"] != real].reset_index(drop=True)
    ranks = [
        {"predictors": used}
        | rank_among(errors.loc[errors["predictors"] == used], rates[day, used])
        for day, used in rates
        if day == real
    ]
    return Placebo(pd.DataFrame(ranks), errors)


def rank_among(placebos: pd.DataFrame, error_rate: float) -> dict[str, float]:
    """p = (1 + placebos that do at least as well) / (1 + placebos). A tie counts against."""
    rates = placebos["error_rate"]
    rank = 1 + int((rates <= error_rate).sum())
    return {
        "error_rate": error_rate,
        "dates": len(rates),
        "median_error_rate": rates.median(),
        "rank": rank,
        "p_value": rank / (1 + len(rates)) if len(rates) else np.nan,
    }


def _dates(
    panel: Panel, waves: HeatWaves, selected: list[str], settings: HeatwaveSettings
) -> Iterator[tuple[pd.Timestamp, pd.DataFrame]]:
    """With their predictors: the real one, then those with no heat wave and half as many rows."""
    study, season = settings.study, settings.study.hot_season
    values = predictors_of(panel, study.design, study.design.stacked)
    yield pd.Timestamp(study.design.ends), values
    named = [day for design in study.designs for day in design.periods[REAL].post_test]
    fewest = (places_in(values[selected], study.design) / 2).clip(lower=FEWEST_PLACES)
    for day in placebo_dates(study.design, season, season.years_among(panel.wide.index)):
        design = study.design.ending(day)
        tests = [design.periods[name].post_test for name in design.stacked]
        # Days without temperatures could hide a heat wave.
        is_seen = all(panel.temperatures.reindex(days).count().any() for days in tests)
        if is_seen and not any(waves.touches(days) or days.isin(named).any() for days in tests):
            values = predictors_of(panel, design, design.stacked)
            if (places_in(values[selected], design) >= fewest).all():
                yield day, values


def _error_rate(shared: tuple[Rows, HeatwaveSettings], task: tuple[pd.Timestamp, str]) -> float:
    rows, settings = shared[0][task], shared[1]
    return float(np.mean((grow_classifier(rows, settings).out_of_bag() >= 0.5) != is_real(rows)))
