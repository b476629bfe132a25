"""The Alberta study's settings, and any study's datasets, in memory."""

from pathlib import Path

from butfor.graph.running import InMemory
from butfor.kinds.impacts.kind import KIND
from butfor.sources.study_files import read_study_table
from butfor.study.settings import Settings
from butfor.workspace.config import load_study

ROOT = Path(__file__).parents[1]


def alberta(**overrides: object) -> Settings:
    return load_study(ROOT, "alberta", overrides).settings


def made(settings: Settings, *datasets: str, table=None) -> list:
    sources = {"world_tables": {}, "outside_predictions": {}, "linked": {}}
    table = read_study_table(settings.study, ROOT) if table is None else table
    run = InMemory(KIND, settings, sources | {KIND.table: table})
    run.make(*datasets)
    return [run.values[name] for name in datasets]
