"""One event, in words. It only ever gets a range: a single model's number would be arbitrary."""

from typing import Any

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import nearest, shown


def describe_event(claims: pd.DataFrame, worlds: dict[str, Any], identifier: str) -> str:
    """From `Claims.row_claims`, and the worlds of results.json."""
    rows = claims[claims["id"].str.casefold() == identifier.strip().casefold()]
    if rows.empty:
        ids = list(claims.loc[claims["event"], "id"].unique())
        raise ButforError(
            f"No row in use has the id {shown(identifier)}; it may be among those left out.\n"
            f"{nearest(identifier, ids)}"
        )
    first = rows.iloc[0]
    if first["good_candidates"] < 2:
        raise ButforError(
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
    return f"{compared} ({world['verdict']}): {row.smallest:.2f} to {row.largest:.2f}{conflict}"
