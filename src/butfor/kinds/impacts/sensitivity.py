"""The headline without each block of years, and without the cluster that has most events."""

import pandas as pd

from butfor.arrays import Flags
from butfor.errors import ButforError
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimate import RATIO
from butfor.kinds.impacts.headline import over_learners
from butfor.kinds.impacts.specifications import Specifications
from butfor.kinds.impacts.training import Training, held_out
from butfor.learning.blocks import Folds
from butfor.learning.crossfit import Choices
from butfor.learning.parallel import Compute
from butfor.study.settings import Settings

Part = tuple[str, str]


def leave_parts_out(
    specifications: Specifications, folds: Folds, training: Training, settings: Settings
) -> pd.DataFrame:
    """A row per part and world. Every learner is refitted, with the hyperparameters it had.

    The ratio is NaN where the remaining rows cannot be fitted.
    """
    comparison, cases = specifications.main.comparison, folds.cases
    parts = {("block", b): comparison.sample.blocks == b for b in comparison.sample.block_names}
    if settings.study.cluster:
        busiest = cases["cluster"] == cases.groupby("cluster")["event"].sum().idxmax()
        parts["cluster", cases.loc[busiest, "cluster_label"].iloc[0]] = busiest.to_numpy()
    shared = (comparison.in_main_scenarios(), training.hyperparameters(), parts)
    headlines = Compute.of(settings).map(_without, shared, list(parts), label="Leaving parts out")
    tables = [
        table.assign(
            kind=kind,
            left_out=name,
            rows=parts[kind, name].sum(),
            events=cases["event"][parts[kind, name]].sum(),
        )
        for (kind, name), table in headlines.items()
    ]
    columns = ["world", "kind", "left_out", "rows", "events"]
    return pd.concat(tables, ignore_index=True).reindex(columns=[*columns, *RATIO])


def _without(shared: tuple[Comparison, Choices, dict[Part, Flags]], part: Part) -> pd.DataFrame:
    whole, choices, parts = shared
    comparison = whole.subset(~parts[part])
    sample = comparison.sample
    try:
        predictions = held_out(sample, sample.events, choices, seed=whole.seed)
    except ButforError:
        return pd.DataFrame({"world": list(whole.worlds)})
    estimates = pd.concat(map(comparison.targeted, predictions.values()))
    return over_learners(estimates).rename(columns={"scenario": "world"})
