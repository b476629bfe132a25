"""Tables of what the interval holds, and of what it cannot: omitted weather and omitted causes."""

import pandas as pd

from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.headline import SOURCES
from butfor.kinds.impacts.report.exhibits.cells import (
    in_world_order,
    ratio_span,
    stacked,
    with_interval,
)
from butfor.kinds.impacts.report.labels import comparisons
from butfor.kinds.impacts.report.selections import where
from butfor.report.numbers import number, percent
from butfor.report.words import Words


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
        for row in in_world_order(findings.headline.reset_index(), comparisons(findings))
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
        for world, sides in comparisons(findings).items()
    )


def bounds(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Worlds": row["sides"],
            "Strength that erases the effect": percent(row["robustness_value"]),
            "Shift by one like the strongest predictor": stacked(
                percent(row["share_of_interval"], 0),
                Words(findings.settings.study).name(row["strongest"]),
            )
            if pd.notna(row["strongest"])
            else "none is held fixed",
            "Interval, allowing for that": ratio_span(row, "risk_ratio_lower", "risk_ratio_upper"),
        }
        for row in in_world_order(findings.confounding.bounds, comparisons(findings))
    )


def strengths(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "World": row["sides"],
            "Predictor": Words(findings.settings.study).name(row["predictor"]),
            "On the outcome": percent(row["outcome_strength"], 2),
            "On the shift": percent(row["shift_strength"], 2),
            "Bound on log RR": number(row["bound"]),
            "Change on dropping it": number(row["actual_shift"]),
        }
        for row in in_world_order(findings.confounding.strengths, comparisons(findings))
    )
