"""report.html: one file, with its figures inside."""

from butfor.climate.builtin import HUMAN_CITATION
from butfor.climate.emissions import RESPONSE_CITATION
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report import exhibits
from butfor.kinds.extremes.report.wording import Words
from butfor.report.numbers import level
from butfor.report.pages import render
from butfor.report.provenance import Provenance


def render_page(findings: ExtremesFindings, provenance: Provenance, **figures: bytes) -> str:
    return render(
        "butfor.kinds.extremes.report",
        "report.html",
        title=findings.study.title,
        findings=findings,
        provenance=provenance,
        words=Words(findings),
        level=level(findings.settings.confidence),
        figures=figures,
        exhibits=exhibits,
        response=RESPONSE_CITATION,
        citation=HUMAN_CITATION,
    )
