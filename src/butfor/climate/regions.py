"""Refusing a region's warming for rows that lie elsewhere. Many acronyms differ by one letter."""

import pandas as pd

from butfor.climate.builtin import MARGIN, in_regions, region_outlines, regional_pattern, regions
from butfor.errors import ButforError
from butfor.messages import shown
from butfor.study.events import Study
from butfor.study.worlds import AtlasWarming


def refuse_other_region(columns: pd.DataFrame, study: Study) -> None:
    if not study.coordinates:
        return
    north, east = columns[study.position_columns].dropna().to_numpy(float).T

    def near(margin: float, side: int = 1) -> pd.Series:
        """By region, the share of the rows in it."""
        return in_regions(north, side * east, margin).mean()

    for region in (
        region_outlines().index.intersection(_regions_in_use(study)) if len(north) else []
    ):
        if near(MARGIN)[region] >= 0.5:
            continue
        shares, advice = near(0), ""
        if near(MARGIN, side=-1)[region] >= 0.5:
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
