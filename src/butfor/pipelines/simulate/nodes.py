from collections.abc import Callable, Iterator

import pandas as pd

from butfor.climate.worlds import Worlds
from butfor.errors import ButforError
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.simulation import Experiment, replicates_wanted, run_replicates
from butfor.kinds.impacts.simulation_summary import Simulation, summarise
from butfor.kinds.impacts.training import Candidates, Training
from butfor.learning.blocks import Folds
from butfor.study.settings import Settings

Loaders = dict[str, Callable[[], pd.DataFrame]]


def simulate(
    worlds: Worlds,
    folds: Folds,
    propensity: pd.DataFrame,
    candidates: Candidates,
    training: Training,
    finished: Loaders,
    settings: Settings,
) -> Iterator[dict[str, pd.DataFrame]]:
    """Kedro saves each replicate as it is yielded, so an interrupted run loses none."""
    comparison = Comparison.of(worlds, folds, propensity, settings)
    experiment = Experiment.of(comparison, candidates, training, settings)
    for name, records in run_replicates(experiment, settings, finished=finished):
        yield {name: records}


def summarise_wanted(replicates: Loaders, settings: Settings) -> Simulation:
    """A longer run may have left more replicates than this one asks for."""
    names = [replicate.name for replicate in replicates_wanted(settings)]
    if not set(names) <= set(replicates):
        raise ButforError("Some replicates are missing. Run the whole pipeline `simulate`.")
    return summarise(replicates[name]() for name in names)
