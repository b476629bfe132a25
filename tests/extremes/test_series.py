"""From a table or a grid to a yearly series, and what is refused on the way."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray

from butfor.errors import ButforError
from butfor.kinds.extremes.files import read_observations
from butfor.kinds.extremes.index import Index, yearly
from butfor.kinds.extremes.places import fit_places
from weather_records import (
    analysed,
    answer,
    concluded,
    daily_heat,
    prepared,
    settings_of,
    yearly_heat,
)


def flat(values, first="2000-01-01", last="2003-12-31"):
    readings = pd.Series(0.0, pd.date_range(first, last))
    for date, value in values.items():
        readings[date] = value
    return readings


def index_of(readings, *, accumulates=False, peaks=False, **index):
    return yearly(readings, Index(**index), accumulates=accumulates, peaks=peaks).set_index("year")


def test_a_run_of_days_is_a_mean_or_a_total_within_the_season():
    readings = flat({"2001-05-31": 90, "2001-06-01": 3, "2001-07-10": 3, "2001-07-12": 6})
    summer = {"days": 3, "months": [6, 7, 8]}
    assert index_of(readings, **summer).loc[2001, ["value", "date"]].tolist() == [
        3,
        pd.Timestamp("2001-07-12"),
    ]
    assert index_of(readings, accumulates=True, **summer).loc[2001, "value"] == 9


def test_a_winter_spans_the_new_year_and_goes_by_its_end():
    found = index_of(
        flat({"2000-12-31": -4, "2001-01-01": -6}), days=2, take="min", months=[1, 2, 12]
    )
    assert found.loc[2001, "value"] == -5
    assert found["complete"].to_dict() == {
        2000: False,
        2001: True,
        2002: True,
        2003: True,
        2004: False,
    }


def test_a_short_gap_makes_a_year_incomplete_only_where_the_extreme_falls():
    readings = flat({f"{year}-07-25": 9 for year in range(2000, 2004)})
    readings["2001-01-01":"2001-01-20"] = readings["2002-07-01":"2002-07-20"] = np.nan
    assert index_of(readings.dropna())["complete"].tolist() == [True, True, False, True]


def test_a_gap_does_not_bias_a_mean():
    readings = flat({})
    readings[readings.index.month == 7] = 365 / 31
    found = index_of(readings.drop(readings["2001-07-01":"2001-07-31"].index), take="mean")
    assert found.loc[2001, "value"] == pytest.approx(1)


def test_one_spell_gives_one_peak():
    readings = flat({"2001-07-01": 9, "2001-07-03": 8, "2001-07-20": 7})
    assert index_of(readings, peaks=True).loc[2001, "value"].tolist()[:2] == [9, 7]


def test_monthly_readings_are_summed_over_a_season():
    months = pd.DataFrame(
        [(y, m, y - 1990 + m) for y in range(1990, 2025) for m in range(1, 13)],
        columns=["y", "m", "tx"],
    )
    keys = {"hazard": "drought", "variable": "tx", "index": {"take": "sum", "months": [12, 1]}}
    series = prepared(months, time={"year": "y", "month": "m"}, **keys).series.set_index("year")
    assert series.loc[1991, "value"] == 12 + 2


def test_row_order_units_and_repeated_rows_change_nothing():
    table, keys = daily_heat(first=1995), {"time": "date", "index": {"days": 3}}
    other = (
        pd.concat([table, table[:9]])
        .sample(frac=1, random_state=0)
        .assign(tx=lambda t: t["tx"] * 1.8 + 32)
    )
    ours = prepared(other, variable={"column": "tx", "units": "degF"}, **keys).series
    pd.testing.assert_frame_equal(ours, prepared(table, **keys).series)


def test_an_unfinished_year_counts_only_if_it_is_the_events():
    table = daily_heat(first=1995).query("date < '2024-08-01'")
    assert analysed(table, time="date").observed.fits.loc[0, "years"] == 30
    assert analysed(table, time="date", event={"year": 2020}).observed.fits.loc[0, "years"] == 29


def test_the_events_year_can_be_left_out_of_the_fit():
    left_out = analysed(yearly_heat(), event={"year": 2024, "in_fit": False}).observed.fits
    absent = analysed(
        yearly_heat()[:-1], event={"year": 2024, "value": left_out.loc[0, "event"]}
    ).observed.fits
    pd.testing.assert_frame_equal(left_out, absent)


def stations(count=3, **keys):
    tables = [
        yearly_heat(n, **keys).assign(station=f"s{n}", lat=40 + n, lon=-100) for n in range(count)
    ]
    return pd.concat(tables, ignore_index=True)


NETWORK = {"id": "station", "coordinates": {"latitude": "lat", "longitude": "lon"}}


@pytest.mark.parametrize("hazard", ["heat", "precipitation"])
def test_a_station_that_closes_does_not_pass_for_a_trend(hazard):
    base = yearly_heat()
    terms = {
        name: base["tx"] + n if hazard == "heat" else base["tx"] * (1 + n)
        for n, name in enumerate("abc")
    }
    table = pd.concat(base.assign(station=name, tx=values) for name, values in terms.items())
    variable = {"column": "tx", "units": "degC" if hazard == "heat" else "mm"}
    found = prepared(
        table.query("station != 'c' or year < 1990"), id="station", hazard=hazard, variable=variable
    )
    assert found.series["value"].to_numpy() == pytest.approx(terms["b"], abs=1e-4)


def test_a_station_with_hotter_summers_does_not_bring_a_trend_when_it_opens():
    coast = daily_heat(first=2000)
    inland = coast.assign(tx=coast["tx"] + 6 * coast["date"].dt.month.between(5, 9))
    table = pd.concat({"a": coast, "b": coast, "c": inland}, names=["station"]).reset_index(0)
    late = table[(table["station"] != "c") | (table["date"] >= "2012")]
    whole, found = (prepared(each, time="date", id="station").series for each in (table, late))
    assert found["value"].to_numpy() == pytest.approx(whole["value"], abs=1e-3)


def test_a_year_that_ends_before_its_stated_event_is_not_fitted():
    table = daily_heat().query("date < '2024-06-20'")
    found = analysed(table, time="date", event={"year": 2024, "value": 38})
    assert found.observed.fits["years"].item() == 2024 - 1975


def test_each_place_gets_the_fit_that_it_would_get_alone():
    table = stations(trend=3).query("station != 's2' or year > 2014")
    run = concluded(table, method="wwa", **NETWORK)
    places = fit_places(run.places, run.climate, run.observed, run.priors, run.settings)
    alone = analysed(table.query("station == 's1'"), method="wwa").observed.answers
    ours, own = answer(places, "intensity_change", place="s1"), answer(alone, "intensity_change")
    assert ours.estimate == pytest.approx(own.estimate, abs=1e-3)
    assert np.ptp(ours) == pytest.approx(np.ptp(own), rel=0.25)
    each = places.drop_duplicates("place")
    assert each["is_discovery"].tolist() == [True, True, False]
    assert "10 complete years" in each["problem"].iloc[2]


@pytest.mark.parametrize(("take", "share"), [("sum", 89 / 92), ("mean", 1)])
def test_a_gap_in_a_drought_brings_no_rain(take, share):
    """Every summer day has 5 mm, but in 2024 only 0.1."""
    table = daily_heat().assign(tx=lambda t: np.where(t["date"].dt.year == 2024, 0.1, 5.0))
    table = table.query("not ('2024-07-01' <= date <= '2024-07-03')")
    table = table.query("not ('2020-07-01' <= date <= '2020-07-08')")
    keys = {"hazard": "drought", "time": "date", "variable": {"column": "tx", "units": "mm"}}
    years = prepared(table, index={"take": take, "months": [6, 7, 8]}, **keys).series
    years = years.set_index("year")
    assert years["value"][2024] == pytest.approx(share * years["value"][2023] / 50, rel=1e-3)
    assert years.index[~years["complete"]].tolist() == [2020]


@pytest.fixture
def grid(tmp_path):
    """Each cell is warmer by a tenth of its latitude. Longitudes run from 0 to 360."""
    base, north = yearly_heat(), np.array([0.0, 30, 60])
    values = base["tx"].to_numpy()[:, None, None] + north[:, None] / 10 + np.zeros(3) + 273.15
    values[:, :, 2] = np.nan  # the sea
    axes = {
        "time": pd.to_datetime(base["year"].astype(str), format="%Y").to_numpy(),
        "lat": north,
        "lon": [10.0, 340, 350],
    }
    xarray.DataArray(values, axes, name="tx", attrs={"units": "K"}).to_netcdf(tmp_path / "tx.nc")
    corners = [[-30, -5], [20, -5], [20, 35], [-30, 35], [-30, -5]]
    (tmp_path / "area.json").write_text(json.dumps({"type": "Polygon", "coordinates": [corners]}))

    def read(units="K", **keys):
        keys |= {"table": "tx.nc", "variable": {"column": "tx", "units": units}}
        return prepared(read_observations(settings_of(**keys).study, tmp_path), **keys)

    return read


@pytest.mark.parametrize(
    ("area", "latitudes"),
    [
        ({}, [0, 30, 60]),
        ({"box": {"south": 20, "north": 70, "west": -30, "east": 20}}, [30, 60]),
        ({"shape": "area.json"}, [0, 30]),
    ],
)
def test_a_grid_is_averaged_by_area(grid, area, latitudes):
    run = grid(**area)
    expected = (
        yearly_heat()["tx"] + np.average(latitudes, weights=np.cos(np.radians(latitudes))) / 10
    )
    assert run.series["value"].to_numpy() == pytest.approx(expected)
    assert run.places["place"].nunique() == 2 * len(latitudes)


def test_a_grids_own_units_must_agree(grid):
    with pytest.raises(ButforError, match="The files give 'tx' in 'K', not in degF"):
        grid("degF")


def unsmoothed(table):
    return table["gmst"] + np.random.default_rng(0).normal(0, 0.09, len(table))


def with_gap(year):
    return yearly_heat().assign(gmst=lambda t: t["gmst"].mask(t["year"] == year))


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (yearly_heat(first=2014), {}, "too short: it has 11 complete years, and needs 20"),
        (yearly_heat().assign(tx=30), {}, "constant, or nearly: it is 30 in 75 of 75 years"),
        (with_gap(1980), {"covariate": "gmst"}, "has a gap: it has no value for 1980"),
        (with_gap(2024), {"covariate": "gmst"}, "no value for the event's year, 2024"),
        (yearly_heat().assign(gmst=1), {"covariate": "gmst"}, "covariate is constant"),
        (yearly_heat().assign(gmst=unsmoothed), {"covariate": "gmst"}, r"jumps by 0\.1.*flatten"),
        (yearly_heat(), {"covariates": "gmst"}, "follows from the others"),
        (yearly_heat(), {"covariate": "year"}, "not a global temperature"),
        (yearly_heat(), {"event": {"year": 2030}}, "no value for the event's year, 2030"),
        (yearly_heat(), {"distribution": "gpd"}, "needs daily readings"),
        (yearly_heat(), {"event": {"at_least": 30}}, "Counting days needs daily readings"),
        (yearly_heat().assign(tx=lambda t: t["tx"].clip(upper=29)), {}, "The fit failed"),
        (stations(), {}, "Row 76 has the time of an earlier row"),
        (
            yearly_heat().assign(tx=lambda t: t["tx"].mask(t["year"] == 1960, -9999)),
            {},
            "fill value",
        ),
        (
            daily_heat().query("date.dt.month == 7"),
            {"time": "date"},
            "name that part in `index.months`",
        ),
        (yearly_heat(), {"worlds": {"a": {"warming": -1}}}, "local `warming` is for counted days"),
        (yearly_heat(), {"worlds": {"a": {"global_warming": 1.36}}}, "nothing to compare"),
        (yearly_heat(), {"index": {"months": [1, 7]}}, "follow each other"),
        (yearly_heat(), {"link": "scale"}, "a temperature cannot scale"),
        (yearly_heat(), {"variable": "tx"}, "needs its `units`"),
        (yearly_heat(), {"variable": {"column": "tx", "units": "mm"}}, "'mm' is not one of"),
    ],
)
def test_refusals(table, keys, message):
    with pytest.raises(ButforError, match=message):
        analysed(table, **keys)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, ("max", "gev", "shift", "upper")),
        ({"hazard": "cold"}, ("min", "gev", "shift", "lower")),
        ({"index": {"take": "mean"}}, ("mean", "gaussian", "shift", "upper")),
        ({"hazard": "drought"}, ("mean", "gaussian", "shift", "lower")),
        ({"hazard": "fire_weather"}, ("max", "gev", "scale", "upper")),
    ],
)
def test_the_hazard_sets_the_defaults(keys, expected):
    study = settings_of(**keys).study
    assert (study.index.take, study.distribution, study.link, study.tail) == expected
    assert type(study).model_validate(study.model_dump(mode="json")) == study


def test_a_variable_in_two_columns_takes_the_first_that_is_filled():
    table = yearly_heat()
    is_old = table["year"] < 1990
    split = table.assign(old=table["tx"].where(is_old), tx=table["tx"].mask(is_old))
    found = prepared(split, variable={"column": ["old", "tx"], "units": "degC"})
    assert found.series["value"].tolist() == table["tx"].tolist()


def test_a_wrong_unit_that_every_value_allows_is_refused():
    mountain = daily_heat().assign(tx=lambda t: (1.8 * (t["tx"] - 14) + 32).clip(upper=64))
    with pytest.raises(ButforError, match="a tenth of the rows above 5"):
        prepared(mountain, time="date", hazard="cold")
    rain = {"hazard": "precipitation", "variable": {"column": "rain_in", "units": "mm"}}
    with pytest.raises(ButforError, match="its name says inches"):
        prepared(yearly_heat().rename(columns={"tx": "rain_in"}), **rain)
