"""Cuts through the findings that figures, tables and results have in common."""

import pandas as pd

from butfor.answers.interval import Interval
from butfor.kinds.impacts.estimate import HEADLINE, NO_LEARNER, RATIO, TARGETED, ends
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.simulation_summary import ALL

# More points than this would hide one another. Summaries always use every replicate.
REPLICATES_DRAWN = 20
SAMPLING = ends("sampling_risk_ratio")


def where(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values."""
    for column, value in values.items():
        table = table[table[column] == value]
    return table


def row_counts(findings: Findings) -> dict[str, float]:
    """With an `outcome`, `events` is its total."""
    cases, left_out = findings.observations.cases, findings.observations.left_out
    read = len(cases) + int(left_out["rows"].sum())
    total = cases["event"].sum()
    return {"read": read, "used": len(cases), "events": float(total) if total % 1 else int(total)}


def scenario_headlines(findings: Findings) -> pd.DataFrame:
    """The headline under each physical assumption, beside that assumption."""
    assumptions = findings.worlds.scenarios[["world", "humidity", "warming", "mean_warming"]]
    return assumptions.reset_index().merge(findings.attribution.headline, on="scenario")


def main_estimates(findings: Findings, *, outside: bool) -> pd.DataFrame:
    """Estimates in each world's main scenario: by our learners, or from outside predictions."""
    estimates = where(findings.attribution.estimates, outside=outside).drop(columns="outside")
    is_main = estimates["scenario"].isin(findings.settings.study.worlds)
    return estimates[is_main].rename(columns={"scenario": "world"})


def with_no_learner(findings: Findings, estimates: pd.DataFrame) -> pd.DataFrame:
    """The response model's own ratio after the learners'."""
    own = where(findings.answers.frame(), basis=NO_LEARNER)
    own = own.rename(columns=dict(zip(Interval._fields, RATIO, strict=True)))
    return pd.concat([estimates, own.assign(learner=NO_LEARNER, estimator=TARGETED)])


def event_ranges(findings: Findings) -> pd.DataFrame:
    """By world and event, the smallest and largest of the learners' RR, FAR and ATE."""
    effects = findings.attribution.event_effects.groupby(["world", "id"], sort=False)
    limits = {
        f"{measure}_{end}": (measure, how)
        for measure in ("risk_ratio", "far", "ate")
        for end, how in [("smallest", "min"), ("largest", "max")]
    }
    return effects.agg(**limits).reset_index()


def pooled_errors(findings: Findings) -> pd.DataFrame:
    """Simulated errors of the headline, and of each estimator over all learners, as `method`."""
    errors = findings.simulation.errors
    pooled = errors[errors["learner"].isin([HEADLINE, ALL])]
    return pooled.assign(method=pooled["estimator"].mask(pooled["learner"] == HEADLINE, HEADLINE))
