"""Files in agencies' layouts, with invented values: each gives its right number or is refused."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapefile
import xarray

from butfor.errors import ButforError
from butfor.kinds.extremes import grids
from butfor.kinds.extremes.files import read_covariates, read_observations
from butfor.kinds.extremes.series import read_series
from butfor.sources.shapes import read_area
from weather_records import settings_of

FILES = Path(__file__).parent / "files"
SUMMER = {"months": [6, 7, 8]}
TOTAL = {"take": "sum", **SUMMER}
BOM = "Rainfall amount (millimetres)"


def read(table, column, units, root=FILES, **keys):
    hazard = "heat" if units in ("K", "degC") else "precipitation"
    keys = {"hazard": hazard, "time": "date", "event": {"year": 2020}} | keys
    variable = {"column": column, "units": units} | keys.pop("variable", {})
    named = {"table": table} if isinstance(table, str) else {}
    settings = settings_of(variable=variable, **named, **keys)
    return read_series(read_observations(settings.study, root) if named else table, None, settings)


def by_year(*given, **keys):
    return read(*given, **keys)[1].set_index("year")


def changed(folder, name, change):
    with xarray.open_dataset(FILES / name, decode_times=False) as grid:
        change(grid.load()).to_netcdf(folder / name)
    return name


@pytest.mark.parametrize(
    ("file", "column", "units", "keys", "right"),
    [
        ("chirps_monthly.nc", "precip", "mm/month", {"index": TOTAL}, 480),
        ("chirps_monthly.nc", "precip", "mm", {"index": TOTAL}, 480),
        ("era5_monthly.nc", "tp", "m", {"index": TOTAL}, 480),
        ("era5_monthly.nc", "tp", "m", {"index": TOTAL, "hazard": "drought"}, 0.48),
        ("era5land_daily.nc", "tp", "m", {"index": SUMMER}, 150),
        ("iri_months.nc", "precip", "mm", {"index": TOTAL}, 480),
        ("days_360.nc", "pr", "mm/day", {"index": {"days": 5}}, 160),
        ("valid_range.nc", "tmax", "degC", {"event": {"year": 2024}}, 52.478),
        ("expver.nc", "t2m", "K", {}, 33),
        ("dateline.nc", "txx", "degC", {"shape": "dateline.geojson"}, 32),
        ("gap_in_run.csv.gz", "rain_mm", "mm", {"index": {"days": 10, **SUMMER}}, 180),
        ("trace.csv.gz", "rain_mm", "mm", {"index": TOTAL, "missing": "T"}, 421.7),
        ("trace.csv.gz", "rain_mm", "mm", {"index": {"days": 3, **SUMMER}}, 110),
        (
            "seasonal_gauge.csv.gz",
            "rain_mm",
            "mm",
            {"index": TOTAL, "time": "month", "id": "station"},
            380,
        ),
        (
            "accumulated.csv.gz",
            BOM,
            "mm",
            {"index": SUMMER, "time": ["Year", "Month", "Day"], "event": {"year": 1985}},
            57.5,
        ),
    ],
)
def test_the_events_value(file, column, units, keys, right):
    year = keys.get("event", {"year": 2020})["year"]
    assert by_year(file, column, units, **keys).loc[year, "value"] == pytest.approx(right, rel=1e-4)


def test_an_unfinished_season_is_told_so():
    with pytest.raises(ButforError, match="2020, June to August, has not ended"):
        read("unfinished.csv.gz", "rain_mm", "mm", index=TOTAL, hazard="drought")
    so_far = {"take": "sum", "from": "06-01", "to": "08-10"}
    rain = pd.read_csv(FILES / "unfinished.csv.gz").query("date > '2020'")["rain_mm"]
    found = by_year("unfinished.csv.gz", "rain_mm", "mm", index=so_far, hazard="drought")
    assert found.loc[2020, "value"] == pytest.approx(rain.sum())


def test_a_period_that_cannot_be_known_names_its_key(tmp_path):
    bare = changed(
        tmp_path, "era5_monthly.nc", lambda g: g.assign(tp=g["tp"].drop_attrs(deep=False))
    )
    with pytest.raises(ButforError, match="units: m/day"):
        read(bare, "tp", "m", tmp_path, index=TOTAL)
    found = by_year(bare, "tp", "m/day", tmp_path, index=TOTAL)
    assert found.loc[2020, "value"] == pytest.approx(480)
    july = changed(tmp_path, "era5_monthly.nc", lambda g: g.isel(valid_time=slice(6, None, 12)))
    with pytest.raises(ButforError, match="take: sum, months: 7"):
        read(july, "tp", "m", tmp_path)
    only = {"index": {"take": "sum", "months": 7}}
    alone, among = (by_year(july, "tp", "m", root, **only)["value"] for root in (tmp_path, FILES))
    assert alone.tolist() == pytest.approx(among.tolist())
    later = changed(tmp_path, "era5land_daily.nc", lambda g: g.isel(valid_time=slice(9, -9)))
    with pytest.raises(ButforError, match=r"variable\.stamped"):
        read(later, "tp", "m", tmp_path, index=SUMMER)
    found = by_year(later, "tp", "m", tmp_path, index=SUMMER, variable={"stamped": "end"})
    assert found.loc[2020, "date"] == pd.Timestamp("2020-08-31")


def test_a_total_is_never_more_than_was_measured():
    rain = pd.DataFrame({"date": pd.date_range("2018", "2020-12-31"), "rain": 2.0})
    gaps = rain["date"].between("2019-07-01", "2019-07-08") | (rain["date"] == "2020-07-01")
    found = by_year(rain[~gaps], "rain", "mm", index=TOTAL)["value"]
    np.testing.assert_array_equal(found, [184, np.nan, 182])


@pytest.mark.parametrize("in_parts", [False, True])
def test_a_models_calendar_is_kept_in_a_table_too(in_parts):
    with xarray.open_dataset(FILES / "days_360.nc") as grid:
        times, rain = grid["time"].dt, grid["pr"].to_numpy().ravel()
    table = pd.DataFrame({"date": times.strftime("%Y-%m-%d"), "pr": rain})
    table = table.assign(y=times.year, m=times.month, d=times.day)
    keys = {"time": ["y", "m", "d"] if in_parts else "date", "index": {"days": 7}}
    found = by_year(table, "pr", "mm", **keys)
    right = pd.DataFrame(rain.reshape(-1, 360).T).rolling(7).sum().max()
    assert found["value"].tolist() == pytest.approx(right.tolist())
    assert not found["missed"].any()
    summers = by_year("days_360.nc", "pr", "mm/day", index={"days": 7, **SUMMER})
    assert summers["complete"].sum() == 40


def ring(*longitudes):
    west, east = longitudes
    return [[west, -20], [east, -20], [east, -15], [west, -15], [west, -20]]


@pytest.mark.parametrize("edges", [(176, -176), (176, 184), (-8, 8), (352, 8)])
@pytest.mark.parametrize("first", [0, -180])
def test_each_cell_counts_once_on_either_side_of_the_seam(tmp_path, edges, first):
    east = np.arange(first, first + 361, 2)
    middle = edges[0] + (edges[1] - edges[0]) % 360 / 2
    heat = np.where(east % 180 == 0, 40.0, 20) * (np.abs((east - middle + 180) % 360 - 180) < 9)
    axes = {"time": [2019, 2020], "lat": [-17.0], "lon": east}
    xarray.DataArray(heat + np.zeros((2, 1, 1)), axes, name="t").to_netcdf(tmp_path / "t.nc")
    (tmp_path / "a.json").write_text(json.dumps({"type": "Polygon", "coordinates": [ring(*edges)]}))
    cells = (edges[1] - edges[0]) % 360 // 2 + 1
    found = by_year("t.nc", "t", "degC", tmp_path, shape="a.json")
    assert found.loc[2020, "value"] == pytest.approx(20 + 20 / cells)


def test_a_shapefile(tmp_path):
    with shapefile.Writer(tmp_path / "area") as file:
        file.field("name")
        file.poly([ring(10, 12)[::-1]])
        file.record("an area")
    assert read_area(tmp_path / "area.shp").bounds == (10, -20, 12, -15)
    (tmp_path / "area.shp").write_text("broken")
    with pytest.raises(ButforError, match=r"area\.shp is not a whole shapefile"):
        read_area(tmp_path / "area.shp")


def test_blocks_of_places_change_nothing(monkeypatch):
    whole = read("chirps_monthly.nc", "precip", "mm", index=TOTAL)
    monkeypatch.setattr(grids, "VALUES_AT_ONCE", 3 * 480)
    for ours, theirs in zip(
        read("chirps_monthly.nc", "precip", "mm", index=TOTAL), whole, strict=True
    ):
        pd.testing.assert_frame_equal(ours, theirs)


def test_stations_and_the_climate_explorers_series(tmp_path):
    time = ("time", [0, 1], {"units": "years since 2019-01-01"})
    places = {"station": ["Elk", "Oak"], "lat": ("station", [50, 51]), "lon": ("station", [3, 4])}
    heat = xarray.Dataset(
        {"t": (("station", "time"), [[30.0, 31], [20, 21]])}, places | {"time": time}
    )
    heat.to_netcdf(tmp_path / "both.nc")
    heat.isel(station=0, drop=True).to_netcdf(tmp_path / "one.nc")
    assert by_year("both.nc", "t", "degC", tmp_path)["value"].to_dict() == {2019: 25, 2020: 26}
    oak = by_year("both.nc", "t", "degC", tmp_path, where={"column": "station", "equals": "oak"})
    assert oak.loc[2020, ["value", "latitude"]].tolist() == [21, 51]
    sets = by_year("*.nc", "t", "degC", tmp_path, by="file").loc[2020]
    assert sets[["dataset", "value"]].to_numpy().tolist() == [["both", 26], ["one", 31]]
    study = settings_of(covariates={"table": "one.nc", "column": "t"}).study
    assert read_covariates(study, tmp_path)["t"].to_numpy().tolist() == [[2019, 30], [2020, 31]]
