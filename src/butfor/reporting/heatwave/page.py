"""report.html: one file, with its figures inside."""

from butfor.heatwaves import verdict
from butfor.heatwaves.findings import HeatwaveFindings
from butfor.reporting.heatwave import exhibits
from butfor.reporting.pages import render
from butfor.reporting.provenance import Provenance


def render_page(findings: HeatwaveFindings, provenance: Provenance, **figures: bytes) -> str:
    return render(
        "butfor.reporting.heatwave",
        "report.html",
        title=findings.settings.study.labelled_title,
        findings=findings,
        provenance=provenance,
        figures=figures,
        exhibits=exhibits,
        rules=verdict,
    )
