"""The events and the effect in each cell of a grid, for the map."""

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.kinds.impacts.changes import Change
from butfor.kinds.impacts.estimate import warmer_and_cooler
from butfor.kinds.impacts.specifications import Specifications
from butfor.study.observations import Observations
from butfor.study.settings import Settings
from butfor.tables.coordinates import together

CELLS_ACROSS = 24
FEWEST_ROWS = 20  # below which a cell's ratio is close to that of single rows, and as arbitrary
_SIZES = np.outer(10.0 ** np.arange(-3, 2), [1, 2, 5]).ravel()  # degrees


def map_effect(
    specifications: Specifications, found: Observations, settings: Settings
) -> pd.DataFrame:
    """By world and cell: its south-west corner, `size`, `rows`, `events` and `risk_ratio`.

    The ratio is made as the headline's estimate is.
    """
    comparison = specifications.comparison
    position = found.columns[settings.study.position_columns]
    if position.empty or len(position.dropna().drop_duplicates()) < 2:
        return pd.DataFrame(columns=["world", "latitude", "longitude", "risk_ratio"])
    position = position.set_axis(["latitude", "longitude"], axis=1).astype(float)
    position["longitude"] = together(position["longitude"])
    size = _SIZES[_SIZES.searchsorted((position.max() - position.min()).max() / CELLS_ACROSS)]
    cell = [np.floor((position[name] / size).round(6)) * size for name in position]
    cells = pd.Series(comparison.sample.events * 1.0, position.index).groupby(cell)
    counts, codes = cells.agg(rows="size", events="sum"), cells.ngroup().fillna(-1).astype(int) + 1
    fits, tables = specifications.fits.values(), []

    def mean_log(change: Change | None) -> Floats:
        sums = [np.bincount(codes, each.population.weights * each.risks(change)) for each in fits]
        return np.asarray(np.log(np.array(sums)[:, 1:]).mean(axis=0))

    for world, is_warmer in comparison.worlds.items():
        logs = mean_log(None), mean_log(specifications.changes[world])
        warmer, cooler = warmer_and_cooler(*logs, is_warmer=is_warmer)
        ratio = np.where(counts["rows"] >= FEWEST_ROWS, np.exp(warmer - cooler), np.nan)
        tables.append(counts.assign(world=world, size=size, risk_ratio=ratio).reset_index())
    return pd.concat(tables, ignore_index=True)
