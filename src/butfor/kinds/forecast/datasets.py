"""What a forecast reads and stores, by layer."""

from pathlib import Path

from butfor.graph.stores import AnswerTable, Memory, Models, Source, Store, Table, Tables
from butfor.kinds.forecast.evaluation import Evidence
from butfor.kinds.forecast.forecaster import Forecaster
from butfor.kinds.forecast.rows import Rows
from butfor.sources.fires import read_forecast_source, read_outside_forecasts
from butfor.sources.study_files import table_files
from butfor.study.settings import Settings


def source_files(settings: Settings, root: Path) -> dict[str, Path]:
    return table_files(settings.study, root) | settings.forecast.input_files(root)


DATASETS: dict[str, dict[str, Store]] = {
    "inputs": {
        "forecast_source": Source(read_forecast_source, source_files, "study forecast"),
        "forecast_outside": Source(
            read_outside_forecasts, lambda s, root: s.forecast.outside_files(root), "study forecast"
        ),
    },
    "observations": {"forecast_designs": Memory()},
    "features": {
        "forecast_rows": Tables("forecast/rows", Rows),
        "forecast_predictors": Table("forecast/rows/predictors.parquet", ""),
        "forecast_variables": Memory(),
    },
    "models": {
        "forecast_validation": Table(
            "forecast/validation.parquet", "design learner candidate hyperparameters log_loss"
        ),
        "forecast_hindcasts": Table("forecast/hindcasts.parquet", "row"),
        "forecast_models": Models("forecast/models.zip", Forecaster),
    },
    "evidence": {
        "forecast_evidence": Tables("forecast/evidence", Evidence),
        "forecast_value": Table("forecast/value.parquet", "design model cost_ratio value"),
        "forecast_checks": Table("forecast/checks.parquet", "design check status reason"),
        "forecast_answers": AnswerTable("forecast/answers.parquet"),
    },
}
