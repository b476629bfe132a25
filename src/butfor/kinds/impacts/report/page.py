"""report.html: one file that needs nothing else."""

from butfor.kinds.impacts.claims import ABOUT_AS_GOOD
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report import opening
from butfor.kinds.impacts.report.exhibits import data, doubts, estimates, parts, trust
from butfor.kinds.impacts.report.figures import not_applicable
from butfor.kinds.impacts.report.figures.simulation import REPLICATES_DRAWN
from butfor.kinds.impacts.report.labels import noun
from butfor.kinds.impacts.report.selections import row_counts, where
from butfor.kinds.impacts.simulation_summary import ENOUGH_REPLICATES
from butfor.report.numbers import level
from butfor.report.pages import render
from butfor.report.provenance import Provenance


def render_page(findings: Findings, provenance: Provenance, **figures: bytes) -> str:
    """`figures` are those of `draw_figures`. The templates call the exhibits for their tables."""
    settings, scenarios = findings.settings, findings.worlds.scenarios
    return render(
        "butfor.kinds.impacts.report",
        "report.html",
        title=settings.study.title,
        findings=findings,
        settings=settings,
        study=settings.study,
        provenance=provenance,
        figures=figures,
        absent=not_applicable(findings),
        data=data,
        doubts=doubts,
        estimates=estimates,
        trust=trust,
        parts=parts,
        noun=noun(findings),
        questions=set(findings.levels["question"]),
        cards=opening.cards(findings),
        held_fixed=opening.held_fixed(findings),
        rows=row_counts(findings),
        level=level(settings.confidence),
        humidities=set(scenarios["humidity"]),
        warmings=set(scenarios["warming"]),
        outside=list(where(findings.attribution.skill, outside=True)["learner"]),
        about_as_good=ABOUT_AS_GOOD - 1,
        enough_replicates=ENOUGH_REPLICATES,
        replicates_drawn=REPLICATES_DRAWN,
    )
