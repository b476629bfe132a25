"""The files that a study of extremes names: finding them, and reading them as they are."""

from pathlib import Path

import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.sources.areas import read_cells
from butfor.sources.shapes import Shape, read_area
from butfor.tables.files import existing, matching_files, read_tables
from butfor.tables.reading import read_table

Files = dict[str, Path]


def table_files(study: ExtremesStudy, root: Path) -> Files:
    """A grid is cut to its shape as it is read."""
    files = matching_files(study.table, root, source=study.source)
    return files | (shape_files(study, root) if study.is_grid else {})


def read_observations(study: ExtremesStudy, root: Path) -> pd.DataFrame:
    files = matching_files(study.table, root, source=study.source)
    if not files:
        raise ButforError("The study names no `table`.")
    if study.is_grid:
        if study.variable.otherwise:
            raise ButforError("A grid's `variable` is one name. Merge its parts first.")
        shape, name = read_study_shape(study, root), study.variable.column
        return read_cells(list(files.values()), name, box=study.box, shape=shape)
    columns = [*study.placing_columns, *study.value_columns, *filter(None, [study.by])]
    return read_tables(files, options=study.read, columns=columns)


def shape_files(study: ExtremesStudy, root: Path) -> Files:
    return {study.shape: existing(study.shape, root)} if study.shape else {}


def read_study_shape(study: ExtremesStudy, root: Path) -> Shape | None:
    return read_area(existing(study.shape, root)) if study.shape else None


def covariate_files(study: ExtremesStudy, root: Path) -> Files:
    return {each.table: existing(each.table, root) for each in study.all_covariates if each.table}


def read_covariates(study: ExtremesStudy, root: Path) -> dict[str, pd.DataFrame]:
    """By column."""
    return {
        each.column: read_table(
            existing(each.table, root), options=study.other_files, expect=[each.column, each.year]
        )
        for each in study.all_covariates
        if each.table
    }


def emission_files(study: ExtremesStudy, root: Path) -> Files:
    return {e.table: existing(e.table, root) for e in study.emitters.values() if e.table}


def read_emissions(study: ExtremesStudy, root: Path) -> dict[str, pd.DataFrame]:
    """By world."""
    return {
        world: read_table(existing(e.table, root), options=study.other_files, expect=e.columns)
        for world, e in study.emitters.items()
        if e.table
    }


def model_files(study: ExtremesStudy, root: Path) -> Files:
    return matching_files(study.models.table if study.models else [], root)


def read_model_table(study: ExtremesStudy, root: Path) -> pd.DataFrame:
    if not model_files(study, root):
        return pd.DataFrame()
    if study.of_models().is_grid:
        raise ButforError("`models.table` takes tables of series, not grids. Average them first.")
    return read_observations(study.of_models(), root)


def result_files(study: ExtremesStudy, root: Path) -> Files:
    observed = {study.results: existing(study.results, root)} if study.results else {}
    return observed | matching_files(study.models.results if study.models else [], root)


def read_results(study: ExtremesStudy, root: Path) -> dict[str, pd.DataFrame]:
    """WWA's tables, by their paths as written."""
    files = result_files(study, root).items()
    return {written: read_table(path, options=study.other_files) for written, path in files}
