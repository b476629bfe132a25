"""The files that a study names: finding them, and reading them as they are."""

from pathlib import Path

import pandas as pd

from butfor.errors import ButforError
from butfor.sources.atlas import atlas_files, read_atlas_warming
from butfor.study.events import DAILY, Study
from butfor.study.worlds import AtlasWarming, WarmingTable, World
from butfor.tables.files import existing, matching_files, read_tables
from butfor.tables.reading import read_table


def table_files(study: Study, root: Path) -> dict[str, Path]:
    return matching_files(study.table, root, source=study.source)


def world_files(study: Study, root: Path) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for world in study.worlds.values():
        if isinstance(world.warming, AtlasWarming):
            folder = Path(world.warming.atlas)
            for runs in atlas_files(world.warming, root).values():
                files |= {(folder / path.name).as_posix(): path for path in runs.values()}
        elif written := _world_file(world):
            files[written] = existing(written, root)
    if study.daily_table:
        files[study.daily_table] = existing(study.daily_table, root)
    return files


def prediction_files(study: Study, root: Path) -> dict[str, Path]:
    return {written: existing(written, root) for written in study.predictions.values()}


def read_study_table(study: Study, root: Path) -> pd.DataFrame:
    """The rows of the study's table, from one file or several."""
    files = table_files(study, root)
    if not files:
        raise ButforError("The study names no `table`.")
    return read_tables(files, options=study.read, columns=study.named_columns)


def read_world_tables(study: Study, root: Path) -> dict[str, pd.DataFrame]:
    """For each world that needs a table: its rows, warming or emissions. And the daily one."""
    tables = {}
    for name, world in study.worlds.items():
        if isinstance(world.warming, AtlasWarming):
            tables[name] = read_atlas_warming(world.warming, root)
        elif written := _world_file(world):
            tables[name] = _read_companion(written, study, root)
    if study.daily_table:
        tables[DAILY] = _read_companion(study.daily_table, study, root)
    return tables


def read_outside_predictions(study: Study, root: Path) -> dict[str, pd.DataFrame]:
    """The tables under `predictions`."""
    return {name: _read_companion(path, study, root) for name, path in study.predictions.items()}


def _read_companion(written: str, study: Study, root: Path) -> pd.DataFrame:
    expect = [*study.named_columns, *study.warming_keys, "warming", "world", "probability"]
    expect += [name for w in study.worlds.values() if w.emitter for name in w.emitter.columns]
    return read_table(existing(written, root), options=study.other_files, expect=expect)


def _world_file(world: World) -> str | None:
    if world.emitter:
        return world.emitter.table
    return world.warming.table if isinstance(world.warming, WarmingTable) else world.table
