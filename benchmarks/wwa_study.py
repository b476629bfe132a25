"""A whole study from raw netCDF files, against a script on xarray, xclim and scipy.

python benchmarks/wwa_study.py FOLDER [--cells 100] [--models 10] [--share 0.02]

It writes a generated reanalysis of 85 years of days, and daily models with their global
temperatures. Both sides find the yearly 3-day maximum of the area and of each cell, fit every cell
with a test of its trend, and give intervals for the area and for three fits of each model. The
script's fits are timed on a `share` of the cells and bootstrap samples, and scaled up.
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy import optimize

from butfor.climate.builtin import human_warming
from butfor.workspace.scaffold import new_workspace
from measure import KEDRO, measure

SAMPLES = 1000
STUDY = """
study:
  kind: extremes
  hazard: heat
  table: data/raw/era5/*.nc
  variable: {column: tasmax, units: K}
  box: {south: 35, north: 60, west: -5, east: 20}
  index: {days: 3}
  event: {year: 2024}
  models: {table: data/raw/cmip6/*.nc, gmst: data/raw/gsat/*.nc}
  worlds: {preindustrial: {}, future: {global_change: 1}}
workers: 1
"""


def warming(years):
    return human_warming(np.minimum(years, 2024)) + 0.03 * np.maximum(years - 2024, 0)


def write_days(path, years, cells, step, calendar, rng):
    days = xr.date_range(f"{years[0]}-01-01", f"{years[1]}-12-31", calendar=calendar)
    north, east = 35 + step * np.arange(cells), -5 + step * np.arange(cells)
    usual = 290 + 10 * np.cos((days.dayofyear - 200) / 58.1) + 1.5 * warming(np.array(days.year))
    heat = rng.standard_normal((len(days), cells, cells), dtype=np.float32)
    heat += np.float32(rng.normal(usual, 3)[:, None, None] - 0.3 * (north[:, None] - 47))
    axes = {"time": days, "lat": north, "lon": east}
    path.parent.mkdir(exist_ok=True)
    xr.DataArray(heat, axes, name="tasmax", attrs={"units": "K"}).to_netcdf(path)


def write_files(raw, cells, models):
    rng = np.random.default_rng(0)
    for year in range(1940, 2025, 5):
        write_days(raw / f"era5/{year}.nc", (year, year + 4), cells, 25 / cells, "standard", rng)
    (raw / "gsat").mkdir()
    for model in range(models):
        for experiment, years in {"historical": (1950, 2014), "ssp585": (2015, 2070)}.items():
            path = raw / f"cmip6/tasmax_day_M{model}_{experiment}_r1i1p1f1_gn.nc"
            write_days(path, years, 14, 1.8, "noleap", rng)
        years = np.arange(1950, 2071)
        gsat = xr.DataArray(rng.normal(287 + warming(years), 0.1), {"time": years}, name="tas")
        gsat.to_netcdf(raw / f"gsat/gsat_M{model}.nc")


def gev(values, covariate, start=None):
    """A location that is linear in the covariate. Written out, it is quicker than scipy.stats."""

    def loss(theta):
        location, log_scale, shape, trend = theta
        z = 1 + shape * (values - location - trend * covariate) / np.exp(log_scale)
        if z.min() <= 0:
            return 1e10
        return np.sum(log_scale + (1 + 1 / shape) * np.log(z) + z ** (-1 / shape))

    start = [values.mean(), np.log(values.std()), -0.1, 0.5] if start is None else start
    return optimize.minimize(loss, start, method="Nelder-Mead").x


def bootstrap(values, covariate, samples):
    whole, rng = gev(values, covariate), np.random.default_rng(0)
    for rows in rng.integers(len(values), size=(samples, len(values))):
        gev(values[rows], covariate[rows], whole)
    return whole[3]


def script(raw, share):
    """Its CPU seconds for the indices and for the fits, and the area's trend."""
    start = time.process_time()
    import dask
    from xclim import compute

    def index(heat):
        means = heat.rolling(time=3).mean().assign_attrs(units="K")
        return compute.tx_max(means, freq="YS")

    def opened(pattern):
        heat = xr.open_mfdataset(sorted(raw.glob(pattern)))["tasmax"]
        heat = heat.sel(lat=slice(35, 60), lon=slice(-5, 20))
        return heat, heat.weighted(np.cos(np.radians(heat["lat"]))).mean(["lat", "lon"])

    with dask.config.set(scheduler="synchronous"):
        heat, mean = opened("era5/*.nc")
        cells, mean = dask.compute(index(heat), mean)
        area, runs = index(mean).to_numpy().astype(float), []
        for path in sorted(raw.glob("gsat/*.nc")):
            mean = opened(f"cmip6/*_{path.stem.removeprefix('gsat_')}_*")[1].compute()
            gsat = xr.load_dataarray(path).to_series().rolling(4, 2, center=True).mean()
            runs.append(pd.DataFrame({"x": index(mean).astype(float), "gsat": gsat - gsat[2024]}))
    between, covariate = time.process_time(), warming(np.arange(1940, 2025)) - warming(2024)
    trend = bootstrap(area, covariate, round(share * SAMPLES))
    for cell in cells.to_numpy().reshape(len(area), -1).T[:: round(1 / share)].astype(float):
        gev(cell, 0 * covariate, gev(cell, covariate))
    for run in runs:
        for years in (run.loc[1950:2024], run.loc[:2024], run):
            bootstrap(*years.to_numpy().T, round(share * SAMPLES))
    return between - start, (time.process_time() - between) / share, trend


def main(folder, cells, models, share):
    if not folder.exists():
        new_workspace(folder)
        write_files(folder / "data/raw", cells, models)
        (folder / "conf/large").mkdir()
        (folder / "conf/large/parameters.yml").write_text(STUDY)
    cost = measure([KEDRO, "run", "--env", "large"], folder)
    ours = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    fits = pd.read_parquet(folder / "data/large/extremes/observed/fits.parquet")
    print(
        f"butfor, with its checks and report: {ours:.0f} CPU s; {cost}; trend {fits.trend[0]:.2f}"
    )
    if share:
        indices, fitting, trend = script(folder / "data/raw", share)
        print(f"script: {indices:.0f} + {fitting:.0f} CPU s; trend {trend:.2f}")
        print(f"{(indices + fitting) / ours:.1f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cells", type=int, default=100)
    parser.add_argument("--models", type=int, default=10)
    parser.add_argument("--share", type=float, default=0.02)
    main(**vars(parser.parse_args()))
