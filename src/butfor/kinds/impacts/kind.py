"""How did warming change an outcome that weather drives?"""

from butfor.errors import ButforError
from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.kinds.impacts.datasets import DATASETS
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.pipeline import STAGES
from butfor.kinds.impacts.report import FIGURES, opening, page, results, tables
from butfor.kinds.impacts.scope import check_attributable
from butfor.kinds.impacts.size import check_width
from butfor.kinds.impacts.tracking import LOGGERS
from butfor.learning.families import rate_learner
from butfor.study.draft import draft_file
from butfor.study.settings import Settings


def check(settings: Settings) -> None:
    check_attributable(settings.study)
    check_width(settings.study)
    for learner in settings.learners if settings.study.outcome else []:
        rate_learner(learner)
    if settings.forecast.population_rate or settings.forecast.oversampled:
        raise ButforError(
            "`forecast` says that the table over-samples events, which an attribution would "
            "ignore.\nGive the real event rate as `population_rate` under `study` instead."
        )


KIND = Kind(
    name="impacts",
    settings=Settings,
    stages=STAGES,
    datasets=DATASETS,
    report=Report(
        folder="report",
        prefix="",
        findings=Findings,
        results=results.results_of,
        opening=opening.opening_of,
        context=page.context_of,
        tables=tables.csv_tables,
        figures=FIGURES,
    ),
    table="study_table",
    fitted="training",
    check=check,
    loggers=LOGGERS,
    draft=draft_file,
)
