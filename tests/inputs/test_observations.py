import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from butfor.errors import ButforError
from butfor.kinds.impacts.outside import align_predictions
from butfor.schema import parse
from butfor.sources.study_files import read_study_table
from butfor.study.columns import standardised
from butfor.study.events import Study
from butfor.study.observations import observe
from butfor.tables.units import Precipitation, Pressure, RelativeHumidity, Temperature
from small_study import WEATHER, fires, study, with_cell

LARGE = (np.arange(60) % 4 == 0).tolist()


def test_every_row_is_accounted_for(tmp_path):
    table = fires()
    for name, row in [("size", 1), ("temp", 0), ("temp", 2), ("start", 4), ("wind", 8)]:
        table = with_cell(table, name, row, None)
    before = table.copy()
    seen = observe(table, study(where={"column": "start", "at_most": 2015}))
    assert seen.left_out.to_numpy().tolist() == [
        ["outside the filter: start at most 2015", 4, 1],
        ["no temp", 2, 1],
        ["no outcome", 1, 0],
    ]
    assert len(seen.cases) == 53
    assert seen.gaps.to_numpy().tolist() == [["wind", 1, 0]]
    assert_frame_equal(table, before)
    for frame in vars(seen).values():
        frame.to_parquet(tmp_path / "f.parquet")
        assert_frame_equal(pd.read_parquet(tmp_path / "f.parquet"), frame)


def test_a_forecast_keeps_rows_without_weather():
    seen = observe(with_cell(fires(), "temp", 1, None), study(worlds={}))
    assert len(seen.cases) == 60
    assert seen.gaps.to_numpy().tolist() == [["temp", 0, 1]]


def test_order_case_and_types_change_nothing():
    settings = study(cluster="start")
    other = fires().sample(frac=1, random_state=0).iloc[:, ::-1]
    other = other.assign(
        fuel=(" " + other["fuel"].str.upper()).astype("category"),
        start=pd.to_datetime(other["start"]),
        wind=other["wind"].astype(str),
        rh=other["rh"].astype("Int64"),
    ).rename(columns=lambda name: f" {name.title()} ")
    for name, frame in vars(observe(fires(), settings)).items():
        assert_frame_equal(getattr(observe(other, settings), name), frame, check_exact=True)


@pytest.mark.parametrize(
    ("yes", "no", "test"),
    [
        ("Yes", " no", {}),
        ("TRUE", "f", {}),
        (1.0, 0, {}),
        (True, False, {"equals": 1}),
        ("Y", "N", {"equals": "yes"}),
        ("n", "y", {"equals": False}),
        ("F", "A", {"equals": ["f", "G"]}),
        (200, 199, {"at_least": 200}),
        (1, 2, {"below": 2}),
        (2, 3, {"above": 1, "at_most": 2}),
    ],
)
def test_ways_to_state_the_event(yes, no, test):
    table = with_cell(
        fires().assign(size=[yes if each else no for each in LARGE]), "size", 59, "NA"
    )
    seen = observe(table, study(event={"column": "size"} | test))
    assert seen.cases["event"].tolist() == LARGE[:59]


def test_float32_is_compared_and_kept_in_its_own_precision():
    table = fires().assign(size=np.where(LARGE, 0.7, 0.1)).astype({"size": "f4", "wind": "f4"})
    seen = observe(table, study(event={"column": "size", "at_least": 0.7}))
    assert seen.cases["event"].tolist() == LARGE
    assert seen.columns["wind"].dtype == np.float32


def test_clusters_are_days_and_a_blank_one_stands_alone():
    seen_at = ["2020-05-01 09:00", "2020-05-01 17:30", None, None, "2020-05-02 00:10"] * 12
    cases = observe(fires().assign(seen=seen_at), study(cluster="seen")).cases
    assert cases["cluster"][:8].tolist() == [0, 0, 1, 2, 3, 0, 0, 4]
    assert cases["cluster_label"][:3].tolist() == ["2020-05-01", "2020-05-01", "F002"]
    assert observe(fires(), study()).cases["cluster"].is_unique
    assert observe(fires().assign(seen=None), study(cluster="seen")).cases["cluster"].is_unique


def test_without_an_id_rows_go_by_their_number():
    cases = observe(with_cell(fires(), "size", 1, None), study(id=[])).cases
    assert cases["id"][:3].tolist() == ["1", "3", "4"]


def test_an_accent_is_one_label_however_it_is_stored():
    table = fires().assign(fuel=["for\u00eat", "fore\u0302t", "grass"] * 20)
    assert observe(table, study()).columns["fuel"].nunique() == 2


def test_merged_levels():
    merge = {"fuel": {"SPRUCE": "Grass", "*": None}}
    fuel = observe(fires(), study(merge=merge)).columns["fuel"]
    assert fuel.fillna("gap").tolist() == [
        "gap" if each == "Mixed wood" else "grass" for each in fires()["fuel"]
    ]


@pytest.mark.parametrize("name", ["temp", "wind", "size", "fuel"])
@pytest.mark.parametrize("code", [-9999, 999.9, 9.97e36])
def test_a_fill_value_is_refused_until_declared(name, code):
    stored = np.float32(9.969209968386869e36 if code > 1e30 else code)
    table = fires().assign(size=np.where(LARGE, 300, 2), fuel=np.arange(60) % 3)
    table = with_cell(table, name, 6, stored).astype({name: "float32"})
    with pytest.raises(ButforError, match=f"'{name}', row 7.*`missing`"):
        observe(table, study())
    seen = observe(table, study(missing={name: code}))
    assert seen.left_out["rows"].sum() + seen.gaps["non_events_missing"].sum() == 1


def test_a_real_value_of_999_9_passes_unless_it_heaps():
    heights = np.random.default_rng(0).permutation(np.linspace(0, 2000, 60))
    table = with_cell(fires().assign(wind=heights), "wind", 0, 999.9)
    assert observe(table, study()).columns["wind"][0] == 999.9
    table.loc[:8, "wind"] = 999.9
    with pytest.raises(ButforError, match="fill value"):
        observe(table, study())


def units(**changes):
    return {
        "weather": {
            key: WEATHER[key] | {"units": changes.get(key, WEATHER[key]["units"])}
            for key in WEATHER
        }
    }


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        (fires().rename(columns={"wind": "winds"}), {}, "no column 'wind'. Did you mean 'winds'"),
        (fires().assign(size=1), {}, "no events"),
        (fires().assign(size=500), {}, "no non-events"),
        (fires().assign(temp=np.nan), {}, r"No row can be used.\n.*60 \(no temp\)"),
        (fires().assign(wind=np.nan), {}, "blank in every"),
        (fires(), {"event": "size"}, "not yes/no"),
        (fires(), {"categorical": []}, "list it under `categorical`"),
        (with_cell(fires(), "wind", 2, "calm"), {}, "'wind', row 3: 'calm' is not a number"),
        (with_cell(fires(), "fire", 2, "f001"), {}, "row 3.*duplicate id"),
        (with_cell(fires(), "fire", 2, None), {}, "row 3.*needs an `id`"),
        (fires(), units(temperature="K"), "'temp', row 1.*impossible in K"),
        (fires(), units(temperature="degF"), "declared in degF"),
        (fires().eval("temp = temp * 1.8 + 32"), {}, "impossible in degC"),
        (fires(), units(relative_humidity="fraction"), "impossible in fraction"),
        (fires().eval("rh = rh / 100"), {}, "units: fraction"),
        (fires().eval("rh = rh / (1 + 99 * (index > 54))"), {}, "'rh', row 56.*a fraction among"),
        (fires().eval("temp = 45 + temp / 2"), {}, "half of the fires above 5. degC"),
        (with_cell(fires(), "start", 7, "2206-05-01"), {}, "row 8: 2206 lies far"),
        (with_cell(fires(), "start", 7, "1900-01-01"), {}, "row 8: 1900 lies far"),
        (fires().assign(start=fires()["start"] + "T03:00Z"), {}, "in UTC.*`time_zone`"),
        (fires(), {"where": {"column": "start", "at_most": 20120101}}, "a year, or a date"),
        (fires().assign(start="2008-09"), {"worlds": {"a": {"warming": [1] * 12}}}, "not a month"),
        (fires(1100).assign(fuel=np.arange(1100)), {}, "1,100 levels"),
        (fires(), {"predictors": ["size", "fuel"]}, "Leakage.*defines the event"),
        (fires().eval("wind = -size + temp"), {}, "Leakage: 'wind'"),
        (fires().assign(wind=np.where(LARGE, 1, np.nan)), {}, "Leakage: 'wind'"),
        (fires().assign(fuel=np.where(LARGE, "crown", "ground")), {}, "Leakage: 'fuel'"),
    ],
)
def test_refusals(table, changes, message):
    with pytest.raises(ButforError, match=message):
        observe(table, study(**changes))


def test_a_level_for_each_row_is_not_leakage():
    assert observe(fires().assign(fuel=fires()["fire"]), study()).columns["fuel"].nunique() == 60


def predictions():
    return pd.DataFrame(
        {
            "fire": [*fires()["fire"]] * 2,
            "world": ["Observed"] * 60 + ["future"] * 60,
            "probability": np.arange(120) / 200,
        }
    )


@pytest.mark.parametrize("id_column", ["fire", "id"])
def test_outside_predictions_are_joined_on_id(id_column):
    cases = observe(with_cell(fires(), "size", 0, None), study()).cases
    shuffled = predictions().sample(frac=1, random_state=0).rename(columns={"fire": id_column})
    aligned = align_predictions(shuffled, cases, study(), "theirs")
    assert aligned.to_dict("list") == {
        "observed": list(np.arange(1, 60) / 200),
        "future": list(np.arange(61, 120) / 200),
    }


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (predictions()[1:], "observed.*missing for 1 .*'F000'"),
        (predictions()[:60], "future.*no rows"),
        (pd.concat([predictions(), predictions()[:1]]), "row 121.*duplicate"),
        (with_cell(predictions(), "world", 0, "past"), "'past' is not among"),
        (with_cell(predictions(), "probability", 0, 1.5), "outside 0 to 1"),
        (with_cell(predictions(), "probability", 0, None), "blank"),
    ],
)
def test_incomplete_outside_predictions_are_refused(table, message):
    with pytest.raises(ButforError, match=f"Predictions theirs: .*{message}"):
        align_predictions(table, observe(fires(), study()).cases, study(), "theirs")


@pytest.mark.parametrize(
    ("kind", "written", "value", "expected"),
    [
        (Temperature, "0.1 degC", 212, 21.2),
        (Temperature, "0.1°F", 500, 10),
        (Temperature, "0.01 kelvin", 28315, 10),
        (Temperature, "Celsius", 10, 10),
        (Temperature, "degrees F", 50, 10),
        (Pressure, "0.1 hPa", 10132, 101.32),
        (Pressure, "mb", 1000, 100),
        (Pressure, "inHg", 30, 101.5917),
        (Precipitation, "0.1 mm", -1, 0),
        (Precipitation, "0.01 in", 200, 50.8),
        (Precipitation, "m", 0.002, 2),
        (Precipitation, "mm d-1", 2, 2),
        (Precipitation, "kg m-2 s-1", 1e-4, 8.64),
        (Precipitation, "kg/m2/s", 1e-4, 8.64),
        (Precipitation, "kg m**-2", 3, 3),
    ],
)
def test_units(kind, written, value, expected):
    reading = parse(kind, parse(kind, {"column": "x", "units": written}).model_dump(mode="json"))
    assert standardised(pd.Series([value]), reading)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "written"),
    [(Temperature, "mm"), (Temperature, "0 K"), (Temperature, "(("), (RelativeHumidity, "g/kg")],
)
def test_a_unit_of_another_kind_is_refused(kind, written):
    with pytest.raises(ButforError, match="is not one of"):
        parse(kind, {"column": "x", "units": written})


def test_a_unit_that_changes_with_the_year_or_the_file_is_refused(tmp_path):
    table = fires(120).assign(start=np.repeat(["2010-07-01", "2011-07-01", "2012-07-01"], 40))
    cool = table.assign(temp=table["temp"] / 2)
    changed = cool.eval("temp = temp + (index >= 80) * (0.8 * temp + 32)")
    with pytest.raises(ButforError, match=r"change its unit.*in 2012"):
        observe(changed, study(hazard="wildfire"))
    changed = changed.assign(start="2010-07-01")
    changed[:110].assign(temp=cool["temp"]).to_csv(tmp_path / "a.csv", index=False)
    changed[110:].to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(ButforError, match=r"in the file b\.csv"):
        observe(read_study_table(study(table="*.csv"), tmp_path), study())


def test_a_reading_split_over_columns():
    early = np.arange(60) < 20
    table = fires().assign(
        temp=fires()["temp"].where(early, -999), t=np.where(early, 0, fires()["temp"])
    )

    def split(*columns):
        weather = WEATHER | {"temperature": {"column": list(columns), "units": "degC"}}
        return parse(Study, study(weather=weather, missing=-999).model_dump(mode="json"))

    assert_frame_equal(
        observe(table, split("temp", "t")).columns, observe(fires(), study()).columns
    )
    with pytest.raises(ButforError, match="no column 'tt'"):
        observe(table, split("temp", "tt"))


@pytest.mark.parametrize(
    "time", [{"year": "y", "month": "m", "day": "d"}, {"year": "y", "day_of_year": "n"}]
)
def test_a_date_in_parts_is_a_date(time):
    table = fires().assign(start=fires()["start"][:30].repeat(2).to_numpy())
    days = pd.to_datetime(table["start"]).dt
    parts = table.assign(y=days.year, m=days.month, d=days.day, n=days.day_of_year)
    for cluster in (time, list(time.values())[-1]):
        settings = parse(Study, study(time=time, cluster=cluster).model_dump(mode="json"))
        found = observe(parts.drop(columns="start"), settings).cases
        assert_frame_equal(found, observe(table, study(cluster="start")).cases)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ({"column": "month", "equals": [6, "July", "aug"]}, "6 <= start.dt.month <= 8"),
        ({"column": "month", "at_least": 7}, "start.dt.month >= 7"),
        ({"column": "year", "equals": [2011, 2012]}, "2011 <= start.dt.year <= 2012"),
        ({"column": "start", "equals": 2011}, "start.dt.year == 2011"),
        ({"column": "start", "at_most": "2012-04-22"}, "start < '2012-04-23'"),
        ({"column": "date", "above": "2012-04-22"}, "start > '2012-04-23'"),
        ({"column": "start", "equals": ["2010-04-13", "2010-05-20"]}, "index < 2"),
    ],
)
def test_where_on_months_and_days(where, query):
    table = fires().assign(start=pd.to_datetime(fires()["start"] + " 15:00"))
    settings = parse(
        Study, study(where=where, predictors="temp", categorical=[]).model_dump(mode="json")
    )
    assert observe(table, settings).cases["id"].tolist() == table.query(query)["fire"].tolist()


COORDINATES = {"coordinates": {"latitude": "lat", "longitude": "lon"}}


@pytest.mark.parametrize(
    ("name", "clock", "keys", "days_earlier"),
    [
        ("start", "T03:00:00Z", {"time_zone": "America/Edmonton"}, 1),
        ("start", "T03:00:00Z", {"time_zone": "UTC"} | COORDINATES, 0),
        ("start", " 03:00:00+00", COORDINATES, 1),
        ("start", "T09:00:00Z", COORDINATES, 0),
        ("start_utc", " 03:00", COORDINATES, 1),
        ("acq_date", "", COORDINATES, 1),
        ("start", " 03:00", {"time_zone": "America/Edmonton"}, 0),
        ("start", "T03:00:00-07:00", COORDINATES, 0),
        ("start", "T00:00:00Z", {}, 0),
    ],
)
def test_a_time_in_utc_gets_its_local_day(name, clock, keys, days_earlier):
    days = fires()["start"]
    table = fires().assign(lat=55, lon="115°W", acq_time=300, **{name: days + clock})
    cases = observe(table, study(time=name, cluster=name, **keys)).cases
    expected = (pd.to_datetime(days) - pd.Timedelta(days=days_earlier)).astype("str").tolist()
    assert cases["date"].dt.strftime("%F").tolist() == cases["cluster_label"].tolist() == expected
