"""results.json, which docs/explanation/deaths.md describes, and the tables as CSV."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2

from butfor.answers.table import Answer
from butfor.kinds.deaths.attribution import lead_part
from butfor.kinds.deaths.burden import SIDES, SOURCES
from butfor.kinds.deaths.findings import DeathsFindings
from butfor.kinds.deaths.parts import FOCUS, Part
from butfor.kinds.deaths.report.opening import notes
from butfor.kinds.deaths.self_test import scores_of
from butfor.kinds.deaths.verdict import checks_for
from butfor.study.checks import reasons
from butfor.study.run import MACHINE

Record = dict[str, Any]


def results_of(findings: DeathsFindings) -> Record:
    study, found, answers = findings.settings.study, findings.observations, findings.answers
    used, minimum = len(found.cases), answers.interval("minimum_mortality")
    read, events = used + found.left_out["rows"].sum(), found.cases["event"].sum()
    return {
        "hazard": study.hazard,
        "event": None,
        "outcome": study.outcome.model_dump() | {"noun": study.noun},
        "settings": findings.settings.model_dump(exclude={"study", "forecast", *MACHINE}),
        "rows": {"read": read, "used": used, "events": events},
        "left_out": found.left_out.to_dict("records"),
        "gaps": found.gaps.to_dict("records"),
        "response": {
            "minimum_mortality": minimum.estimate,
            "minimum_mortality_interval": minimum._asdict(),
            "units": study.reading.units,
            "hot_day_risk": answers.interval("hot_day_risk")._asdict(),
            "adaptation": findings.diagnostics.adaptation.to_dict("records"),
            "missed": findings.diagnostics.missed.to_dict("records"),
        },
        **_totals(findings, Part()),
        "worlds": {world: _world(findings, world) for world in study.worlds},
        "simulation": scores_of(findings.replicates, ["figure"]).to_dict("index"),
    }


def csv_tables(findings: DeathsFindings) -> dict[str, pd.DataFrame]:
    tables = {
        **vars(findings.accounts),
        **vars(findings.diagnostics),
        "parts": findings.accounts.parts.reset_index(),
        "answers": findings.answers.frame(),
        "checks": findings.checks,
        "self_test": findings.replicates,
        "left_out": findings.observations.left_out,
    }
    if places := findings.settings.study.places:  # so that it can serve as published `curves`
        tables["curves"] = tables["curves"].rename(columns={"place": ", ".join(places)})
    return {name: table for name, table in tables.items() if len(table)}


def _world(findings: DeathsFindings, world: str) -> Record:
    """Its verdict is its headline's."""
    study, own = findings.settings.study, findings.warmings.worlds.loc[world]
    lead, title = lead_part(study), study.worlds[world].title
    checks = checks_for(findings.checks, world, lead.episode, study.side)
    doubts = findings.accounts.doubts.set_index(["world", "part"]).loc[world, lead.name(study.side)]
    warmer, cooler = (title, "observed") if own["is_warmer"] else ("observed", title)
    kept = ["title", "status", "value", "caution_limit", "unsupported_limit", "reason"]
    return _span(findings, world, "") | {
        "title": title,
        "warmer": warmer,
        "cooler": cooler,
        "verdict": findings.answers.headlines[world].verdict,
        "reasons": reasons(checks),
        "episodes": {episode: _span(findings, world, episode) for episode in study.episodes},
        "uncertainty": doubts[list(SOURCES)].to_dict(),
        "mean_warming": own["mean_warming"],
        "warming_source": own["source"],
        "notes": notes(findings, world),
        "checks": checks.set_index("check")[kept].to_dict("index"),
    }


def _span(findings: DeathsFindings, world: str, episode: str) -> Record:
    study, answers = findings.settings.study, findings.answers
    found = _part(findings, world, Part(episode))
    if excess := answers.get("excess", "", Part(episode).name()):
        found["excess"] = excess.interval._asdict()
    found |= {"by": {}, "differences": {}, "emitters": {}}
    parts = [part for part in findings.accounts.in_order(study) if part.episode == episode]
    for by in study.by:
        levels = [part for part in parts if part.by == by]
        found["by"][by] = {part.level: _part(findings, world, part) for part in levels}
        ratios = [answers.get("risk_ratio", world, part.name()) for part in levels]
        found["differences"][by] = {"p_value": _p_value([each for each in ratios if each])}
    if (focus := Part(episode, FOCUS)) in parts:
        found["focus"] = {"id": study.focus} | _part(findings, world, focus)
    for name, warming in findings.warmings.emitters(world).mean().items():
        own = _part(findings, world, Part(episode, emitter=name))
        whole = answers.interval("attributable", study.preindustrial, Part(episode).name())
        share = own["attributable"]["estimate"] / whole.estimate if whole.excludes(0) else None
        found["emitters"][name] = own | {"warming": warming, "share_of_total": share}
    return found


def _part(findings: DeathsFindings, world: str, part: Part) -> Record:
    everyone = part._replace(emitter="")

    def of(side: str) -> Record:
        quantities = ["attributable", "risk_ratio", *(["share"] if side else [])]
        due = findings.answers.get("attributable", world, part.name(side))
        assert due
        return {
            **{q: findings.answers.interval(q, world, due.part)._asdict() for q in quantities},
            **findings.accounts.parts.loc[everyone.name(side), ["rows", "events"]],
            "verdict": due.verdict,
            "reasons": reasons(checks_for(findings.checks, world, part.episode, side)),
        }

    return of("") | _totals(findings, everyone) | {side: of(side) for side in SIDES}


def _totals(findings: DeathsFindings, part: Part) -> Record:
    names = [f"{side}_total" for side in SIDES]
    return {name: findings.answers.interval(name, "", part.name())._asdict() for name in names}


def _p_value(ratios: list[Answer]) -> float:
    """Wald's test of one ratio for all levels, with the covariance of their paired draws."""
    drawn = np.diff([np.r_[each.interval.estimate, each.draws] for each in ratios], axis=0)
    if len(ratios) < 2 or not np.isfinite(drawn).all():
        return np.nan
    inverse = np.linalg.pinv(np.atleast_2d(np.cov(drawn[:, 1:])))
    return float(chi2.sf(drawn[:, 0] @ inverse @ drawn[:, 0], len(drawn)))
