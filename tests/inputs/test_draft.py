import pytest
import yaml
from omegaconf import OmegaConf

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
        "hazard, event.column, event.above, weather.temperature.units, "
        "weather.relative_humidity.units, worlds.preindustrial.warming."
    )
    for answer in ("wildfire", "size", "200", "degC", "percent", "-1.2"):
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
