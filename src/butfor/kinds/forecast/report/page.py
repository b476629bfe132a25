"""report.html."""

from butfor.kinds.forecast.findings import ForecastFindings
from butfor.kinds.forecast.report.tables import page_tables
from butfor.kinds.forecast.report.views import model_label, views_of
from butfor.kinds.forecast.scores import FEWEST_BLOCKS, RESAMPLES
from butfor.learning.conformal import rows_needed
from butfor.report.pages import render
from butfor.report.provenance import Provenance


def render_page(findings: ForecastFindings, provenance: Provenance, **figures: bytes) -> str:
    views = views_of(findings)
    return render(
        "butfor.kinds.forecast.report",
        "forecast.html",
        title=findings.settings.study.title,
        settings=findings.settings,
        options=findings.settings.forecast.given(findings.settings.study),
        views=views,
        tables=page_tables(views),
        figures=figures,
        provenance=provenance,
        model_label=model_label,
        rows_needed=rows_needed,
        resamples=RESAMPLES,
        fewest_blocks=FEWEST_BLOCKS,
    )
