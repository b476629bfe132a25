"""The Alberta study, trained in memory, for the benchmarks of the simulation."""

from pathlib import Path

from butfor.kinds.impacts.analysis import prepare
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.propensity import spline_propensity
from butfor.kinds.impacts.simulation import Experiment
from butfor.kinds.impacts.training import train
from butfor.sources.study_files import read_study_table
from butfor.study.settings import Settings
from butfor.workspace.config import load_study

ROOT = Path(__file__).parents[1]


def alberta(**overrides: object) -> Settings:
    return load_study(ROOT, "alberta", overrides).settings


def trained(settings: Settings) -> Experiment:
    _, worlds, folds = prepare(read_study_table(settings.study, ROOT), settings, {})
    propensity = spline_propensity(worlds, folds, settings)
    comparison = Comparison.of(worlds, folds, propensity, settings).in_main_scenarios()
    return Experiment.of(comparison, *train(comparison, settings), settings)
