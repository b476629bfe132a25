"""The fire-weather indices against xclim's, and their speed."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
import xclim
from xclim.compute import fire

from butfor.climate.fire_weather import fire_indices

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from fire_days import LATITUDES, daily_weather, history_of

ANNUAL_RAIN = 700


def by_xclim(table):
    grid = table.rename(columns={"date": "time"}).set_index(["station", "time"]).to_xarray()
    units = {"temp": "degC", "rh": "%", "wind": "km/h", "rain": "mm/day"}
    temp, rh, wind, rain = (grid[name].assign_attrs(units=unit) for name, unit in units.items())
    latitude = grid["lat"].isel(time=0, drop=True).assign_attrs(units="degrees_north")
    canadian = fire.cffwis_indices(temp, rain, wind, rh, latitude)
    found = dict(zip(["dc", "dmc", "ffmc", "isi", "bui", "fwi"], canadian, strict=True))
    annual = xr.DataArray(float(ANNUAL_RAIN), attrs={"units": "mm/year"})
    found["kbdi"] = fire.keetch_byram_drought_index(rain, temp, annual)
    found["drought_factor"] = factor = fire.griffiths_drought_factor(rain, found["kbdi"])
    found["ffdi"] = fire.mcarthur_forest_fire_danger_index(factor, temp, rh, wind)
    rows = pd.MultiIndex.from_frame(table[["station", "date"]], names=["station", "time"])
    return xr.Dataset(found).to_dataframe(["station", "time"]).reindex(rows).set_axis(table.index)


def by_butfor(table):
    history = history_of(table, annual_rain=ANNUAL_RAIN, spring_start=True)
    return fire_indices(history, {"observed": history.columns})["observed"]


def cpu_seconds(years, stations, worlds):
    table = daily_weather(years, np.linspace(-60, 60, stations))
    start = time.process_time()
    history = history_of(table)
    warmings = np.linspace(-1.5, 0, worlds)
    fire_indices(
        history, {k: history.columns.assign(temp=history.columns["temp"] + k) for k in warmings}
    )
    return time.process_time() - start


if __name__ == "__main__":
    table = daily_weather(30)
    theirs, ours = by_xclim(table), by_butfor(table)
    print(f"Largest difference from xclim {xclim.__version__}, 30 years at {LATITUDES}:")
    print((ours - theirs).abs().max().to_string(float_format="{:.1e}".format))
    print("xclim's means from the 20th day, which tests/climate/test_fire_weather.py pins:")
    print(by_xclim(daily_weather()).dropna().mean().round(8).to_dict())
    for size in [(70, 1, 1), (20, 20, 10)]:
        print("{} years, {} stations, {} worlds:".format(*size), f"{cpu_seconds(*size):.1f} CPU s")
