"""report.html."""

from butfor.forecasting.analysis import Findings
from butfor.forecasting.scores import FEWEST_BLOCKS, RESAMPLES
from butfor.learning.conformal import rows_needed
from butfor.reporting.forecast.tables import page_tables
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
