"""Each job's report as a whole, for callers who have no pipeline to wire its parts."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from butfor.kinds.forecast.report import figures as forecast_figures
from butfor.kinds.forecast.report import page as forecast_page
from butfor.kinds.forecast.report import results as forecast_results
from butfor.kinds.forecast.report import tables as forecast_tables
from butfor.kinds.impacts.report import figures as attribution_figures
from butfor.kinds.impacts.report import page as attribution_page
from butfor.kinds.impacts.report import results as attribution_results
from butfor.kinds.impacts.report import tables as attribution_tables
from butfor.kinds.precursors.report import figures as heatwave_figures
from butfor.kinds.precursors.report import page as heatwave_page
from butfor.kinds.precursors.report import results as heatwave_results
from butfor.report.folder import write_report
from butfor.report.provenance import Provenance


@dataclass(frozen=True)
class Reporter:
    figures: Callable[[Any], dict[str, bytes]]
    page: Callable[..., str]
    results: Callable[[Any, Provenance], dict[str, Any]]
    tables: Callable[[Any], dict[str, str]]

    def write(self, findings: Any, provenance: Provenance, folder: Path) -> Path:
        figures = self.figures(findings)
        return write_report(
            folder,
            page=self.page(findings, provenance, **figures),
            results=self.results(findings, provenance),
            tables=self.tables(findings),
            figures=figures,
        )


ATTRIBUTION = Reporter(
    attribution_figures.draw_figures,
    attribution_page.render_page,
    attribution_results.results_of,
    attribution_tables.csv_tables,
)
FORECAST = Reporter(
    forecast_figures.draw_figures,
    forecast_page.render_page,
    forecast_results.results_of,
    forecast_tables.csv_tables,
)
HEATWAVE = Reporter(
    heatwave_figures.draw_figures,
    heatwave_page.render_page,
    heatwave_results.results_of,
    heatwave_results.csv_tables,
)
