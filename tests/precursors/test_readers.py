"""No real granule is read here: these are generated to match the header of one."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from butfor.errors import ButforError
from butfor.kinds.precursors.panel import first_panel
from butfor.kinds.precursors.rule import regional_mean
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.schema import parse
from butfor.sources.airs import LEVELS, LEVELS_ABOVE
from butfor.sources.netcdf_panels import read_netcdf
from panels import ONE_EVENT, settings, summer
from public import public_file

netcdf4, hdf4, xarray = map(pytest.importorskip, ["netCDF4", "pyhdf.SD", "xarray"])

NORTH, EAST = np.meshgrid(np.arange(89.5, -90, -1), np.arange(-179.5, 180), indexing="ij")
BOX = {"south": 46, "north": 48, "west": -124, "east": -122}
FIELDS = ["Temperature_A_300", "H2O_MMR_A_300", "TropHeight_A", "LandSeaMask"]


def granule_fields():
    """A value tells its level and cell. The sea, which is 0, is the mask's declared fill value."""
    levels = np.arange(24)[:, None, None]
    return {
        "Latitude": NORTH,
        "Longitude": EAST,
        "LandSeaMask": EAST > -123,
        "SurfAirTemp_A": 250 + NORTH,
        "SurfAirTemp_D": 240 + NORTH,
        "TropHeight_A": np.where(NORTH == 46.5, -9999, 11_000 + EAST),
        "Temperature_A": 100 * levels + NORTH,
        "H2O_MMR_Lyr_A": -1 + 0 * levels[:12] * NORTH,
        "H2O_MMR_A": levels[:12] + 0 * NORTH,
    }


def write_granule(folder, day, form):
    suffix = ".hdf" if form == "hdf4" else ".hdf.nc4"
    path = folder / f"AIRS.{day}.L3.RetStd_IR001.v7.0.7.0.G24002230956{suffix}"
    file = (
        hdf4.SD(str(path), hdf4.SDC.WRITE | hdf4.SDC.CREATE)
        if form == "hdf4"
        else netcdf4.Dataset(path, "w")
    )
    for name, values in granule_fields().items():
        kind, fill = ("int16", 0) if name == "LandSeaMask" else ("float32", -9999)
        if form == "flat" and name in ("Latitude", "Longitude"):
            values = values[:, 0] if name == "Latitude" else values[0]
        if form == "hdf4":
            field = file.create(name, getattr(hdf4.SDC, kind.upper()), values.shape)
            field.setfillvalue(fill)
        else:
            for size in values.shape:
                if f"d{size}" not in file.dimensions:
                    file.createDimension(f"d{size}", size)
            grid = {"_A": "ascending", "_D": "descending"}.get(name[-2:], "location")
            where = name if form == "flat" else f"/{grid}/Data_Fields/{name}"
            field = file.createVariable(
                where, kind, [f"d{n}" for n in values.shape], fill_value=fill
            )
        field[:] = values.astype(kind)
    file.end() if form == "hdf4" else file.close()
    return path


def airs_study(predictors=FIELDS, box=BOX):
    temperature = {"column": "SurfAirTemp_A", "units": "K"}
    panel = {"airs": ".", "box": box}
    return settings(ONE_EVENT, panel=panel, temperature=temperature, predictors=predictors)


@pytest.fixture(scope="module", params=["hdf4", "flat", "grouped"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    write_granule(folder, "2020.07.03", request.param)
    # Neither is needed, so neither may be opened.
    (folder / "AIRS.2020.07.04.L3.RetStd_IR001.v7.0.7.0.G1.hdf").write_text("broken")
    (folder / "AIRS.2020.07.17.L3.RetStd_IR031.v7.0.7.0.G1.hdf").write_text("monthly")
    return folder


def test_a_granule_gives_the_right_cells_levels_gaps_and_sea(folder):
    table = airs_study().read_table(folder).set_index("place")
    assert list(table.index) == ["47.5N 123.5W", "47.5N 122.5W", "46.5N 123.5W", "46.5N 122.5W"]
    assert set(table["date"]) == {pd.Timestamp("2020-07-03")}
    assert list(table.loc["47.5N 123.5W"])[1:] == [297.5, 747.5, 7, 10_876.5, 0]
    assert list(table["TropHeight_A"].isna()) == [False, False, True, True]
    assert list(table["LandSeaMask"]) == [0, 1, 0, 1]
    assert len(airs_study().table_files(folder)) == 1


def test_the_generated_granule_matches_a_real_header():
    path = public_file("airs/AIRS.2024.01.01.v7.grouped_nc4_header.cdl")
    header = path.read_text("utf-8")
    sizes = dict(re.findall(r"\t(\w+) = (\d+) ;", header))
    for name, values in granule_fields().items():
        (dimensions,) = re.findall(rf" {name}\((.*)\) ;", header)
        assert tuple(int(sizes[each]) for each in dimensions.split(", ")) == values.shape
        assert f"\t{name}:_FillValue = {'0s' if name == 'LandSeaMask' else '-9999.f'}" in header
    for axis, levels in [("StdPressureLev", LEVELS + LEVELS_ABOVE), ("H2OPressureLev", LEVELS)]:
        listed = re.search(rf":{axis} = (.*)f ;", header)[1].split("f, ")
        assert tuple(map(float, listed)) == levels


def test_a_box_can_span_the_date_line(folder):
    box = {"south": -1, "north": 0, "west": 179, "east": -179}
    table = airs_study(box=box).read_table(folder)
    assert dict(table[["place", "TropHeight_A"]].to_numpy()) == {
        "0.5S 179.5W": 10_820.5,
        "0.5S 179.5E": 11_179.5,
    }


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Temperature_A", "must end in a level"),
        ("Temperature_A_8", "must end in a level"),
        ("H2O_MMR_A_70", "must end in a level"),
        ("H2O_MMR_Lyr_A_300", "standard pressure levels"),
        ("TropHeight", "Did you mean 'TropHeight_A'"),
    ],
)
def test_a_wrong_field_is_refused(folder, name, message):
    with pytest.raises(ButforError, match=message):
        airs_study([name]).read_table(folder)


@pytest.mark.parametrize("suffix", ["hdf", "hdf.nc4"])
def test_a_broken_or_doubled_granule_is_named(tmp_path, suffix):
    (tmp_path / f"AIRS.2020.07.03.L3.RetStd_IR001.v7.0.7.0.G1.{suffix}").write_text("<html>")
    with pytest.raises(ButforError, match=r"G1.*Download it again"):
        airs_study().read_table(tmp_path)
    (tmp_path / "AIRS.2020.07.03.L3.RetStd_IR001.v7.0.7.0.G2.hdf").touch()
    with pytest.raises(ButforError, match="two granules"):
        airs_study().table_files(tmp_path)


def test_without_the_extra_the_message_names_it(folder, monkeypatch):
    for module in ("netCDF4", "pyhdf.SD"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ButforError, match="`gridded` extra"):
        airs_study().read_table(folder)


@pytest.mark.parametrize(("name", "cells"), [("pacific_northwest", 144), ("phoenix", 63)])
def test_the_papers_cases_have_its_cells(name, cells, tmp_path, pytestconfig):
    written = (pytestconfig.rootpath / "conf" / name / "parameters.yml").read_text("utf-8")
    chosen = parse(HeatwaveSettings, yaml.safe_load(written))
    rows, columns = chosen.study.panel.box.cut(NORTH[:, 0], EAST[0])
    assert len(rows) * len(columns) == cells
    with pytest.raises(ButforError, match="Earthdata"):
        chosen.table_files(tmp_path)


def grid():
    """As ERA5 comes: north to south, longitudes from 0, stamped at noon, with levels."""
    axes = {
        "valid_time": pd.date_range("2020-06-01 12:00", "2020-08-31 12:00"),
        "level": [500, 850],
        "latitude": np.float32([40.2, 40.1, 40.0]),
        "longitude": np.float32([0, 359.8, 359.9]),
    }
    values = np.random.default_rng(0).normal(20, 2, [len(axis) for axis in axes.values()])
    z = xarray.DataArray(values, axes, list(axes))
    surface = z.isel(level=0, drop=True)
    return xarray.Dataset(
        {"z": z, "temperature": surface + 1, "height": surface[0].drop_vars("valid_time")}
    )


def netcdf_study(**study):
    box = {"south": 40.1, "north": 40.2, "west": -0.1, "east": 0}
    panel = {"netcdf": "*.nc", "box": box}
    return settings(ONE_EVENT, **{"panel": panel, "predictors": ["z_850", "height"]} | study)


def test_netcdf_split_by_time_and_variable(tmp_path):
    whole = grid()
    whole[["z"]].isel(valid_time=slice(40)).to_netcdf(tmp_path / "z1.nc")
    whole[["z"]].isel(valid_time=slice(30, None)).to_netcdf(tmp_path / "z2.nc")
    whole[["temperature"]].transpose().to_netcdf(tmp_path / "t.nc")
    whole[["height"]].to_netcdf(tmp_path / "height.nc")
    table = netcdf_study().read_table(tmp_path).set_index(["date", "place"])
    assert len(table) == (3 + 12 + 8) * 4
    cell = whole.sel(valid_time="2020-07-03 12:00").isel(latitude=1, longitude=2)
    expected = [cell["temperature"], cell["z"].sel(level=850), cell["height"]]
    assert list(table.loc[(pd.Timestamp("2020-07-03"), "40.1N 0.1W")]) == expected


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda g: g.assign_coords(valid_time=pd.date_range("2020", periods=92, freq="6h")),
            "a day",
        ),
        (lambda g: g.rename(latitude="row"), "needs latitude and longitude"),
        (lambda g: g.assign_coords(latitude=[1, 2, 3]), "No cell"),
        (lambda g: g + 1, "different values"),
        (lambda g: g.assign(z=g["z"].assign_attrs(units="m")), "different units"),
    ],
)
def test_a_bad_grid_is_refused(tmp_path, spoil, message):
    grid().to_netcdf(tmp_path / "a.nc")
    spoil(grid()).to_netcdf(tmp_path / "b.nc")
    with pytest.raises(ButforError, match=message):
        netcdf_study().read_table(tmp_path)


def test_one_table_and_a_table_per_place_agree(tmp_path):
    table = summer(places=8)
    table.to_csv(tmp_path / "all.txt", sep=";", decimal=",", index=False)
    for place, rows in table.groupby("place"):
        text = rows.drop(columns="place").rename(columns=str.upper).to_csv(index=False)
        (tmp_path / f"{place}.csv").write_text(f"#### A title\n{text}", encoding="utf-8")
    for panel in [{"table": "all.txt"}, {"per_place": "*.csv"}]:
        chosen = settings(panel=panel)
        found = first_panel(chosen.read_table(tmp_path), chosen)
        pd.testing.assert_frame_equal(found.days, first_panel(table, chosen).days)


def counting(times):
    """Each day's value is its number, plus 100 in the northern row."""
    values = np.arange(len(times))[:, None, None] + np.array([[0.0, 0], [100, 100]])
    axes = {"time": times, "lat": [0.0, 60], "lon": [10.0, 350]}
    return xarray.Dataset({"t": (list(axes), values)}, axes)


def read_grids(folder, *grids, variables=("t",)):
    for n, each in enumerate(grids):
        each.to_netcdf(folder / f"{n}.nc")
    table = read_netcdf(
        sorted(folder.glob("*.nc")), lambda days: days, variables=variables, box=None
    )
    return table[table["place"] == "0N 10E"].set_index("date")


@pytest.mark.parametrize("calendar", ["standard", "noleap"])
def test_days_stamped_at_their_end_beside_a_variable_called_date(tmp_path, calendar):
    edges = xarray.date_range("2020-07-01", periods=4, calendar=calendar).to_numpy()
    data = counting(edges[1:]).assign(
        time_bnds=(("time", "nb"), np.column_stack([edges[:-1], edges[1:]])),
        date=("time", [20200702, 20200703, 20200704]),
    )
    data["time"].attrs["bounds"] = "time_bnds"
    data["time"].encoding["units"] = "days since 2020-01-01"
    assert read_grids(tmp_path, data)["t"]["2020-07-01":].tolist() == [0, 1, 2]
    assert read_grids(tmp_path, data).index[0] == pd.Timestamp("2020-07-01")


def test_a_mask_with_one_time_step_holds_on_every_day(tmp_path):
    mask = counting(pd.to_datetime(["1979-01-01"])).rename(t="land") + 1
    days = counting(pd.date_range("2020-07-01", periods=3))
    assert read_grids(tmp_path, days, mask, variables=["t", "land"])["land"].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("attrs", "encoding"),
    [
        ({"valid_range": [1.0, 2.0]}, {}),
        ({"valid_min": 1, "valid_max": 2}, {}),
        (
            {"valid_range": np.int16([-90, -80])},
            {"scale_factor": 0.1, "add_offset": 10, "dtype": "i2", "_FillValue": -999},
        ),
    ],
)
def test_codes_outside_the_valid_range_are_gaps(tmp_path, attrs, encoding):
    data = counting(pd.date_range("2020-07-01", periods=4))
    data["t"].attrs, data["t"].encoding = attrs, encoding
    assert read_grids(tmp_path, data)["t"].fillna(-1).tolist() == pytest.approx([-1, 1, 2, -1])


def test_a_year_of_360_days_loses_none(tmp_path):
    found = read_grids(
        tmp_path, counting(xarray.date_range("2021", periods=360, calendar="360_day"))
    )
    assert found["t"].tolist() == list(range(360))
    assert found.index[[0, -1]].strftime("%F").tolist() == ["2021-01-01", "2021-12-31"]


def test_means_over_a_grid_are_weighted_by_area():
    cells = pd.DataFrame({"0n 10e": [0.0], "60n 10e": 90.0}, index=pd.to_datetime(["2020-07-01"]))
    assert regional_mean(cells).tolist() == pytest.approx([30])


def test_a_panel_may_have_its_date_in_parts_and_its_temperature_in_two_columns(tmp_path):
    table = summer(places=8)
    days, is_early = pd.to_datetime(table["date"]).dt, table.index < 50
    split = table.drop(columns="date").assign(y=days.year, n=days.day_of_year)
    split = split.assign(
        old=table["temperature"].where(is_early), temperature=table["temperature"].mask(is_early)
    )
    for place, rows in split.groupby("place"):
        rows.to_csv(tmp_path / f"{place}.csv", index=False)
    chosen = settings(
        panel={"per_place": "*.csv", "date": {"year": "y", "day_of_year": "n"}},
        temperature={"column": ["temperature", "old"], "units": "degC"},
    )
    found = first_panel(chosen.read_table(tmp_path), chosen)
    pd.testing.assert_frame_equal(found.days, first_panel(table, settings()).days)
