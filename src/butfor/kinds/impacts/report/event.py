"""One event, in words. It only ever gets a range: a single model's number would be arbitrary.

The question that can be answered is about its class: all rows in weather at least as severe.
"""

from typing import Any

import pandas as pd

from butfor.answers.interval import Interval
from butfor.report.numbers import bracketed, count, level, ratio, span
from butfor.study.groups import rows_named


def describe_event(claims: pd.DataFrame, worlds: dict[str, Any], identifier: str) -> str:
    """From `Claims.row_claims`, and the worlds of results.json."""
    rows = rows_named(claims, identifier)
    first = rows.iloc[0]
    if first["good_candidates"] < 2:
        return (
            "Only one model predicts about as well as the best, so there is no range to give.\n"
            "Run the study with more `candidates` or `learners`."
        )
    heading = (
        f"{first['id']} ({'an event' if first['event'] else 'not an event'}): risk ratios by the "
        f"{first['good_candidates']} models that predict about as well as the best"
    )
    lines = [f"  {_in_world(worlds[row.world], row)}" for row in rows.itertuples()]
    caveat = "These ranges show the choice of model alone. They are not confidence intervals."
    return "\n".join([heading, *lines, caveat])


def _in_world(world: dict[str, Any], row: Any) -> str:
    compared = f"{world['warmer']} over {world['cooler']}"
    if world["verdict"] == "unsupported":
        return f"{compared}: unsupported. {' '.join(world['reasons'])}"
    conflict = ", so they disagree on the direction" if row.smallest < 1 < row.largest else ""
    ends = [f"{end:.2f}" for end in (row.smallest, row.largest)]
    if set(ends) == {"1.00"}:  # as for one emitter
        ends = [ratio(row.smallest), ratio(row.largest)]
    return f"{compared}: {span(*ends)}{conflict}"


def describe_class(levels: pd.DataFrame, results: dict[str, Any]) -> str:
    """From the judged levels of one `focus`."""
    first, outcome = levels.iloc[0], results.get("outcome")
    lines = [
        f"Events like it: the {first['rows']:,} rows with {first['definition']}. They hold "
        f"{count(first['events'])} {outcome['noun'] if outcome else 'events'}.",
        f"Their risk ratio, with its {level(results['settings']['confidence'])} interval:",
    ]
    lines += [f"  {_of_class(results['worlds'][row.world], row)}" for row in levels.itertuples()]
    return "\n".join(lines)


def _of_class(world: dict[str, Any], row: Any) -> str:
    reasons = [*(world["reasons"] if world["verdict"] == row.verdict else []), row.reasons]
    found = Interval.of_row(row._asdict(), "risk_ratio")
    answer = "" if row.verdict == "unsupported" else f"{bracketed(found, ratio)}, "
    compared = f"{world['warmer']} over {world['cooler']}"
    return f"{compared}: {answer}{row.verdict}. {' '.join(reasons).strip()}".rstrip()
