"""Public records of fires, weather and geography, read as their publishers serve them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.messages import about, nearest, refuse_cells, shown
from butfor.sources.study_files import read_study_table
from butfor.study.columns import declared
from butfor.study.events import Study
from butfor.study.forecast import Fires, StationWeather
from butfor.study.settings import Settings
from butfor.tables.headers import has_column, header_key
from butfor.tables.reading import read_table
from butfor.tables.times import read_times
from butfor.tables.values import numbers, refuse_fill_values

POSITION = ["latitude", "longitude"]
PLACE_AND_DAY = [*POSITION, "date"]

_POSITION_IN_TITLE = re.compile(r"LAT/LON: *(-?\d+\.?\d*) */ *(-?\d+\.?\d*)", re.IGNORECASE)
_COUNTRY_NAMES = ("admin", "name", "name_long")

# The dryness indices read these variables, so their units matter.
_BOUNDS = {
    "maximum_temperature": (-90, 60, "degC"),
    "dew_point": (-90, 40, "degC"),
    "precipitation": (0, 2000, "mm"),
}


@dataclass(frozen=True)
class Surroundings:
    """What describes any place and day. Lines are arrays of (longitude, latitude)."""

    weather: pd.DataFrame  # latitude, longitude, date, and a column for each variable
    surface: list[pd.DataFrame]  # the same, for each file
    coastline: list[Floats]


@dataclass(frozen=True)
class FireRecords:
    detections: pd.DataFrame  # latitude, longitude, date, type
    border: list[Floats]
    surroundings: Surroundings


def read_forecast_source(settings: Settings, root: Path) -> pd.DataFrame | FireRecords:
    """The study's table, or the records to build one from."""
    study, fires = settings.study, settings.forecast.fires
    if not fires:
        return read_study_table(study, root)
    files = fires.files(root)
    return FireRecords(
        read_detections(files["detections"].values(), study),
        read_border(root / fires.borders, fires.country),
        read_surroundings(fires, study, root),
    )


def read_surroundings(fires: Fires, study: Study, root: Path) -> Surroundings:
    files = fires.files(root, kinds=["weather", "surface", "coastline"])
    features = _features(root / fires.coastline)
    return Surroundings(
        read_weather(files["weather"].values(), fires.weather, study),
        [read_surface(path, study) for path in files["surface"].values()],
        _lines_of(features, fires.coastline),
    )


def read_detections(paths: Iterable[Path], study: Study) -> pd.DataFrame:
    """FIRMS archive files of any sensor, in order of date and place."""
    parts = []
    for path in paths:
        table = read_table(path, options=study.read)
        with about(path.name):
            found = places_and_days(table, study, date="acq_date")
            parts.append(found.assign(type=_present(_measured(table, "type", study))))
    ordered = pd.concat(parts).sort_values(["date", *POSITION, "type"])
    return ordered.drop_duplicates(ignore_index=True)


def read_weather(paths: Iterable[Path], weather: StationWeather, study: Study) -> pd.DataFrame:
    """A row for each station and day. A station is known by its position."""
    parts = []
    for path in paths:
        table = read_table(path, options=study.read)
        with about(path.name):
            if not has_column(table, "latitude"):
                table = table.assign(**_position_in_title(path, study))
            found = places_and_days(table, study, date=weather.date)
            for name, header in weather.variables.items():
                found[name] = _plausible(_measured(table, header, study), name)
            parts.append(found)
    with about("The weather"):
        return _once_a_day(pd.concat(parts))


def read_surface(path: Path, study: Study) -> pd.DataFrame:
    """A long table, such as NDVI by cell and date. Every other column is a variable."""
    table = read_table(path, options=study.read)
    with about(path.name):
        found = places_and_days(table, study, date="date")
        for header in table:
            if header_key(header) not in PLACE_AND_DAY:
                found[header_key(header)] = _measured(table, header, study)
        return _once_a_day(found)


def places_and_days(table: pd.DataFrame, study: Study, *, date: str) -> pd.DataFrame:
    found = {}
    for name, limit in zip(POSITION, (90, 180), strict=True):
        found[name] = _present(_measured(table, name, study))
        refuse_cells(found[name], found[name].abs() > limit, f"is outside -{limit} to {limit}.")
    written = declared(table, date, study)
    days = read_times(written, order=study.dates)["date"].dt.normalize()
    refuse_cells(written, days.isna(), "gives no day.")
    return pd.DataFrame(found).assign(date=days)


def read_border(path: Path, country: str) -> list[Floats]:
    """The rings of one country, from a GeoJSON file of countries."""
    by_name = {
        str(value).casefold(): feature
        for feature in _features(path)
        for key, value in (feature.get("properties") or {}).items()
        if key.casefold() in _COUNTRY_NAMES
    }
    if country.casefold() not in by_name:
        raise ButforError(f"{path.name} has no {shown(country)}. {nearest(country, by_name)}")
    return _lines_of([by_name[country.casefold()]], path.name)


def _measured(table: pd.DataFrame, name: str, study: Study) -> pd.Series:
    values = numbers(declared(table, name, study)).astype(float)
    refuse_fill_values(values)
    return values


def _present(values: pd.Series) -> pd.Series:
    refuse_cells(values, values.isna(), "cannot stand in this column.")
    return values


def _plausible(values: pd.Series, variable: str) -> pd.Series:
    if variable in _BOUNDS:
        low, high, units = _BOUNDS[variable]
        refuse_cells(values, (values < low) | (values > high), f"is impossible in {units}.")
    return values


def _position_in_title(path: Path, study: Study) -> dict[str, float]:
    """historique-meteo.net gives a town's position above the header."""
    with path.open(encoding=study.read.encoding, errors="replace") as file:
        found = _POSITION_IN_TITLE.search(file.read(2000))
    if not found:
        raise ButforError(
            "The weather needs columns `latitude` and `longitude`, or a line such as "
            "`LAT/LON: 30.43/-9.60` above the header."
        )
    return dict(zip(POSITION, map(float, found.groups()), strict=True))


def _once_a_day(readings: pd.DataFrame) -> pd.DataFrame:
    distinct = readings.drop_duplicates().sort_values(PLACE_AND_DAY, ignore_index=True)
    if len(twice := distinct[distinct.duplicated(PLACE_AND_DAY)]):
        latitude, longitude, date = twice.iloc[0][PLACE_AND_DAY]
        raise ButforError(
            f"Two different rows are for {date:%Y-%m-%d} at {latitude:g}, {longitude:g}. Give one "
            "row for each place and day."
        )
    return distinct


def _features(path: Path) -> list[dict[str, Any]]:
    try:
        return list(json.loads(path.read_bytes())["features"])
    except (ValueError, KeyError, TypeError):
        raise ButforError(f"{path.name} is not a GeoJSON collection of features.") from None


def _lines_of(features: list[dict[str, Any]], file: str) -> list[Floats]:
    shapes = [(feature.get("geometry") or {}).get("coordinates", []) for feature in features]
    lines = list(_lines(shapes))
    if not lines or any((np.abs(line) > (180.1, 90.1)).any() for line in lines):
        raise ButforError(f"{file} must hold lines or polygons in degrees.")
    return lines


def _lines(nested: list[Any]) -> Iterator[Floats]:
    """Every list of positions, at whatever depth the geometry's type puts it."""
    for part in nested:
        if part and isinstance(part[0], list):
            is_line = bool(part[0]) and not isinstance(part[0][0], list)
            yield from [np.array(part, dtype=float)[:, :2]] if is_line else _lines(part)
