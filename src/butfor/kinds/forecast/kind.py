"""How well can events be predicted in unseen years?"""

from butfor.errors import ButforError, refuse_first
from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.kinds.forecast.datasets import DATASETS
from butfor.kinds.forecast.findings import ForecastFindings
from butfor.kinds.forecast.pipeline import STEPS
from butfor.kinds.forecast.report import FIGURES, page, results
from butfor.kinds.forecast.tracking import LOGGERS
from butfor.learning.registry import LEARNERS
from butfor.skill.baselines import BASELINES, COMBINED
from butfor.study.settings import Settings


def check(settings: Settings) -> None:
    study, options = settings.study, settings.forecast.given(settings.study)
    if study.outcome:
        raise ButforError(
            "A forecast predicts a yes-or-no `event`, and this study has an `outcome`.\n"
            f"Give it an event instead, as in `event: {{column: {study.outcome.column}, "
            "above: 100}`."
        )
    taken = {*BASELINES, *LEARNERS, *settings.learners, COMBINED, "forecast"}
    refusals = {
        "A forecast computes neither `fire_weather` nor `lags`. Give it those as columns, or set "
        "`forecast.lead` to have a daily table lagged.": study.fire_weather or study.lags,
        "The study has both a `table` and `forecast.fires` to build one. Keep one.": (
            study.table and options.fires
        ),
        "`predictions` are for an attribution. To test a forecast against someone else's, name it "
        "under `forecast.baselines`.": study.predictions and not study.worlds,
        "With a `lead`, the study's own `table` holds every day. It takes no `daily.table`, and "
        "cannot be a sample.": options.is_daily
        and (study.daily_table or options.population_rate or options.oversampled),
        "`forecast.baselines` uses the name of a learner or of a built-in baseline. Choose "
        "another.": taken & set(options.baselines),
    }
    refuse_first(refusals)


KIND = Kind(
    name="forecast",
    settings=Settings,
    stages={"forecast": STEPS},
    datasets=DATASETS,
    report=Report(
        folder="forecast",
        prefix="forecast_",
        findings=ForecastFindings,
        renamed={"forecasters": "forecast_models"},
        results=results.results_of,
        opening=page.opening_of,
        context=page.context_of,
        tables=results.csv_tables,
        figures=FIGURES,
    ),
    table="forecast_source",
    fitted="forecast_models",
    check=check,
    loggers=LOGGERS,
)
