"""What a study of deaths reads and stores, by layer."""

from butfor.climate.linked import studies_named
from butfor.graph.stores import AnswerTable, Linked, Source, Store, Table, Tables
from butfor.kinds.deaths.attribution import Accounts
from butfor.kinds.deaths.published import curve_files, read_curves
from butfor.kinds.deaths.verdict import Diagnostics
from butfor.kinds.deaths.warmings import Warmings
from butfor.sources import study_files as files
from butfor.study.observations import CASES, Observations

DATASETS: dict[str, dict[str, Store]] = {
    "inputs": {
        "study_table": Source.of_study(files.read_study_table, files.table_files),
        "world_tables": Source.of_study(files.read_world_tables, files.world_files),
        "published_curves": Source.of_study(read_curves, curve_files),
        "deaths_linked": Linked("extremes", lambda settings: studies_named(settings.study)),
    },
    "observations": {
        "deaths_observations": Tables(
            "ingest", Observations, cases=Table("cases.parquet", f"{CASES} exposure place")
        )
    },
    "features": {
        "deaths_days": Table(
            "features/days.parquet", "group place date year step temperature deaths is_fitted case"
        ),
        "deaths_warmings": Tables("features/warmings", Warmings),
    },
    "models": {"deaths_fits": Table("train/curves.parquet", "place")},
    "evidence": {
        "deaths_estimates": AnswerTable("attribute/deaths/estimates.parquet"),
        "deaths_accounts": Tables("attribute/deaths", Accounts),
        "deaths_replicates": Table(
            "simulate/self_test.parquet", "truth replicate figure true estimate lower upper"
        ),
        "deaths_diagnostics": Tables("diagnose/deaths", Diagnostics),
        "deaths_checks": Table("report/checks.parquet", "world episode side check status reason"),
        "deaths_answers": AnswerTable("report/answers.parquet"),
    },
}
