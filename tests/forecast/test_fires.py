"""Building tables from detections, station weather and borders."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely

import morocco
from butfor.errors import ButforError
from butfor.kinds.forecast.building import describe_new, tables_of
from butfor.kinds.forecast.designs import onsets, vegetation_fires
from butfor.kinds.forecast.earlier_fires import earlier_fires
from butfor.kinds.forecast.geography import close_pairs, points_inside
from butfor.kinds.forecast.lagged import summaries
from butfor.schema import parse
from butfor.sources.fires import read_detections, read_forecast_source, read_weather
from butfor.sources.shapes import read_area
from butfor.study.settings import Settings
from public import public_file

SETTINGS = parse(Settings, morocco.records_study())
WEATHER = SETTINGS.forecast.fires.weather
LONG_HEADER = "date,latitude,longitude,MAX_TEMPERATURE_C,DEWPOINT_MAX_C,PRECIP_TOTAL_DAY_MM\n"


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    root = tmp_path_factory.mktemp("records")
    morocco.write_records(root / "data/raw/morocco")
    return read_forecast_source(SETTINGS, root)


@pytest.fixture(scope="module")
def tables(records):
    return tables_of(records, SETTINGS)


def detections(*rows):
    table = pd.DataFrame(rows, columns=["latitude", "longitude", "date", "type"])
    return table.assign(date=pd.to_datetime(table["date"]))


def place(latitude, date):
    return pd.DataFrame({"Latitude": [latitude], "Longitude": -6.0, "Date": date})


def test_a_chain_of_close_detections_has_one_onset():
    found = onsets(
        detections(
            (34.010, -5, "2020-07-08", 0),  # 1.1 km and 7 days from the next
            (34.000, -5, "2020-07-01", 0),
            (34.025, -5, "2020-07-08", 0),  # 1.7 km further on
            (34.050, -5, "2020-07-08", 0),  # 2.8 km: another fire
            (34.010, -5, "2020-07-16", 0),  # 8 days: another fire
        )
    )
    assert found.index.tolist() == [1, 3, 4]


def test_detections_beside_a_static_source_are_not_vegetation_fires():
    day = "2020-07-01"
    rows = detections((34, -5, day, 2), (34.01, -5, day, 0), (34.1, -5, day, 0), (35, -9, day, 3))
    assert vegetation_fires(rows).index.tolist() == [2]


def test_points_are_uniform_by_area_and_avoid_enclaves():
    border = shapely.box(0, 0, 10, 60) - shapely.box(0, 0, 5, 60)
    points = points_inside(border, 20_000, np.random.default_rng(0))
    assert points["longitude"].between(5, 10).all()
    assert (points["latitude"] < 30).mean() == pytest.approx(0.5 / np.sin(np.pi / 3), abs=0.01)


def test_both_designs_are_balanced_each_year_with_negatives_clear_of_fire(tables, records):
    for table in tables.values():
        assert (table.groupby(table["acq_date"].dt.year)["is_fire"].mean() == 0.5).all()
        negatives = table[table["is_fire"] == 0].rename(columns={"acq_date": "date"})
        assert not len(close_pairs(negatives, records.surroundings.detections, km=2, days=7)[0])
    in_years = records.surroundings.detections["date"].dt.year <= 2022
    assert tables["published"]["is_fire"].sum() == in_years.sum()


def test_the_strict_design_pairs_each_onset_with_its_own_place(tables):
    by_place = tables["strict"].groupby(["latitude", "longitude"])["is_fire"]
    assert (by_place.size() == 2).all()
    assert (by_place.sum() == 1).all()
    assert morocco.FACTORY not in by_place.groups


def test_later_records_change_no_training_row(tables, records):
    later = records.surroundings.detections["date"] >= "2022-01-01"
    early_fire = records.surroundings.detections[~later].query("type == 0").tail(1)
    now_a_factory = early_fire.assign(date=pd.Timestamp("2022-01-01"), type=2)
    weather = records.surroundings.weather.copy()
    weather.loc[weather["date"] >= "2021-12-31", "maximum_temperature"] += 9
    kept = pd.concat([records.surroundings.detections[~later], now_a_factory], ignore_index=True)
    changed = replace(
        records, surroundings=replace(records.surroundings, weather=weather, detections=kept)
    )
    for design, table in tables_of(changed, SETTINGS).items():
        ours, theirs = (t[t["acq_date"] < "2022-01-01"] for t in (tables[design], table))
        pd.testing.assert_frame_equal(ours, theirs)


def test_lagged_predictors_by_hand():
    days = pd.date_range("2020-01-01", periods=9)
    daily = {
        "maximum_temperature": [10, 11, 12, 13, 14, 15, 20, 30, 99],
        "dew_point": [10] * 9,
        "precipitation": [0, 0, 0, 0, 0, 5, 1, 0, 99],
    }
    frames = {
        name: pd.DataFrame({(34, -6): values}, days, dtype=float) for name, values in daily.items()
    }
    last = {name: values.iloc[-2, 0] for name, values in summaries(frames)}
    assert (last["maximum_temperature_lag_1"], last["maximum_temperature_lag_7"]) == (30, 11)
    assert last["maximum_temperature_weekly_mean"] == pytest.approx(115 / 7)
    assert np.isnan(last["maximum_temperature_monthly_mean"])
    assert last["days_since_rain"] == 2
    assert last["nesterov_index"] == 20 * 10 + 30 * 20
    assert last["vpd_lag_1"] == pytest.approx(4.243 - 1.228, abs=0.01)
    # Van Wagner's equations 18 to 22 for January: six days' drying, the rain, and two more days.
    drying = [(0.36 * (heat + 2.8) - 1.6) / 2 for heat in daily["maximum_temperature"][:8]]
    wetted = 400 * np.log(800 / (800 * np.exp(-(15 + sum(drying[:5])) / 400) + 3.937 * 2.88))
    assert last["fire weather (dc)"] == pytest.approx(wetted + sum(drying[5:]))


def test_earlier_fires_are_those_known_at_the_lead_and_not_the_places_own():
    burnt = detections(
        (34.05, -6, "2020-06-30", 0),
        (34.05, -6, "2020-06-30", 0),  # the same fire, from another satellite
        (34.30, -6, "2020-06-25", 0),
        (34.00, -6, "2020-06-20", 0),
        (33.95, -6, "2020-07-01", 0),
    )
    here = detections((34, -6, "2020-07-01", 0))
    names = [f"recent fires ({each} d)" for each in ("10 km, 1", "10 km, 30", "50 km, 7")]
    for lead, counts in [(1, [1, 1, 2]), (2, [0, 0, 1])]:
        found = earlier_fires(here, burnt, lead)
        assert [np.expm1(found[name][0]) for name in names] == pytest.approx(counts)


def test_the_local_season_is_that_of_earlier_years_fires_nearby():
    """One fire 3 km off weighs 1/4, and its date's kernel of 10 days is 365 / (10 sqrt(2 pi))."""
    burnt = detections((34 + 3 / 111.195, -6, "2019-07-01", 0), (34, -6, "2021-01-01", 0))
    here = detections(*((34, -6, day, 0) for day in ("2021-07-01", "2021-01-05", "2019-08-01")))
    found = np.exp(earlier_fires(here, burnt, 1)["local season (3 km, 10 d)"])
    expected = [(14.561 / 4 + 2) / (1 / 4 + 2), 2 / (1 / 4 + 2), np.nan]
    assert found.tolist() == pytest.approx(expected, rel=1e-3, nan_ok=True)


def test_the_rows_stand_for_every_day_of_their_places(tables):
    days = pd.date_range("2019-01-01", "2019-12-31").size
    square = 4 * 6 * 111.19**2 * np.cos(np.radians(33))
    for design, table in tables.items():
        year = table[table["acq_date"].dt.year == 2019]
        places = square if design == "published" else year["is_fire"].sum()
        stood_for = year["stands_for"].mask(year["is_fire"] == 1, 1).sum()
        assert stood_for == pytest.approx(places * days, rel=0.005)


def test_a_place_gets_the_nearest_station_that_reported_and_its_distance_to_the_sea(records):
    weather = records.surroundings.weather
    weather = weather.assign(maximum_temperature=weather["latitude"])
    gap = (weather["latitude"] > 33) & (weather["date"] == "2020-06-01")
    surroundings = replace(records.surroundings, weather=weather[~gap])
    rows = pd.concat([place(34, "2020-06-01"), place(34, "2020-06-02")], ignore_index=True)
    found = describe_new(rows, surroundings, SETTINGS.study)
    assert found["maximum_temperature_lag_1"].tolist() == [34.5, 31.0]
    assert found["sea_distance"][0] == pytest.approx(2 * 111.19 * np.cos(np.radians(34)), abs=0.2)


def test_a_surface_value_is_the_last_before_the_day_unless_stale_or_far(records):
    dates = pd.to_datetime(["2020-05-01", "2020-06-01"])
    ndvi = pd.DataFrame({"latitude": 34.0, "longitude": -6.0, "date": dates, "ndvi": [0.6, 0.3]})
    asked = [(34, "2020-06-02"), (34, "2020-06-01"), (34, "2020-09-01"), (32, "2020-06-02")]
    rows = pd.concat([place(*each) for each in asked], ignore_index=True)
    found = describe_new(rows, replace(records.surroundings, surface=[ndvi]), SETTINGS.study)
    assert found["ndvi"].tolist() == pytest.approx([0.3, 0.6, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize("row", [place(34, "2023-01-02"), place(-6, "2020-06-01")])
def test_a_new_row_without_weather_is_refused(records, row):
    with pytest.raises(ButforError, match="no weather for the day before"):
        describe_new(row, records.surroundings, SETTINGS.study)


def test_a_long_table_of_stations_reads_as_town_files_do(records, tmp_path):
    expected = records.surroundings.weather
    long = expected.rename(columns=WEATHER.variables).sample(frac=1, random_state=0)
    long.to_csv(tmp_path / "stations.csv", sep=";", decimal=",", index=False)
    found = read_weather([tmp_path / "stations.csv"], WEATHER, SETTINGS.study)
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG_HEADER + "2020-07-01,34,-6,95,50,0", "impossible in degC"),
        (LONG_HEADER + "2020-07-01,34,-6,30,5,0\n2020-07-01,34,-6,31,5,0", "Two different rows"),
        (LONG_HEADER + "2020-07,34,-6,30,5,0", "gives no day"),
        (LONG_HEADER + "2020-07-01,134,-6,30,5,0", "outside -90 to 90"),
        ("date,MAX_TEMPERATURE_C\n2020-07-01,30", "needs columns `latitude`"),
    ],
)
def test_bad_weather_is_refused(tmp_path, text, message):
    (tmp_path / "weather.csv").write_text(text)
    with pytest.raises(ButforError, match=message):
        read_weather([tmp_path / "weather.csv"], WEATHER, SETTINGS.study)


def test_a_country_of_islands_is_found_in_any_letter_case(tmp_path):
    islands = {
        "type": "MultiPolygon",
        "coordinates": [[morocco.BORDER], [[[x + 9, y] for x, y in morocco.BORDER]]],
    }
    path = tmp_path / "countries.json"
    path.write_text(
        json.dumps({"features": [{"properties": {"name": "Fiji"}, "geometry": islands}]})
    )
    assert read_area(path, "FIJI").area == 2 * 4 * 6
    with pytest.raises(ButforError, match="Did you mean 'fiji'"):
        read_area(path, "Figi")


def test_the_real_records_are_read_whole():
    folder = public_file("morocco")
    found = read_detections([folder / "firms/modis_2012_Morocco.csv"], SETTINGS.study)
    assert found.iloc[0].tolist() == [33.8051, -4.0438, pd.Timestamp("2012-01-05"), 0]
    agadir = read_weather([folder / "weather/export-agadir0.csv"], WEATHER, SETTINGS.study)
    assert agadir.iloc[0].tolist() == [30.427755, -9.598107, pd.Timestamp("2009-01-01"), 20, 12, 0]
    assert agadir["date"].iloc[-1] == pd.Timestamp("2026-01-31")


def test_a_detection_is_dated_by_its_local_day(tmp_path):
    rows = "50,-120,2020-07-02,0530,0\n-30,150,2020-07-02,1530,0\n34,-6,2020-07-02,130,0\n"
    (tmp_path / "t.csv").write_text("latitude,longitude,acq_date,acq_time,type\n" + rows)
    found = read_detections([tmp_path / "t.csv"], SETTINGS.study)
    assert dict(zip(found["longitude"], found["date"].dt.day, strict=True)) == {
        -120: 1,
        -6: 2,
        150: 3,
    }
