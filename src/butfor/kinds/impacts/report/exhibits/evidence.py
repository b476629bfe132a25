"""The tables of report.html: the answers, their parts and their doubts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from butfor.frames import where
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.headline import SOURCES
from butfor.kinds.impacts.report.exhibits.cells import (
    WITHHELD,
    answered,
    by_world,
    ratio_span,
    stacked,
    with_interval,
)
from butfor.report.names import label_of
from butfor.report.numbers import count, percent, ratio, readable, readable_percent

MEASURES = {"RR": "risk_ratio", "Attributable": "attributable"}


def answers(findings: Findings) -> pd.DataFrame:
    """Every world in one table. An unsupported one has no number."""
    measures = {
        "RR": "risk_ratio",
        "FAR": "far",
        f"Attributable {findings.words.events}": "attributable",
    }
    if not findings.study.outcome:
        measures["Risk difference, percentage points"] = "ate"
    return pd.DataFrame(
        {"Worlds": row["sides"], "Verdict": row["verdict"]}
        | answered(row, row["verdict"], measures)
        for row in by_world(findings, findings.headline.reset_index(), flagged=False)
    )


def thresholds(findings: Findings) -> pd.DataFrame:
    table = findings.headline.reset_index().merge(findings.claims.physical_range, on="world")
    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            **{f"Against RR = {mark}": _against(row, mark) for mark in (1, 2)},
        }
        for row in by_world(findings, table, flagged=False)
    )


def _against(row: Mapping[str, Any], mark: int) -> str:
    if row["verdict"] == "unsupported":
        return "not compared"
    headline = position(row["risk_ratio_lower"], row["risk_ratio_upper"], mark)
    if row["scenarios"] == 1:
        return headline
    return stacked(headline, f"all assumptions: {position(row['lower'], row['upper'], mark)}")


def position(lower: float, upper: float, mark: int) -> str:
    """Where an interval lies. One that touches the mark includes it."""
    if lower > mark:
        return f"above {mark}"
    if upper < mark:
        return f"below {mark}"
    return f"includes {mark}" if lower <= upper else "undefined"


def levels(findings: Findings, question: str, name: str | None = None) -> pd.DataFrame:
    """An unsupported level has its reasons, and no number."""
    table = where(findings.levels, question=question, **({"name": name} if name else {}))
    return pd.DataFrame(
        {
            "World": row["sides"],
            "Group": stacked(row["definition"], row["reasons"]),
            "Verdict": row["verdict"],
            "Rows": count(row["rows"]),
            findings.words.events.capitalize(): count(row["events"]),
        }
        | answered(row, row["verdict"], MEASURES)
        for row in by_world(findings, table, flagged=False)
    )


def differences(findings: Findings, name: str) -> list[str]:
    """A sentence for each world that has a number."""
    sentences, chance = [], 1 - findings.settings.confidence
    tests = where(findings.subsets.differences, name=name)
    for row in by_world(findings, tests):
        if findings.verdicts.of(row["world"]) != "unsupported":
            p = "< 0.001" if row["p_value"] < 0.001 else f"= {readable(row['p_value'], 2)}"
            finding = "differ" if row["p_value"] < chance else "are not shown to differ"
            sentences.append(f"{row['sides']}: the ratios {finding} (p-value {p}).")
    return sentences


def emitters(findings: Findings) -> pd.DataFrame:
    """The largest first. An unsupported world has no numbers, and no share is taken of one."""
    whole, rows = findings.study.preindustrial, []
    table = findings.emitters.sort_values("warming", ascending=False, kind="stable")
    for row in by_world(findings, table):
        verdict = findings.verdicts.of(row["world"])
        has_both = "unsupported" not in (verdict, findings.verdicts.of(whole))
        rows.append(
            {
                "World": row["sides"],
                "Emitter": row["emitter"],
                "Global warming (°C)": readable(row["warming"], 2),
                **answered(row, verdict, MEASURES),
                "Share of all warming's effect": readable_percent(row["share_of_total"])
                if has_both
                else WITHHELD,
                "RR if added instead": ratio(row["added_risk_ratio"]) if has_both else WITHHELD,
            }
        )
    return pd.DataFrame(rows)


def uncertainty(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            "RR": with_interval(row),
            "Sampling and learners alone": ratio_span(
                row, "sampling_risk_ratio_lower", "sampling_risk_ratio_upper"
            ),
            **{
                f"From {source}".replace("_", " "): percent(row[f"{source}_share"], 0)
                for source in SOURCES
            },
        }
        for row in by_world(findings, findings.headline.reset_index())
    )


def both_ways(findings: Findings) -> pd.DataFrame:
    both = findings.answer.both_ways
    ways = {"With the surrounding days": True, "Without them": False}
    return pd.DataFrame(
        {"Worlds": sides}
        | {
            heading: with_interval(where(both, world=world, surrounding_days=has_them).iloc[0])
            for heading, has_them in ways.items()
        }
        for world, sides in findings.sides().items()
    )


def bounds(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            "Strength that erases the effect": percent(row["robustness_value"]),
            "Shift by one like the strongest predictor": stacked(
                percent(row["share_of_interval"], 0),
                findings.words.name(row["strongest"]),
            )
            if pd.notna(row["strongest"])
            else "none is held fixed",
            "Interval, allowing for that": ratio_span(row, "risk_ratio_lower", "risk_ratio_upper"),
        }
        for row in by_world(findings, findings.confounding.bounds)
    )


def claims(findings: Findings) -> pd.DataFrame:
    def end(row: Mapping[str, Any], name: str) -> str:
        learner, candidate = label_of(row[f"{name}_learner"]), row[f"{name}_candidate"]
        model = learner if pd.isna(candidate) else f"{learner} {candidate}"
        return stacked(ratio(row[name]), f"{model}, {row[f'{name}_estimator']}")

    headline = findings.headline
    left_out = findings.sensitivity.groupby("world")["risk_ratio"].agg(["min", "max"])
    left_out = left_out.reindex(headline.index)
    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            "Smallest claim": end(row, "smallest"),
            "Headline": with_interval(headline.loc[row["world"]]),
            "Largest claim": end(row, "largest"),
            "With a part left out": ratio_span(left_out.loc[row["world"]], "min", "max"),
        }
        for row in by_world(findings, findings.claims.claims)
    )
