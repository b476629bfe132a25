"""The page's tables, as text."""

from itertools import product

import pandas as pd

from butfor.answers.interval import Interval
from butfor.kinds.extremes.answers import interval_of, pick
from butfor.kinds.extremes.estimates import ADDED
from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report.wording import Words, rarity, with_limits
from butfor.messages import listed
from butfor.report.numbers import (
    as_cell,
    number,
    percent,
    readable,
    readable_percent,
    roughly,
    times,
)

NAMES = {
    "return_period": "Return period",
    "intensity_change": "Change of intensity",
    "risk_ratio": "Probability ratio",
    "extra_days": "Change in days a year",
    "days_per_year": "Days a year in that world",
}
EVIDENCE = {
    "observations": "The record alone",
    "models": "The models alone",
    "weighted": "Both together",
    "unweighted": "Both, with equal weights",
}


def records(findings: ExtremesFindings) -> pd.DataFrame:
    rows = []
    for fit in findings.observed.fits.to_dict("records"):
        years, gaps = findings.years_of(fit["dataset"])["year"], findings.gaps_of(fit["dataset"])
        row = {
            "Data set": fit["dataset"],
            "Period": f"{years.min()} to {years.max()}",
            "Years used": fit["years"],
            "Incomplete years": f"{len(gaps)}\n{listed(gaps, most=8)}",
        }
        if not findings.study.counts_days:
            row |= {k.capitalize(): readable(fit[k], 2) for k in ("location", "scale", "trend")}
            row |= {"Shape": number(fit["shape"], ".2f")} if pd.notna(fit["shape"]) else {}
        rows.append(row)
    return pd.DataFrame(rows)


def datasets(findings: ExtremesFindings) -> pd.DataFrame:
    study, words, rows = findings.study, Words(findings), []
    for world, fit in product(study.worlds, findings.observed.fits.to_dict("records")):
        own = findings.observed.answers[findings.observed.answers["dataset"] == fit["dataset"]]
        row = {"World": _heading(findings, world), "Data set": fit["dataset"]}
        if not study.counts_days:
            borrowed = "" if fit["has_event"] else "\nfrom its return period"
            period = as_cell(rarity(interval_of(pick(own, "return_period"))))
            row |= {"Event": words.amount(fit["event"]) + borrowed, NAMES["return_period"]: period}
        change = interval_of(findings.shown(own, study.headline, world))
        rows.append(row | _changes(words, change, interval_of(pick(own, "risk_ratio", world))))
    return pd.DataFrame(rows)


def _heading(findings: ExtremesFindings, world: str) -> str:
    warning = " (unsupported: do not quote)" if findings.verdict(world) == "unsupported" else ""
    return Words(findings).title(world) + warning


def _changes(words: Words, change: Interval, ratio: Interval) -> dict[str, str]:
    title = words.label("Change", words.study.headline)
    return {title: with_limits(change), NAMES["risk_ratio"]: as_cell(times(ratio))}


def answers(findings: ExtremesFindings) -> pd.DataFrame:
    """Every world by each sort of evidence."""
    table, headline, words = findings.answers, findings.study.headline, Words(findings)
    return pd.DataFrame(
        {
            "World": _heading(findings, world),
            "Evidence": f"{name}\nthe answer" if found.is_headline else name,
            **_changes(words, found.interval, table.interval("risk_ratio", world, "", basis)),
        }
        for world in findings.study.worlds
        for basis, name in EVIDENCE.items()
        if (found := table.get(headline, world, "", basis))
    )


def together(findings: ExtremesFindings) -> pd.DataFrame:
    interval = findings.answers.interval
    return pd.DataFrame(
        {
            "World": _heading(findings, world),
            NAMES["return_period"]: as_cell(rarity(interval("joint_return_period", world))),
            NAMES["risk_ratio"]: as_cell(times(interval("joint_risk_ratio", world))),
        }
        for world in findings.study.worlds
    )


def emitters(findings: ExtremesFindings) -> pd.DataFrame:
    effect = Words(findings).label("Effect", findings.study.headline)
    headings = {world: _heading(findings, world) for world in findings.study.emitters}
    return pd.DataFrame(
        {
            "World": headings[each["world"]],
            "Emitter": each["emitter"],
            "Gt of CO₂": roughly(each["gt_co2"]),
            "Global warming, °C": readable(each["warming"]),
            "Share of all warming": readable_percent(each["share_of_total"]),
            "Share of these emitters": readable_percent(each["share"]),
            effect: with_limits(each["effect"].interval),
            "Ratio, removed": as_cell(times(each["risk_ratio"].interval)),
            "Ratio, added": as_cell(times(each[ADDED].interval)),
        }
        for each in findings.each_emitter
    )


def models(findings: ExtremesFindings) -> pd.DataFrame:
    table = findings.ensemble.models.sort_values("included", ascending=False, kind="stable")
    cells = {
        "Use": table["included"].map({True: "Included", False: "Left out"}),
        "Model": table["model"],
        "Runs": table["runs"].astype("str"),
        "Grade": table["grade"],
        "Warming": table["covariate"],
        "Why it is left out": table["reason"],
    }
    return pd.DataFrame(cells).fillna("")


def simulation(findings: ExtremesFindings) -> pd.DataFrame:
    table = findings.simulation
    shares = {
        "coverage": "Holds the truth",
        "too_high": "Too high",
        "too_low": "Too low",
        "failed": "No interval",
    }
    return pd.DataFrame(
        {
            "Quantity": table["quantity"].map(NAMES),
            "World": table["world"].map(lambda world: world and Words(findings).title(world)),
            **{title: table[name].map(percent) for name, title in shares.items()},
        }
    )
