"""From a table or a grid to the fits, the synthesis, and the evidence for the verdict."""

import pandas as pd

from butfor.graph.steps import Steps
from butfor.kinds.extremes.answers import Observed
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.climate_models import fit_models
from butfor.kinds.extremes.combining import choose_priors, combine
from butfor.kinds.extremes.counting import count_observed
from butfor.kinds.extremes.curve import specification_curve
from butfor.kinds.extremes.diagnostics import diagnose
from butfor.kinds.extremes.estimates import gather_estimates, give_verdicts
from butfor.kinds.extremes.model_runs import read_models
from butfor.kinds.extremes.observed import fit_observed
from butfor.kinds.extremes.places import fit_places
from butfor.kinds.extremes.series import read_climate, read_series
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.kinds.extremes.simulation import simulate
from butfor.kinds.extremes.verdict import judge
from butfor.messages import about
from butfor.sources.shapes import Shape

PREFIX = "extremes_"
INTERVALS = "confidence samples seed"
REPLICATES = f"{INTERVALS} replicates"

step = Steps(ExtremesSettings, PREFIX, always="study")


def estimate(
    readings: pd.DataFrame, series: pd.DataFrame, climate: Climate, settings: ExtremesSettings
) -> Observed:
    if settings.study.counts_days:
        return count_observed(readings, series, climate, settings)
    return fit_observed(series, climate, settings)


def read_second(
    table: pd.DataFrame, shape: Shape | None, settings: ExtremesSettings
) -> pd.DataFrame:
    """The series of the index under `together`."""
    if not settings.study.together:
        return pd.DataFrame(columns=["dataset", "year", "value"])
    with about("together"):
        second = settings.model_copy(update={"study": settings.study.second()})
        return read_series(table, shape, second)[1]


STAGES = {
    "extremes_index": [
        step(read_series, "table shape", "readings series place_series"),
        step(read_second, "table shape", "second"),
        step(read_climate, "table covariate_tables emissions series", "climate"),
        step(
            read_models,
            "model_table gmst shape readings series place_series",
            "model_series evaluation",
        ),
    ],
    "extremes_fit": [
        step(estimate, "readings series climate", "observed", INTERVALS),
        step(fit_models, "model_series wwa_tables series climate observed", "ensemble", INTERVALS),
        step(combine, "wwa_tables observed ensemble climate", "synthesis", "confidence"),
        step(choose_priors, "series climate observed synthesis", "priors", "confidence"),
        step(
            gather_estimates,
            "readings series second climate synthesis priors",
            "estimates",
            INTERVALS,
        ),
        step(fit_places, "place_series climate observed priors", "places", INTERVALS),
    ],
    "extremes_check": [
        step(
            specification_curve,
            "readings series climate observed priors estimates",
            "curve",
            INTERVALS,
        ),
        step(simulate, "readings series climate priors curve", "simulation", REPLICATES),
        step(diagnose, "series second climate", "tests", "seed"),
    ],
    "extremes_report": [
        step(
            judge,
            "series second climate observed tests simulation curve ensemble synthesis priors "
            "places estimates",
            "checks",
            "confidence",
        ),
        step(give_verdicts, "estimates checks", "answers"),
    ],
}
