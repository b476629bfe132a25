"""From each design's table to the rows and predictors that a forecast uses."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from butfor.climate.checks import refuse_impossible_humidity
from butfor.climate.predictors import derive_predictors
from butfor.errors import ButforError
from butfor.kinds.forecast.features import HAS_WEATHER
from butfor.kinds.forecast.holdout import default_cutoff, roles
from butfor.study.columns import declared
from butfor.study.conditions import Condition
from butfor.study.duplicates import refuse_copies
from butfor.study.events import Study
from butfor.study.observations import Observations, observe
from butfor.study.settings import Settings
from butfor.study.table import EVERY_OTHER
from butfor.tables.headers import header_key


@dataclass(frozen=True)
class Rows:
    cases: pd.DataFrame
    """As `Observations.cases`, with `design`, `role`, and any `latitude` and `longitude`."""
    left_out: pd.DataFrame

    def by_design(self) -> Iterator[tuple[str, slice]]:
        """Each design's rows, here and in the predictors. A slice selects them without a copy."""
        for design, index in self.cases.groupby("design", sort=False).indices.items():
            yield design, slice(index[0], index[-1] + 1)


def prepare_rows(
    tables: Mapping[str, pd.DataFrame], settings: Settings
) -> tuple[Rows, pd.DataFrame]:
    """The rows, and their predictors."""
    study, options = settings.study, settings.forecast.given(settings.study)
    cutoff = options.stated_cutoff
    if options.fires:
        study = study.model_copy(update={"where": [*study.where, Condition(column=HAS_WEATHER)]})
    study = with_predictors(study, _named_predictors(tables.values(), study))
    cases, left_out, predictors = [], [], []
    for design, table in tables.items():
        found = observe(table, study)
        refuse_impossible_humidity(found.columns, study, rows=pd.Index(found.cases["id"]))
        if not options.fires:  # a built table draws its own rows
            refuse_copies(table, found.cases, study)
        cutoff = cutoff or default_cutoff(found.cases)
        role = roles(found.cases, cutoff)
        position = dict(zip(("latitude", "longitude"), study.position_columns, strict=False))
        placed = {name: found.columns[column] for name, column in position.items()}
        cases.append(found.cases.assign(design=design, role=role, **placed))
        left_out.append(found.left_out.assign(design=design))
        predictors.append(_predictors(found, study))
    return Rows(_stacked(cases), _stacked(left_out)), _stacked(predictors)


def with_predictors(study: Study, names: Iterable[str]) -> Study:
    return study.model_copy(update={"predictors": list(names)})


def single_precision(predictors: pd.DataFrame) -> pd.DataFrame:
    """Halves a large table. New rows are rounded alike, so that they take the same splits."""
    return predictors.astype(dict.fromkeys(predictors.select_dtypes("number"), "float32"))


def _named_predictors(tables: Iterable[pd.DataFrame], study: Study) -> list[str]:
    """`*` stands for every column that holds values and has no other part in the study."""
    named = [name for name in study.predictors if name != EVERY_OTHER]
    if named == study.predictors:
        return named
    tested = [condition.column for condition in (study.condition, *study.where)]
    placing = filter(None, (*study.placing_columns, study.cluster))
    taken = set(map(header_key, (*named, *tested, *placing)))
    spelling = {header_key(name): name for name in (*study.columns, *study.weather_columns)}
    tables = list(tables)
    others = [
        spelling.get(header_key(header), header)
        for header in map(str, tables[0])
        if header_key(header) not in taken
        and all(declared(t, header, study).count() for t in tables)
    ]
    if not named + others:
        raise ButforError("The table has no column left to be a predictor.")
    return named + others


def _predictors(found: Observations, study: Study) -> pd.DataFrame:
    """One at a time, so that a large table is never whole in double precision."""
    alone = (with_predictors(study, [name]) for name in study.predictors)
    month = found.cases["month"]
    return pd.concat(
        [
            single_precision(derive_predictors(found.columns[one.predictor_columns], month, one))
            for one in alone
        ],
        axis=1,
    )


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return parts[0] if len(parts) == 1 else pd.concat(parts, ignore_index=True)
