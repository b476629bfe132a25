"""The headline without each block of years, and without the cluster that has most events."""

from dataclasses import replace

import pandas as pd

from butfor.arrays import Flags
from butfor.kinds.impacts.estimate import RATIO
from butfor.kinds.impacts.headline import over_learners
from butfor.kinds.impacts.specifications import Specifications
from butfor.learning.parallel import Compute
from butfor.study.settings import Settings

Part = tuple[str, str]


def leave_parts_out(specifications: Specifications, settings: Settings) -> pd.DataFrame:
    """A row per part and world. The response model is refitted, on the learners' same predictions.

    The ratio is NaN where the remaining rows cannot be fitted.
    """
    sample, cases = specifications.comparison.sample, specifications.cases
    parts = {("block", block): sample.blocks == block for block in sample.block_names}
    if settings.study.cluster:
        busiest = cases["cluster"] == cases.groupby("cluster")["event"].sum().idxmax()
        parts["cluster", cases.loc[busiest, "cluster_label"].iloc[0]] = busiest.to_numpy()
    shared = specifications, parts
    found = Compute.here(settings).map(_without, shared, list(parts), label="Leaving parts out")
    columns = ["world", "kind", "left_out", "rows", "events", *RATIO]
    return pd.concat(found.values(), ignore_index=True).reindex(columns=columns)


def _without(shared: tuple[Specifications, dict[Part, Flags]], part: Part) -> pd.DataFrame:
    main, rows = shared[0], shared[1][part]
    comparison, events = main.comparison, main.comparison.sample.events
    table = pd.DataFrame({"world": list(comparison.worlds)})
    if events[~rows].min() < events[~rows].max():
        fits = {name: replace(each, fit=each.fit.on(~rows)) for name, each in main.fits.items()}
        estimates = comparison.estimates(fits, comparison.worlds, ~rows)
        table = over_learners(estimates).rename(columns={"scenario": "world"})
    return table.assign(kind=part[0], left_out=part[1], rows=rows.sum(), events=events[rows].sum())
