"""What a study of extremes reads and stores, by layer."""

from butfor.graph.stores import AnswerTable, Source, Store, Table, Tables
from butfor.kinds.extremes import files
from butfor.kinds.extremes.answers import Ensemble, Observed
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.places import PLACE_COLUMNS

YEARLY = "year value complete rank"
ANSWERS = "quantity world estimate lower upper"


def table(name: str, columns: str) -> Table:
    return Table(f"extremes/{name}.parquet", columns)


DATASETS: dict[str, dict[str, Store]] = {
    "inputs": {
        "extremes_table": Source.of_study(files.read_observations, files.table_files),
        "extremes_shape": Source.of_study(files.read_study_shape, files.shape_files),
        "extremes_covariate_tables": Source.of_study(files.read_covariates, files.covariate_files),
        "extremes_emissions": Source.of_study(files.read_emissions, files.emission_files),
        "extremes_model_table": Source.of_study(files.read_model_table, files.model_files),
        "extremes_gmst": Source.of_study(files.read_gmst, files.gmst_files),
        "extremes_wwa_tables": Source.of_study(files.read_results, files.result_files),
    },
    "observations": {"extremes_readings": table("readings", "dataset date value")},
    "features": {
        "extremes_series": table("series", f"dataset date missed {YEARLY}"),
        "extremes_second": table("second", f"dataset {YEARLY}"),
        "extremes_place_series": table("place_series", f"place latitude longitude {YEARLY}"),
        "extremes_model_series": table("model_series", f"model {YEARLY}"),
        "extremes_evaluation": table("evaluation", "model aspect observed modelled skill grade"),
        "extremes_climate": Tables("extremes/climate", Climate),
    },
    "models": {
        "extremes_observed": Tables("extremes/observed", Observed),
        "extremes_ensemble": Tables("extremes/ensemble", Ensemble),
        "extremes_synthesis": table("synthesis", f"group name {ANSWERS} wide_lower wide_upper"),
        "extremes_priors": table("priors", "world mean spread stray source is_applied"),
        "extremes_estimates": AnswerTable("extremes/estimates.parquet"),
        "extremes_places": table("places", PLACE_COLUMNS),
    },
    "evidence": {
        "extremes_curve": table(
            "curve", f"specification days season distribution since event_year problem {ANSWERS}"
        ),
        "extremes_simulation": table("simulation", "quantity world truth records coverage failed"),
        "extremes_tests": table("tests", "dataset break break_year persistence spread"),
        "extremes_checks": table("checks", "world check title status reason"),
        "extremes_answers": AnswerTable("extremes/answers.parquet"),
    },
}
