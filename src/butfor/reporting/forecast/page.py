"""report.html."""

from pathlib import Path

from butfor.forecasting.analysis import Findings
from butfor.forecasting.scores import FEWEST_BLOCKS, RESAMPLES
from butfor.learning.conformal import rows_needed
from butfor.reporting.folder import write_report
from butfor.reporting.forecast.figures import draw_figures
from butfor.reporting.forecast.results import results_of
from butfor.reporting.forecast.tables import csv_tables, page_tables
from butfor.reporting.forecast.views import model_label, views_of
from butfor.reporting.pages import render
from butfor.reporting.provenance import Provenance


def render_page(findings: Findings, provenance: Provenance, **figures: bytes) -> str:
    views = views_of(findings)
    return render(
        "butfor.reporting.forecast",
        "forecast.html",
        title=findings.settings.study.title,
        settings=findings.settings,
        options=findings.settings.forecast,
        views=views,
        tables=page_tables(views),
        figures=figures,
        provenance=provenance,
        model_label=model_label,
        rows_needed=rows_needed,
        resamples=RESAMPLES,
        fewest_blocks=FEWEST_BLOCKS,
    )


def write_forecast_report(findings: Findings, provenance: Provenance, folder: Path) -> Path:
    """All the files that the pipeline's last nodes write. Returns the page's path."""
    figures = draw_figures(findings)
    return write_report(
        folder,
        page=render_page(findings, provenance, **figures),
        results=results_of(findings, provenance),
        tables=csv_tables(findings),
        figures=figures,
    )
