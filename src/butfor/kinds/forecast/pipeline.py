"""From a study's raw input to a forecast that has been tested on later years."""

from butfor.graph.steps import Steps
from butfor.kinds.forecast.building import tables_of
from butfor.kinds.forecast.evaluation import evaluate
from butfor.kinds.forecast.fitting import fit_forecasters
from butfor.kinds.forecast.rows import prepare_rows
from butfor.kinds.forecast.validation import validate
from butfor.study.settings import Settings

step = Steps(Settings)

ROWS = "forecast_rows forecast_predictors"

STEPS = [
    step(tables_of, "forecast_source", "forecast_designs", "forecast seed", name="build_tables"),
    step(
        prepare_rows,
        "forecast_designs forecast_outside",
        f"{ROWS} forecast_variables",
        "study forecast",
        name="split_in_time",
    ),
    step(
        validate,
        ROWS,
        "forecast_validation forecast_hindcasts",
        "forecast learners trees candidates seed",
        name="validate_forward",
    ),
    step(
        fit_forecasters,
        f"{ROWS} forecast_variables forecast_validation forecast_hindcasts",
        "forecast_models",
        "study forecast seed",
    ),
    step(
        evaluate,
        f"{ROWS} forecast_hindcasts forecast_models",
        "forecast_evidence forecast_value forecast_checks forecast_answers",
        "study confidence seed",
        name="test_on_later_years",
    ),
]
