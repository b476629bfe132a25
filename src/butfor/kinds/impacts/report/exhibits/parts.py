"""Tables of the parts of the answer: sets of rows, and emitters."""

import pandas as pd

from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.exhibits.cells import WITHHELD, answered, in_world_order, stacked
from butfor.kinds.impacts.report.labels import comparisons, noun
from butfor.kinds.impacts.report.selections import where
from butfor.report.numbers import count, ratio, readable, readable_percent

MEASURES = {"RR": "risk_ratio", "Attributable": "attributable"}


def levels(findings: Findings, question: str, name: str | None = None) -> pd.DataFrame:
    """An unsupported level has its reasons, and no number."""
    table = where(findings.levels, question=question, **({"name": name} if name else {}))
    return pd.DataFrame(
        {
            "World": row["sides"],
            "Group": stacked(row["definition"], row["reasons"]),
            "Verdict": row["verdict"],
            "Rows": count(row["rows"]),
            noun(findings).capitalize(): count(row["events"]),
        }
        | answered(row, row["verdict"], MEASURES)
        for row in in_world_order(table, comparisons(findings, flagged=False))
    )


def differences(findings: Findings, name: str) -> list[str]:
    """A sentence for each world that has a number."""
    sentences, chance = [], 1 - findings.settings.confidence
    tests = where(findings.subsets.differences, name=name)
    for row in in_world_order(tests, comparisons(findings)):
        if findings.verdicts.of(row["world"]) != "unsupported":
            p = "< 0.001" if row["p_value"] < 0.001 else f"= {readable(row['p_value'], 2)}"
            finding = "differ" if row["p_value"] < chance else "are not shown to differ"
            sentences.append(f"{row['sides']}: the ratios {finding} (p-value {p}).")
    return sentences


def emitters(findings: Findings) -> pd.DataFrame:
    """The largest first. An unsupported world has no numbers, and no share is taken of one."""
    whole, rows = findings.settings.study.preindustrial, []
    table = findings.emitters.sort_values("warming", ascending=False, kind="stable")
    for row in in_world_order(table, comparisons(findings)):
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
