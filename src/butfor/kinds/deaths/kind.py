"""How many deaths did heat and cold cause, and how many of those did warming?"""

from butfor.climate.checks import refuse_no_worlds
from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.kinds.deaths.datasets import DATASETS
from butfor.kinds.deaths.draft import draft_file
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.kinds.deaths.pipeline import STAGES
from butfor.kinds.deaths.report import FIGURES, opening, page, results
from butfor.kinds.deaths.settings import DeathsSettings
from butfor.kinds.deaths.tracking import LOGGERS
from butfor.learning.families import rate_learner
from butfor.messages import shown
from butfor.study.hazards import names_weather, refuse_unwarmable, weather_refusal


def check(settings: DeathsSettings) -> None:
    study = settings.study
    refuse_no_worlds(study)
    if names_weather(column := study.condition.column) or column in study.weather_columns:
        raise weather_refusal(f"The outcome is {shown(column)}")
    refuse_unwarmable(study)
    for learner in settings.learners:
        rate_learner(learner)


KIND = Kind(
    name="deaths",
    settings=DeathsSettings,
    stages=STAGES,
    datasets=DATASETS,
    report=Report(
        folder="report",
        prefix="deaths_",
        findings=DeathsFindings,
        results=results.results_of,
        opening=opening.opening_of,
        context=page.context_of,
        tables=results.csv_tables,
        figures=FIGURES,
        renamed={"world_tables": "world_tables"},
    ),
    table="study_table",
    fitted="deaths_estimates",
    check=check,
    loggers=LOGGERS,
    draft=draft_file,
)
