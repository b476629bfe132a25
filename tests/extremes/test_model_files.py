"""Climate models' files as they are downloaded."""

import numpy as np
import pandas as pd
import pytest
import xarray

from butfor.errors import ButforError
from butfor.kinds.extremes import files
from butfor.kinds.extremes.model_runs import read_models
from butfor.kinds.extremes.series import read_series
from butfor.sources.simulations import members_of, same_model
from public import public_file
from weather_records import daily_heat, settings_of

NORTH, EAST = np.arange(44.0, 50), np.arange(-2.0, 4)
BOX = {"south": 45, "north": 48, "west": -1, "east": 2}


def write(path, first, last, *, calendar="noleap", name="tasmax", turn=1, lag=0, **attrs):
    """Monthly heat that peaks in July, falls to the north, and rises by 0.02 K a year."""
    time = xarray.date_range(f"{first}-01", f"{last}-12", freq="MS", calendar=calendar)
    heat = 290 + 0.02 * (time.year - 2000) + 10 * np.cos(np.pi * (time.month - 7 - lag) / 6)
    heat = np.asarray(heat)[:, None, None] - turn * (NORTH[:, None] - 46.5) + 0 * EAST
    axes = {"time": time, "lat": NORTH, "lon": EAST % 360}
    field = xarray.DataArray(heat, axes, attrs={"units": "K"})
    xarray.Dataset({name: field}, attrs=attrs).to_netcdf(path)


def write_gsat(path):
    years = np.arange(1950, 2061)
    warmth = 287 + 0.01 * (years - 2000) + 0.2 * (-1) ** years
    xarray.DataArray(warmth, {"time": years}, name="tas").to_netcdf(path)


def models_in(root, **study):
    settings = settings_of(**study).model_copy(update={"workers": 1})
    observed = read_series(files.read_observations(settings.study, root), None, settings)
    given = (read(settings.study, root) for read in (files.read_model_table, files.read_gmst))
    return read_models(*given, None, *observed, settings)


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    write(root / "era5.nc", 1980, 2024, calendar="standard")
    for model, runs, changes in [
        ("Good", 2, {"calendar": "360_day"}),
        ("Turned", 1, {"turn": -1}),
        ("Late", 1, {"lag": 4}),
        ("Rain", 1, {"name": "pr"}),
        ("Lone", 1, {}),
        ("Gap", 1, {}),
    ]:
        for run in range(1, runs + 1):
            stem = f"tasmax_Amon_{model}_{{}}_r{run}i1p1f1_gn.nc"
            write(root / stem.format("historical"), 1960, 2014, **changes)
            write(root / stem.format("ssp585"), 2020 if model == "Gap" else 2014, 2050, **changes)
        if model != "Lone":
            write_gsat(root / f"gsat_{model}.nc")
    write(root / "tasmax_Amon_Good_ssp126_r1i1p1f1_gn.nc", 2015, 2030, turn=9)
    (root / "tasmax_Amon_Broken_historical_r1i1p1f1_gn.nc").write_text("<html>")
    write_gsat(root / "gsat_Broken.nc")
    with xarray.open_dataset(root / "era5.nc") as grid:
        grid.assign_coords(lat=NORTH - 60).to_netcdf(root / "tasmax_Far.nc")
        write_gsat(root / "gsat_Far.nc")
        # With this pole, the grid's own origin lies at 46.5N 0.5E.
        pole = {"grid_north_pole_latitude": 43.5, "grid_north_pole_longitude": -179.5}
        rotated = grid.assign_coords(lat=NORTH - 46.5, lon=0.7 * (EAST - 0.5))
        rotated = rotated.rename(lat="rlat", lon="rlon").assign(pole=((), 0, pole))
        named = rotated.assign_attrs(driving_model_id="INST-Good", model_id="RCA4")
        named.to_netcdf(root / "tasmax_rotated.nc")
    models = {"table": "tasmax_*.nc", "gmst": "gsat_*.nc"}
    variable = {"column": "tasmax", "units": "K"}
    return models_in(root, table="era5.nc", variable=variable, box=BOX, models=models)


def test_runs_are_joined_cut_and_given_their_smoothed_warming(ensemble):
    good = ensemble[0].query("model == 'Good'")
    assert good.groupby("run")["year"].agg(list).tolist() == [list(range(1960, 2051))] * 2
    in_2000 = good[good["year"] == 2000]
    assert in_2000["value"].tolist() == pytest.approx([26.87] * 2, abs=0.01)
    assert in_2000["warming"].tolist() == pytest.approx([-0.24] * 2, abs=0.01)  # from 2024


def test_a_rotated_grid_takes_its_drivers_warming(ensemble):
    regional = ensemble[0].query("model == 'INST-Good_RCA4' and year == 2000")
    # Its rows at 45N bend just outside the box, which leaves those at 46 to 48N.
    assert regional[["value", "warming"]].iloc[0].tolist() == pytest.approx(
        [26.35, -0.24], abs=0.02
    )


@pytest.mark.parametrize(
    ("model", "cycle", "pattern"),
    [("Good", "good", "good"), ("Turned", "good", "bad"), ("Late", "bad", "good")],
)
def test_grades(ensemble, model, cycle, pattern):
    row = ensemble[0].query("model == @model").iloc[0]
    assert (row["seasonal_cycle"], row["spatial_pattern"]) == (cycle, pattern)
    assert len(ensemble[1].query("model == @model")) == 12 + 16


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("Rain", "no variable 'tasmax' in 'tasmax_Amon_Rain_"),
        ("Lone", "no global temperature for it, in tasmax_Amon_Lone_"),
        ("Gap", "gap from 2015 to 2019, between tasmax_Amon_Gap_historical"),
        ("Far", "tasmax_Far.nc: No cell's centre lies in the area"),
        ("Broken", "_gn.nc: It is not netCDF"),
    ],
)
def test_a_model_that_does_not_fit_is_listed_with_its_file(ensemble, model, reason):
    assert reason in ensemble[0].query("model == @model")["problem"].item()


def test_no_model_that_fits_is_an_error(tmp_path):
    write(tmp_path / "era5.nc", 2020, 2024)
    write(tmp_path / "model.nc", 2020, 2024, name="pr")
    with pytest.raises(ButforError, match="None can be read"):
        variable = {"column": "tasmax", "units": "K"}
        models_in(tmp_path, table="era5.nc", variable=variable, models={"table": "model.nc"})


def test_a_cordex_name(tmp_path):
    name = "pr_EUR-11_MPI-M-MPI-ESM-LR_rcp85_r2i1p1_SMHI-RCA4_v1_day_20060101-20101231.nc"
    write(tmp_path / name, 2006, 2006)
    (member,) = members_of(tmp_path / name)
    assert (member.experiment, member.run) == ("rcp85", "r2i1p1")
    assert same_model(member.model, ["MPI-ESM-MR", "MPI-ESM-LR"]) == "MPI-ESM-LR"
    assert same_model("EC-Earth3-Veg", ["EC-Earth3", "EC-Earth3-Veg-LR"]) is None


def test_real_runs_along_dimensions():
    root = public_file("climate_models/ile_de_france/montsouris_tx3x.nc").parent
    models = {"table": "tx3x/[BK]*", "gmst": "gmst/B*", "variable": "IDF", "scenario": "ssp245"}
    variable = {"column": "TX3x", "units": "K"}
    keys = {"table": "montsouris_tx3x.nc", "variable": variable, "event": {"year": 2019}}
    rows = models_in(root, **keys, models=models)[0]
    with xarray.open_dataset(root / "tx3x/BCC_BCC-CSM2-MR.nc") as grid:
        theirs = grid["IDF"].sel(run="r1i1p1f1", period=["historical", "ssp245"], lon=2.25)
        right = theirs.mean(["period", "lat"]).to_numpy() - 273.15
    assert rows["value"].dropna().tolist() == pytest.approx(right.tolist(), abs=1e-4)
    assert pd.notna(rows.query("model == 'KIOST_KIOST-ESM'")["problem"].item())


def test_a_model_must_cover_the_observed_area(tmp_path):
    write(tmp_path / "era5.nc", 2020, 2024)
    with xarray.open_dataset(tmp_path / "era5.nc") as grid:
        grid.assign_coords(lat=NORTH + 5).to_netcdf(tmp_path / "model.nc")
    keys = {"variable": {"column": "tasmax", "units": "K"}, "models": {"table": "model.nc"}}
    with pytest.raises(ButforError, match=r"model\.nc: It covers only \d+% of the observed"):
        models_in(tmp_path, table="era5.nc", **keys)


def test_a_monthly_model_has_no_hottest_day(tmp_path):
    daily_heat(first=2020).to_csv(tmp_path / "station.csv")
    write(tmp_path / "model.nc", 2020, 2024)
    models = {"table": "model.nc", "variable": "tasmax"}
    with pytest.raises(ButforError, match="a value a month and the observations one a day"):
        models_in(tmp_path, table="station.csv", time="date", models=models)
