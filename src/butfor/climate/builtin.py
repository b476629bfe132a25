"""The warming that butfor ships with. figures/README.md gives the tables' sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.messages import nearest, shown

LAST_ASSESSED_YEAR = 2024
LAST_YEAR = LAST_ASSESSED_YEAR + 10
RECENT_RATE = 0.027  # K a year, as assessed for 2015 to 2024
# The 5th and 95th percentiles of human-induced warming, as multiples of its best estimate.
HUMAN_RANGE = (1.0 / 1.22, 1.5 / 1.22)

MARGIN = 3.0  # degrees: near a border, the neighbouring region's warming may be the better one

HUMAN_CITATION = (
    "Human-induced global warming is from Forster et al. (2025), Indicators of Global Climate "
    f"Change 2024, extended past {LAST_ASSESSED_YEAR} at {RECENT_RATE} °C a year."
)
ATLAS_CITATION = "the IPCC WGI Atlas (Iturbide et al. 2022, doi:10.1038/s41597-022-01739-y)"
PATTERN_CITATION = (
    "The region's warming per degree of global warming is the mean of 35 CMIP6 models over land, "
    f"from {ATLAS_CITATION} and Hauser's global means (doi:10.5281/zenodo.5532894), under CC "
    "BY-SA 4.0."
)
CITATION = f"{HUMAN_CITATION} {PATTERN_CITATION}"
SCALING_CITATION = (
    "The models' response of extremes is that of CMIP6, from the tables behind chapter 11 of the "
    "IPCC's sixth assessment (Hauser, doi:10.5281/zenodo.4603427), under CC BY-SA 4.0."
)


@dataclass(frozen=True)
class Pattern:
    """How one IPCC reference region's land warms with the globe."""

    region: str
    name: str
    by_month: pd.Series
    """K per K of global warming, for months 1 to 12."""
    spread: float
    """The climate models' standard deviation, as a share of their mean."""
    past: float
    """The factor on all human influence so far. It is mostly aerosols', so CO2 alone lacks it."""


def human_warming(years: ArrayLike) -> Floats:
    """Human-induced global warming in K above 1850-1900. Years before 1850 count as 1850."""
    wanted, table = np.asarray(years, dtype=float), _table("human_warming")
    if (wanted > LAST_YEAR).any():
        raise ButforError(
            f"The built-in warming ends in {LAST_YEAR}, but {np.nanmax(wanted):.0f} is asked for."
        )
    beyond = RECENT_RATE * np.maximum(wanted - LAST_ASSESSED_YEAR, 0)
    return np.asarray(np.interp(wanted, table.index, table["warming"]) + beyond)


def regions() -> dict[str, str]:
    """The name of each IPCC reference region, by its acronym."""
    return dict(_table("regional_warming")["name"])


def regional_pattern(region: str) -> Pattern:
    """The pattern of a region given by its acronym or its name, in any case."""
    known = {each.casefold(): key for key, name in regions().items() for each in (key, name)}
    if not (acronym := known.get(region.strip().casefold())):
        raise ButforError(
            f"`region` is {shown(region)}, which is no IPCC reference region over land. "
            f"{nearest(region.upper(), list(regions()))} docs/reference/regions.md lists them."
        )
    row = _table("regional_warming").loc[acronym]
    by_month = row["jan":"dec"].astype(float).set_axis(range(1, 13))
    return Pattern(acronym, row["name"], by_month, float(row["spread"]), float(row["past"]))


def region_outlines() -> pd.Series:
    return _table("regional_outlines")["outline"].map(shapely.from_wkt)


def in_regions(north: ArrayLike, east: ArrayLike, margin: float = 0) -> pd.DataFrame:
    """By place and region, whether it lies there or within so many degrees of it."""
    found = {}
    for region, outline in region_outlines().items():
        area = outline.buffer(margin) if margin else outline
        turned = (np.ravel(east) - area.bounds[0]) % 360 + area.bounds[0]
        found[region] = shapely.intersects_xy(area, turned, np.ravel(north))
    return pd.DataFrame(found)


def extreme_scaling(index: str, where: Sequence[str]) -> pd.DataFrame:
    """By region, CMIP6's `mean` and `sd` of an index's change per K. No region means all."""
    table = _table("extreme_scaling").loc[index].set_index("region")
    return table.loc[list(where or regions()), ["mean", "sd"]]


@cache
def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("figures") / f"{name}.csv", index_col=0)
