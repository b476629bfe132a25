"""report.html: one file, with its figures inside."""

from calendar import month_name
from dataclasses import replace

from butfor.kinds.precursors import verdict
from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.report import exhibits
from butfor.report.pages import render
from butfor.report.provenance import Provenance, hash_of

MOST_INPUTS = 5


def render_page(findings: HeatwaveFindings, provenance: Provenance, **figures: bytes) -> str:
    return render(
        "butfor.kinds.precursors.report",
        "report.html",
        title=findings.settings.study.labelled_title,
        findings=findings,
        provenance=_shortened(provenance),
        months=", ".join(month_name[month] for month in findings.settings.study.hot_season.months),
        figures=figures,
        exhibits=exhibits,
        rules=verdict,
    )


def _shortened(provenance: Provenance) -> Provenance:
    """A panel can come in thousands of files."""
    inputs = provenance.inputs
    if len(inputs) <= MOST_INPUTS:
        return provenance
    label = f"{len(inputs):,} files, whose hashes results.json lists. Of that list:"
    return replace(provenance, inputs={label: hash_of(inputs)})
