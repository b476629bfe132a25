"""report.html: one file, with its figures inside."""

from calendar import month_name
from dataclasses import replace

from butfor.heatwaves import verdict
from butfor.heatwaves.findings import HeatwaveFindings
from butfor.reporting.heatwave import exhibits
from butfor.reporting.pages import render
from butfor.reporting.provenance import Provenance, hash_of

MOST_INPUTS = 5


def render_page(findings: HeatwaveFindings, provenance: Provenance, **figures: bytes) -> str:
    return render(
        "butfor.reporting.heatwave",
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
