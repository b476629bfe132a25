"""The Alberta study, trained in memory, for the benchmarks of the simulation."""

from pathlib import Path

from butfor.graph.running import InMemory
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.kind import KIND
from butfor.kinds.impacts.simulation import Experiment
from butfor.kinds.impacts.training import train
from butfor.sources.study_files import read_study_table
from butfor.study.settings import Settings
from butfor.workspace.config import load_study

ROOT = Path(__file__).parents[1]


def alberta(**overrides: object) -> Settings:
    return load_study(ROOT, "alberta", overrides).settings


def made(settings: Settings, *datasets: str) -> list:
    sources = {"world_tables": {}, "outside_predictions": {}}
    run = InMemory(KIND, settings, sources | {KIND.table: read_study_table(settings.study, ROOT)})
    run.make(*datasets)
    return [run.values[name] for name in datasets]


def trained(settings: Settings) -> Experiment:
    *parts, surroundings = made(settings, "worlds", "folds", "propensity", "surroundings")
    comparison = Comparison.of(*parts, settings).in_main_scenarios()
    return Experiment.of(comparison, *train(comparison, settings), surroundings, settings)
