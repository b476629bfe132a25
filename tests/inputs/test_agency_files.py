"""Files in the layouts that agencies publish, with invented values."""

import gzip
from pathlib import Path

import pandas as pd
import pytest
import yaml

from butfor.errors import ButforError
from butfor.schema import FILL_IN, parse
from butfor.study.columns import clean_times, declared, meets, standardised
from butfor.study.draft import draft_study
from butfor.study.guesses import guess_reading, guess_sheet
from butfor.study.table import TableStudy
from butfor.tables.coordinates import degrees
from butfor.tables.reading import ReadOptions, read_table
from butfor.tables.units import Temperature

FILES = Path(__file__).parent / "files"


def drafted(path, **read):
    options = guess_sheet(path, ReadOptions(**read))
    table = read_table(path, options=options)
    return table, yaml.safe_load(draft_study(table, path.name, options))["study"]


def table_study(draft, **changes):
    return parse(
        TableStudy, {k: v for k, v in draft.items() if k in TableStudy.model_fields} | changes
    )


@pytest.mark.parametrize(
    ("name", "column", "units", "rows", "first", "last", "mean"),
    [
        ("ecad_tenths.txt", "TX", "0.1 degC", 20, "2005-07-05", "2014-09-28", 22.267),
        ("spaces_header.txt", "Value", "degC", 20, "2005-07-01", "2014-09-07", 15.05),
        ("climexp_commented_header.dat", "txx", "degC", 24, "1995", "2018", 29.676),
        ("climexp_no_header.dat", "column_2", "degC", 24, "1995", "2018", 31.523),
        ("day_by_month_grid.txt", "value", "0.1 degC", 365, "2011-01-01", "2011-12-31", 14.295),
        ("ghcn_daily.dly", "TMAX", "0.1 degC", 300, "2005-06-01", "2014-06-30", 23.497),
        ("split_yr_mon_day.csv", "temp", "degC", 24, "2005-05-01", "2010-06-04", 24.008),
        ("julian_days.csv", "temp", "degC", 20, "2005-05-26", "2014-08-20", 22.97),
        ("mostly_blank_date.csv", "T_SFC", "degC", 30, "2005", "2019", 21.947),
        ("dwd_klima.txt", "TXK", "degC", 20, "2005-06-26", "2014-09-02", 21.41),
        ("latin1_header.csv", "temp", "degC", 20, "2005-07-19", "2014-08-03", 22.32),
        ("sheets_and_summary_rows.xlsx", "MEAN_TEMP", "degC", 20, "2005", "2024", 19.145),
        ("degrees_minutes_seconds.csv", "temp", "degC", 20, "2005-05-02", "2014-08-16", 23.38),
    ],
)
def test_from_the_draft_to_the_right_table(name, column, units, rows, first, last, mean):
    table, draft = drafted(FILES / name, **({"encoding": "cp1252"} if "latin" in name else {}))
    study, guess = table_study(draft), draft["weather"]["temperature"]
    assert guess["column"] == (FILL_IN if column.lower() in ("value", "column_2") else column)
    assert guess["units"] in (units, FILL_IN)
    times = clean_times(read_table(FILES / name, options=study.read), study)
    when = times["date"].dt.date if "-" in first else times["year"]
    assert (when.count(), str(when.min()), str(when.max())) == (rows, first, last)
    values = standardised(declared(table, column, study), Temperature(column=column, units=units))
    assert values.mean() == pytest.approx(mean, abs=0.001)


def test_a_quality_flag_filters_rows():
    table, draft = drafted(FILES / "ecad_tenths.txt")
    study = table_study(draft, where={"column": "Q_TX", "equals": 0})
    assert draft["weather"]["temperature"]["units"] == "0.1 degC"
    assert table["TX"][meets(table, study.where[0], study)].mean() == pytest.approx(
        217.81, abs=0.01
    )


def test_a_table_without_years_is_told_so():
    table, draft = drafted(FILES / "month_names_no_year.csv")
    assert draft["time"] == FILL_IN
    with pytest.raises(ButforError, match=r"'aug'.*without a year"):
        clean_times(table, table_study(draft, time="month"))


def test_a_short_row_is_named_and_a_second_title_is_no_row(tmp_path):
    path = FILES / "stacked_titles_short_row.csv"
    with pytest.raises(ButforError, match=r"Line 23 \(row 18\) has fewer cells"):
        read_table(path)
    (tmp_path / "t.csv").write_text(path.read_text().replace("59.0 1.9", "59.0,1.9"))
    table, draft = drafted(tmp_path / "t.csv")
    assert draft["time"] == {"year": "year", "month": "month", "day": "day"}
    assert (len(table), (table["Classes"] == "fire").sum()) == (24, 8)
    assert table["Temperature"].mean() == pytest.approx(21.842, abs=0.001)


def test_coordinates_in_degrees_minutes_and_seconds():
    table = read_table(FILES / "degrees_minutes_seconds.csv")
    assert degrees(table["lat"]).mean() == pytest.approx(40.3333, abs=1e-4)
    written = ["8°30'36\"W", "S 8 30 36", "-8:30:36", "8°30,6' W", "-8.51", "8.51S", "8d30m36sW"]
    assert degrees(pd.Series([*written, "-0°30'", None])).tolist() == pytest.approx(
        [-8.51] * 7 + [-0.5, float("nan")], nan_ok=True
    )
    for bad in ("8°75'", "north", "8°30'O"):
        with pytest.raises(ButforError, match=r"row 2.*neither"):
            degrees(pd.Series(["8°", bad]))


DAYS = pd.date_range("2019-12-20", periods=400)
TENTHS = [(37 * n) % 330 - 40 for n in range(400)]
RAIN = [[0, 0, 12, -1, 48, 0, 95, 3][n % 8] for n in range(400)]


def lines(form):
    return "".join(
        form.format(d=day, tenths=tenths, t=tenths / 10, rain=rain, rh=40 + tenths % 50) + "\n"
        for day, tenths, rain in zip(DAYS, TENTHS, RAIN, strict=True)
    )


LAYOUTS = {
    "KNMI": (
        "BRON: a source, and a note\n\nTX = Maximum (in 0.1 graden), or so\n\n"
        "# STN,YYYYMMDD,   FG,   TX,  TXH,   RH,   UG\n\n"
        "  260,20191219,     ,     ,     ,     ,     \n"
        + lines("  260,{d:%Y%m%d},   12,{tenths:5},   14,{rain:5},{rh:5}"),
        "TX",
    ),
    "BoM": (
        "Product code,Station number,Year,Month,Day,Maximum temperature (Degree C),"
        "Days of accumulation of maximum temperature,Quality\n"
        + lines("IDCJAC0010,066062,{d:%Y,%m,%d},{t},1,Y"),
        "Maximum temperature (Degree C)",
    ),
    "POWER": (
        "-BEGIN HEADER-\nLocation: Latitude 1.5   Longitude 2.5\nT2M_MAX  Maximum (C)\n"
        "-END HEADER-\nYEAR,DOY,T2MDEW,T2M_MAX\n" + lines("{d:%Y},{d.day_of_year},{rh},{t}"),
        "T2M_MAX",
    ),
    "POWER in ASCII": (
        "-BEGIN HEADER-\nDates (month/day/year): 12/20/2019 through 01/22/2021\n"
        "The value for missing: -999\n-END HEADER-\nYEAR MO DY T2M\n"
        + lines("{d:%Y} {d.month:2} {d.day:2}\t{t:8}").replace("\t", " "),
        "T2M",
    ),
    "GHCN with a header": (
        '"STATION","DATE","NAME","TMAX","TMAX_ATTRIBUTES"\n'
        + lines('"ZZW00012345","{d:%F}","A TOWN, ZZ","{tenths:5}",",,7"'),
        "TMAX",
    ),
    "GHCN by station": (
        lines("ZZW00012345,{d:%Y%m%d},TMAX,{tenths},,,7,\nZZW00012345,{d:%Y%m%d},PRCP,0,T,,7,2400"),
        "TMAX",
    ),
    "Climate Explorer": (
        "# tmax [Celsius] daily, from a source\n# history :: 1 2\n"
        + lines(" {d:%Y} {d.month:2} {d.day:2} {t:9}  "),
        "column_4",
    ),
    "Climate Explorer with a tab": ("# tmax [Celsius]\n" + lines("{d:%Y%m%d}\t{t:9}"), "column_2"),
    "HadCET": (
        "Daily maximum (Degrees Celsius)\n1878-1958 A source\nFrom 1959\n\nDate        Value\n"
        + lines("{d:%F} {t:6}"),
        "Value",
    ),
    "FPA-FOD": (
        "FIRE_YEAR,CONT_DATE,DISCOVERY_DATE,DISCOVERY_DOY,tmmx\n"
        + lines("{d:%Y},12/31/2021,{d:%m/%d/%Y},{d.day_of_year},{t}"),
        "tmmx",
    ),
    "NFDB": (
        "YEAR,MONTH,DAY,REP_DATE,OUT_DATE,ACQ_DATE,TEMP\n"
        + lines(
            "{d:%Y},{d.month},{d.day},{d:%F} 0:00:00,2021-12-01 0:00:00,2022-01-05 0:00:00,{t}"
        ),
        "TEMP",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_agencies_layouts(tmp_path, layout):
    text, name = LAYOUTS[layout]
    (tmp_path / "t.txt").write_text(text)
    table, draft = drafted(tmp_path / "t.txt")
    guess = draft["weather"]["temperature"]
    assert guess["column"] == (FILL_IN if name.startswith(("column", "Value")) else name)
    assert len(table) == 400 + (layout == "KNMI")
    assert clean_times(table, table_study(draft))["date"].tolist()[-400:] == list(DAYS)
    in_tenths = guess["units"] == "0.1 degC"
    assert (table[name] * (1 if in_tenths else 10)).tolist()[-400:] == pytest.approx(TENTHS)


def test_knmi_s_rh_is_rain(tmp_path):
    (tmp_path / "t.txt").write_text(LAYOUTS["KNMI"][0])
    table = read_table(tmp_path / "t.txt")
    assert guess_reading(table, "relative_humidity").columns == ["UG"]
    assert guess_reading(table.drop(columns="UG"), "relative_humidity") is None
    assert guess_reading(table, "precipitation").columns == ["RH"]


def test_ghcn_drops_what_failed_its_checks_and_names_a_broken_line(tmp_path):
    text = (FILES / "ghcn_daily.dly").read_text()
    (tmp_path / "t.dly.gz").write_bytes(gzip.compress(text.replace("297  7", "297 X7", 1).encode()))
    assert read_table(tmp_path / "t.dly.gz")["TMAX"][:2].fillna(0).tolist() == [0, 326]
    (tmp_path / "t.dly").write_text(text.replace("PRCP  140", "PRCP 140", 1))
    with pytest.raises(ButforError, match="Line 2 is not in GHCN"):
        read_table(tmp_path / "t.dly")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.txt", "20050701212\n20050702198\n20050703187\n", "one column.*fixed-width"),
        (
            "t.txt",
            "date tmax tmin\n2005-07-01 21.2 9.1\n2005-07-02      8.4\n2005-07-03 1 2\n",
            "Line 3.*fewer",
        ),
        (
            "t.txt",
            "date time tmax\n" + "2005-07-01 12:00 21.2\n" * 3 + "2005-07-02 1 2 3",
            "Line 5.*more",
        ),
        ("t.json", '{"a": 1}', ".json file is not read"),
    ],
)
def test_a_layout_that_cannot_be_read_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ButforError, match=message):
        drafted(tmp_path / name)


def test_a_year_with_twelve_values_is_a_monthly_series(tmp_path):
    rows = [f"{year} " + " ".join(f"{month}.5" for month in range(1, 13)) for year in (1990, 1991)]
    (tmp_path / "t.dat").write_text("# tmax [Celsius] monthly\n" + "\n".join(rows))
    table, draft = drafted(tmp_path / "t.dat")
    assert draft["time"] == {"year": "year", "month": "month"}
    assert table.iloc[13].tolist() == [1991, 2, 2.5]


@pytest.mark.parametrize(
    ("name", "column", "rows", "most"),
    [
        ("met_office.txt", "tmax", 300, 25),
        ("smhi_side_notes.csv", "Lufttemperatur", 20, 35.5),
        ("jma_stacked_header.csv", "最高気温(℃)", 20, 35.5),
    ],
)
@pytest.mark.parametrize("is_named", [True, False])
def test_notes_flags_and_stacked_headers(name, column, rows, most, is_named):
    options = ReadOptions(encoding="cp932") if "jma" in name else None
    table = read_table(FILES / name, options=options, expect=[column] * is_named)
    assert (len(table), table[column].count(), table[column][-12:].max()) == (rows, rows, most)


def test_what_a_study_does_not_use_is_not_refused(tmp_path):
    (tmp_path / "t.csv").write_text("year;t;flag;flag;id\n2001;1;a;b;1.234\n2002;2;c;d;12\n")
    table = read_table(tmp_path / "t.csv")
    assert table["t"].tolist() == [1, 2]
    with pytest.raises(ButforError, match=r"Did you mean 'flag \(\d\)'"):
        declared(table, "flag", TableStudy(time="year"))


def test_a_long_comment_among_the_rows_is_no_row(tmp_path):
    (tmp_path / "t.dat").write_text("1990 0.1\n1991 0.2\n# the rest are not observed\n2040 1.2\n")
    assert read_table(tmp_path / "t.dat")["column_2"].tolist() == [0.1, 0.2, 1.2]


def test_ghcn_with_a_header_or_a_hyphen(tmp_path):
    text = LAYOUTS["GHCN with a header"][0].replace('",,7"', '",X,7"', 1)
    (tmp_path / "t.csv").write_text(text)
    assert read_table(tmp_path / "t.csv")["TMAX"].isna().tolist() == [True] + [False] * 399
    (tmp_path / "t.csv").write_text(LAYOUTS["GHCN by station"][0].replace("W00012", "00B4-0"))
    assert read_table(tmp_path / "t.csv")["TMAX"].tolist() == TENTHS
