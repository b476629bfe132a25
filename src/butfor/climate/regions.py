"""Refusing a region's warming for rows that lie elsewhere. Many acronyms differ by one letter."""

from pathlib import Path

import numpy as np
import pandas as pd

from butfor.climate.builtin import regional_pattern, regions
from butfor.errors import ButforError
from butfor.messages import shown
from butfor.study.events import Study
from butfor.study.worlds import AtlasWarming

MARGIN = 3.0  # degrees: near a border, the neighbour's warming may be the better one


def refuse_other_region(columns: pd.DataFrame, study: Study) -> None:
    if not study.coordinates:
        return
    north, east = columns[study.position_columns].dropna().to_numpy(float).T[..., None]
    boxes = pd.read_csv(Path(__file__).with_name("figures") / "regional_bounds.csv", index_col=0)

    def near(box: pd.DataFrame, margin: float, side: int = 1) -> pd.Series:
        """By region, the share of the rows in its box."""
        south, top, west, edge = box.to_numpy().T + margin * np.array([[-1], [1], [-1], [1]])
        inside = (south <= north) & (north <= top) & ((side * east - west) % 360 <= edge - west)
        return pd.Series(inside.mean(axis=0), box.index)

    for region in boxes.index.intersection(_regions_in_use(study)) if len(north) else []:
        if near(boxes.loc[[region]], MARGIN).item() >= 0.5:
            continue
        shares, advice = near(boxes, 0), ""
        if near(boxes.loc[[region]], MARGIN, side=-1).item() >= 0.5:
            advice = " They would lie in it if their longitudes had the other sign: west is minus."
        elif shares.max() > 0.5:
            advice = f" Most lie in or near {_called(str(shares.idxmax()))}."
        raise ButforError(
            f"The warming is that of {_called(region)}, but most rows lie far outside it.{advice} "
            "Check `region` and `coordinates`. For rows in several regions, give a table of their "
            "`warming`."
        )


def _regions_in_use(study: Study) -> list[str]:
    worlds = study.worlds.values()
    named = [
        each.warming.region.upper() for each in worlds if isinstance(each.warming, AtlasWarming)
    ]
    if any(each.is_built_in for each in worlds):
        named.append(regional_pattern(study.region or "").region)
    return named


def _called(region: str) -> str:
    return f"{shown(region)} ({regions()[region]})"
