"""Variables that are computed from the weather, against xclim and published values."""

import numpy as np
import pandas as pd
import pytest
import xarray
from xclim import compute
from xclim.compute import converters

from butfor.errors import ButforError
from butfor.kinds.extremes.derived import heat_index, wet_bulb
from butfor.kinds.extremes.files import read_observations
from butfor.kinds.extremes.series import read_series
from fire_days import FIRE, WEATHER, daily_weather
from weather_records import concluded, daily_heat, prepared, settings_of

MONTHS = pd.date_range("1965", "2024-12", freq="MS")
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "date": MONTHS,
        "rain": RNG.gamma(2, 30, len(MONTHS)),
        "t": 15 - 8 * np.cos(np.pi * (MONTHS.month - 1) / 6) + RNG.normal(0, 2, len(MONTHS)),
    }
)
RAIN = {"rain": {"column": "rain", "units": "mm"}}
HEAT = {"temperature": {"column": "t", "units": "degC"}}


def drought(variable, index, **weather):
    keys = {"hazard": "drought", "time": "date", "variable": variable, "index": index}
    found = prepared(TABLE, **keys, weather=RAIN | weather).series
    return found.set_index("year")["value"].dropna()


def monthly(values, units):
    return xarray.DataArray(np.asarray(values), {"time": MONTHS}, attrs={"units": units})


@pytest.fixture(autouse=True)
def without_compiling():
    with xarray.set_options(use_numbagg=False):
        yield


def test_humid_heat_against_published_values():
    # The National Weather Service's chart has 121 degF at 96 degF and 65%; Stull (2011) has 13.7.
    air, humidity = pd.Series([(96 - 32) / 1.8, 20]), pd.Series([65.0, 50])
    assert heat_index(air, humidity) == pytest.approx([(121 - 32) / 1.8, 20], abs=0.3)
    assert wet_bulb(air, humidity, 101.325)[1] == pytest.approx(13.7, abs=0.2)
    assert wet_bulb(air, pd.Series([100, 100]), 80) == pytest.approx(air)


def test_a_total_of_many_months():
    keys = {"hazard": "drought", "time": "date", "variable": "rain"}
    found = prepared(TABLE, **keys, index={"take": "sum", "months": 11, "span": 48}).series
    assert found.set_index("year").loc[2024, "value"] == pytest.approx(TABLE["rain"][-49:-1].sum())
    assert found.loc[found["complete"], "year"].min() == 1968


def test_spi_is_xclims():
    ours = drought("spi", {"months": [6, 7, 8, 9, 10, 11], "baseline": [1981, 2010]})
    theirs = compute.standardized_precipitation_index(
        monthly(TABLE["rain"] / MONTHS.days_in_month, "mm/d"),
        window=6,
        cal_start="1981",
        cal_end="2010-12-31",
        fitkwargs={"floc": 0},
    )
    np.testing.assert_allclose(ours, theirs[10::12], atol=0.05)  # it averages the months' rates


def test_spei_is_the_standardised_balance():
    ours = drought("spei", {"months": [6, 7, 8]}, **HEAT, latitude=40)
    north = xarray.DataArray(40, attrs={"units": "degrees_north"})
    rate = converters.potential_evapotranspiration(
        tas=monthly(TABLE["t"], "degC"), lat=north, method="TW48"
    )
    balance = TABLE["rain"] - 86400 * rate.to_numpy() * MONTHS.days_in_month
    assert ours.rank().tolist() == balance.rolling(3).sum()[7::12].rank().tolist()
    assert (ours.mean(), ours.std()) == pytest.approx((0, 1), abs=0.05)
    with pytest.raises(ButforError, match="needs a latitude"):
        drought("spei", {}, **HEAT)


@pytest.mark.parametrize(
    "keys",
    [
        {
            "hazard": "fire_weather",
            "variable": "fwi",
            "fire_weather": FIRE | {"latitude": "latitude"},
        },
        {"hazard": "heat", "variable": "heat_index"},
        {"hazard": "heat", "variable": "wet_bulb"},
    ],
)
def test_a_grid_gives_what_its_stations_do(tmp_path, keys):
    table = daily_weather(2, [40, 54]).rename(columns={"lat": "latitude"})
    grid = table.drop(columns="station").assign(lon=0).set_index(["date", "latitude", "lon"])
    grid.to_xarray().to_netcdf(tmp_path / "all.nc")
    keys = keys | {"time": "date", "weather": WEATHER, "event": {"year": 2020}}
    settings = settings_of(**keys, table="all.nc")
    places = read_series(read_observations(settings.study, tmp_path), None, settings)[2]
    stations = prepared(table, **keys, id="station").places
    assert places["value"].tolist() == pytest.approx(stations["value"].tolist())
    assert places["value"].nunique() == 4


def test_the_second_index_may_be_computed_from_the_weather():
    table = daily_heat().assign(rain=lambda t: np.random.default_rng(0).exponential(2, len(t)))
    weather = {"rain": {"column": "rain", "units": "mm"}}
    together = {"hazard": "drought", "variable": "spi", "weather": weather}
    found = concluded(table, time="date", together=together).answers
    joint = found.interval("joint_return_period", "preindustrial")
    assert joint.estimate > found.interval("return_period").estimate > 1
