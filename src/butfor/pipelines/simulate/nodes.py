from collections.abc import Callable, Iterator

import pandas as pd

from butfor.attribution.estimators import Comparison
from butfor.attribution.simulation import Experiment, replicates_wanted, run_replicates
from butfor.attribution.simulation_summary import Simulation, summarise
from butfor.attribution.training import Candidates, Training
from butfor.climate.worlds import Worlds
from butfor.errors import ButforError
from butfor.inputs.settings import Settings
from butfor.learning.blocks import Folds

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
