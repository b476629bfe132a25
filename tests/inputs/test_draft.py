from pathlib import Path

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from omegaconf import OmegaConf

from butfor.commands import main
from butfor.errors import ButforError
from butfor.schema import FILL_IN, parse
from butfor.study.draft import draft_study
from butfor.study.events import Study
from butfor.study.observations import observe
from california import california_table
from small_study import fires


def test_every_mark_is_named_until_filled_in():
    text = draft_study(fires(), "data/raw/fires.csv")
    with pytest.raises(ButforError) as caught:
        parse(Study, yaml.safe_load(text)["study"])
    assert str(caught.value).endswith(
        "hazard, region, event.column, event.above, weather.temperature.units."
    )
    for answer in ("wildfire", "NWN", "size", "200", "degC"):
        text = text.replace(FILL_IN, answer, 1)
    study = parse(Study, yaml.safe_load(text.replace("# - fuel", "- fuel"))["study"])
    assert (study.table, study.time) == (["data/raw/fires.csv"], "start")
    assert (study.predictors, study.categorical) == (["temp", "vpd", "fuel"], ["fuel"])
    assert observe(fires(), study).cases["event"].sum() == 15


def test_columns_are_recognised_by_their_usual_names():
    draft = yaml.safe_load(draft_study(california_table(rows=200), "t.csv"))["study"]
    assert draft["time"] == "Date"
    assert [each["column"] for each in draft["weather"].values()] == ["T2", "mean_RH"]
    assert "id" not in draft  # a fire has several days


def test_ambiguous_dates_are_left_to_the_user():
    draft = yaml.safe_load(draft_study(fires().assign(start="03/04/2020"), "t.csv"))["study"]
    assert draft["dates"] == FILL_IN


@pytest.mark.parametrize("name", ["NO", "1850_1900", "a: b # c", "${oc.env:HOME}", 'a\n"b', "°C"])
def test_any_header_stays_text(name):
    table = fires().rename(columns={"wind": name}).assign(fuel="x\nhazard: y")
    text = draft_study(table, "t.csv").replace("    # - ", "    - ")
    draft = OmegaConf.to_container(OmegaConf.create(text), resolve=True)
    assert list(draft) == ["study"]
    assert name in draft["study"]["predictors"]


def draft_of(table):
    return yaml.safe_load(draft_study(table, "t.csv"))["study"]


def test_what_the_table_cannot_settle_is_marked():
    two_dates = (
        fires().assign(seen=fires()["start"][::-1].to_numpy()).rename(columns={"start": "b"})
    )
    assert draft_of(two_dates)["time"] == FILL_IN
    assert draft_of(fires().assign(start=fires()["start"][:5]))["time"] == FILL_IN
    assert draft_of(fires().assign(start=fires()["start"] + "T03:00Z"))["time_zone"] == FILL_IN
    assert (
        draft_of(fires().eval("temp = temp + 1000"))["weather"]["temperature"]["column"] == FILL_IN
    )


def test_a_split_reading_its_unit_and_its_gaps_are_shown():
    kelvin = fires()["temp"] + 273.15
    table = fires().drop(columns="temp").assign(T_historical=kelvin[:20], T=kelvin[21:])
    assert draft_of(table)["weather"]["temperature"] == {
        "column": ["T_historical", "T"],
        "units": "K",
    }
    assert "; 1 gap\n" in draft_study(table, "t.csv")


def test_only_a_code_that_is_never_real_is_proposed():
    table = fires().assign(height=pd.Series(range(970, 1030)))
    table.loc[3, ["temp", "wind", "size"]] = [-9999, 999, 9.96921e36]
    assert draft_of(table)["missing"] == [-9999, 9.96921e36]


def test_new_can_follow_its_own_advice(tmp_path):
    def new(table, *options):
        return CliRunner().invoke(main, ["new", str(tmp_path), "--table", str(table), *options])

    latin = Path(__file__).parent / "files" / "latin1_header.csv"
    assert "`--encoding cp1252`" in new(latin).output
    assert new(latin, "--encoding", "cp1252").exit_code == 0
    assert (
        "read: {encoding: cp1252}" in (tmp_path / "conf/latin1_header/parameters.yml").read_text()
    )
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for sheet in ("old", "2020"):
            fires().to_excel(book, sheet_name=sheet, index=False)
    assert "`--sheet NAME`" in new(tmp_path / "t.xlsx").output
    assert new(tmp_path / "t.xlsx", "--sheet", "2020").exit_code == 0
    assert 'read: {sheet: "2020"}' in (tmp_path / "conf/t/parameters.yml").read_text()


def test_the_draft_does_not_settle_for_less_than_the_table_gives():
    days = pd.to_datetime(fires()["start"]).dt
    table = fires().drop(columns="start")
    assert draft_of(table.assign(season="2008-09", month=days.month))["month"] == "month"
    table["year"] = days.year
    assert draft_of(table.assign(day=days.day_of_year))["time"]["day_of_year"] == "day"
    assert draft_of(table.assign(month=days.month - 1, day=days.day))["time"] == FILL_IN
    assert draft_of(table.assign(date=[*fires()["start"][1:], "soon"]))["time"] == FILL_IN
