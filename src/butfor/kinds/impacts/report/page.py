"""report.html: one file that needs nothing else."""

from typing import Any

from butfor.frames import where
from butfor.kinds.impacts.audit.claims import ABOUT_AS_GOOD, CURVE_ESTIMATORS
from butfor.kinds.impacts.audit.estimators import ESTIMATORS
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.exhibits import annex, data, evidence
from butfor.kinds.impacts.report.labels import REPLICATES_DRAWN
from butfor.kinds.impacts.simulation_summary import ENOUGH_REPLICATES
from butfor.kinds.impacts.surroundings import is_spanned
from butfor.report.words import joined


def context_of(findings: Findings) -> dict[str, Any]:
    """The templates call the exhibits for their tables."""
    return {
        "words": findings.words,
        "data": data,
        "evidence_tables": evidence,
        "annex_tables": annex,
        "humidities": set(findings.worlds.scenarios["humidity"]),
        "outside": list(where(findings.skill, outside=True)["learner"]),
        "is_spanned": is_spanned(findings.surrounding_days),
        "leaves_out": _leaves_out,
        "curve_estimators": CURVE_ESTIMATORS,
        "about_as_good": ABOUT_AS_GOOD - 1,
        "enough_replicates": ENOUGH_REPLICATES,
        "replicates_drawn": REPLICATES_DRAWN,
    }


def _leaves_out(*shown: str) -> str:
    absent = [name for name in ESTIMATORS if name not in shown]
    return f"It leaves out {joined(absent)}." if absent else ""
