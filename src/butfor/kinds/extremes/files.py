"""The files that a study of extremes names: finding them, and reading them as they are."""

from pathlib import Path

import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.grids import Grids
from butfor.kinds.extremes.inputs import Covariate
from butfor.kinds.extremes.settings import ExtremesStudy
from butfor.sources.areas import mean_of
from butfor.sources.netcdf import fields_named, is_netcdf, opened
from butfor.sources.shapes import Shape, read_area, with_companions
from butfor.tables.files import existing, matching_files, read_tables
from butfor.tables.reading import read_table

Files = dict[str, Path]


def table_files(study: ExtremesStudy, root: Path) -> Files:
    """A grid is cut to its shape as it is read."""
    files = matching_files(study.table, root, source=study.source)
    return files | (shape_files(study, root) if study.is_grid else {})


def read_observations(study: ExtremesStudy, root: Path) -> pd.DataFrame | Grids:
    files = matching_files(study.table, root, source=study.source)
    if not files:
        raise ButforError("The study names no `table`.")
    if any(map(is_netcdf, files)):
        for written in (written for written in files if not is_netcdf(written)):
            raise ButforError(f"{written} is not netCDF, unlike the other files.")
        return Grids(list(files.values()), read_study_shape(study, root))
    columns = [*study.placing_columns, *study.value_columns, *filter(None, [study.by])]
    columns += study.second().value_columns if study.together else []
    return read_tables(files, options=study.read, columns=columns)


def shape_files(study: ExtremesStudy, root: Path) -> Files:
    if not study.shape:
        return {}
    paths = with_companions(existing(study.shape, root))
    return {Path(study.shape).with_name(path.name).as_posix(): path for path in paths}


def read_study_shape(study: ExtremesStudy, root: Path) -> Shape | None:
    return read_area(existing(study.shape, root)) if study.shape else None


def covariate_files(study: ExtremesStudy, root: Path) -> Files:
    return {each.table: existing(each.table, root) for each in study.all_covariates if each.table}


def read_covariates(study: ExtremesStudy, root: Path) -> dict[str, pd.DataFrame]:
    """By column."""
    return {
        each.column: _read_covariate(each, existing(each.table, root), study)
        for each in study.all_covariates
        if each.table
    }


def _read_covariate(covariate: Covariate, path: Path, study: ExtremesStudy) -> pd.DataFrame:
    if not is_netcdf(path):
        expect = [covariate.column, covariate.year]
        return read_table(path, options=study.other_files, expect=expect)
    with opened([path]) as fields:
        values = mean_of(fields_named(covariate.column, fields))
    return pd.DataFrame({covariate.year: values.index.year, covariate.column: values.array})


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


def read_model_table(study: ExtremesStudy, root: Path) -> pd.DataFrame | Grids:
    if not model_files(study, root):
        return pd.DataFrame()
    return read_observations(study.of_models(), root)


def gmst_files(study: ExtremesStudy, root: Path) -> Files:
    return matching_files(study.models.gmst if study.models else [], root)


def read_gmst(study: ExtremesStudy, root: Path) -> dict[Path, pd.DataFrame | None]:
    """netCDF is left unread, for the worker that reads its model."""
    return {
        path: None if is_netcdf(path) else read_table(path, options=study.other_files)
        for path in gmst_files(study, root).values()
    }


def result_files(study: ExtremesStudy, root: Path) -> Files:
    observed = {study.results: existing(study.results, root)} if study.results else {}
    return observed | matching_files(study.models.results if study.models else [], root)


def read_results(study: ExtremesStudy, root: Path) -> dict[str, pd.DataFrame]:
    """WWA's tables, by their paths as written."""
    files = result_files(study, root).items()
    return {written: read_table(path, options=study.other_files) for written, path in files}
