"""The seven pipelines, under the names that a study of impacts has too."""

from butfor.graph.steps import Steps
from butfor.kinds.deaths import nodes
from butfor.kinds.deaths.series import make_series, read_deaths
from butfor.kinds.deaths.settings import DeathsSettings
from butfor.kinds.deaths.verdict import judge_deaths
from butfor.kinds.deaths.warmings import warm_days

step = Steps(DeathsSettings)

FITTED = "deaths_days deaths_fits"
# A study of deaths may set them, as any study of impacts may. Nothing here is tuned.
IDLE = "candidates retune full_replicates"

STAGES = {
    "ingest": [step(read_deaths, "study_table", "deaths_observations", "study")],
    "features": [
        step(
            make_series,
            "study_table deaths_observations world_tables",
            "deaths_days",
            "study",
        ),
        step(
            warm_days,
            "deaths_observations world_tables deaths_linked",
            "deaths_warmings",
            "study seed",
        ),
    ],
    "train": [step(nodes.fit_curves, "deaths_days published_curves", "deaths_fits", "study")],
    "attribute": [
        step(
            nodes.count_deaths,
            f"{FITTED} deaths_observations deaths_warmings",
            "deaths_estimates deaths_accounts",
            "study confidence seed",
        )
    ],
    "simulate": [
        step(nodes.try_known_truths, FITTED, "deaths_replicates", "study replicates seed")
    ],
    "diagnose": [
        step(
            nodes.examine_curves,
            f"{FITTED} deaths_observations",
            "deaths_diagnostics",
            f"study learners trees confidence seed {IDLE}",
        )
    ],
    "report": [
        step(
            nodes.check_curves,
            f"{FITTED} deaths_observations deaths_warmings deaths_diagnostics deaths_replicates "
            "deaths_linked",
            "deaths_checks",
            "study seed",
        ),
        step(
            judge_deaths,
            "deaths_estimates deaths_accounts deaths_checks",
            "deaths_answers",
            "study",
        ),
    ],
}
