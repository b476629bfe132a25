"""How well can events be predicted in unseen years?"""

from butfor.errors import ButforError
from butfor.graph.kind import Kind
from butfor.graph.reporting import Report
from butfor.kinds.forecast.datasets import DATASETS
from butfor.kinds.forecast.findings import ForecastFindings
from butfor.kinds.forecast.pipeline import STEPS
from butfor.kinds.forecast.report import FIGURES, page, results, tables
from butfor.kinds.forecast.tracking import LOGGERS
from butfor.study.settings import Settings


def check(settings: Settings) -> None:
    if settings.study.outcome:
        raise ButforError(
            "A forecast predicts a yes-or-no `event`, and this study has an `outcome`.\n"
            f"Give it an event instead, as in `event: {{column: {settings.study.outcome.column}, "
            "above: 100}`."
        )
    if settings.study.fire_weather or settings.study.lags:
        raise ButforError(
            "A forecast computes neither `fire_weather` nor `lags`. Give it those as columns."
        )
    if settings.study.table and settings.forecast.fires:
        raise ButforError(
            "The study has both a `table` and `forecast.fires` to build one. Keep one."
        )
    settings.forecast.given(settings.study)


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
        page=page.render_page,
        tables=tables.csv_tables,
        figures=FIGURES,
    ),
    table="forecast_source",
    fitted="forecast_models",
    check=check,
    loggers=LOGGERS,
)
