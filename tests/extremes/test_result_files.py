"""World Weather Attribution's tables of results, in their current layout."""

import pandas as pd
import pytest

from butfor.errors import ButforError
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.kinds.extremes.wwa_files import models_table, read_models, read_observed
from butfor.schema import parse
from weather_records import HEAT

CHANGES = {"neutral": 0, "past": -1.3, "future": 1.3}


def results(**estimates):
    ends = {"est": 0, "lower": -5, "upper": 5}
    columns = {f"{k}_{end}": v + by for k, v in estimates.items() for end, by in ends.items()}
    return {"res.csv": pd.DataFrame({"": ["A"], **columns, "include": "Y", "spatial": "Good"})}


def test_columns_name_their_world_and_the_future_is_a_share_of_itself():
    stems = {
        "attr_dI.rel.pi": 10,
        "attr_dI.rel.neutral": 3,
        "attr_PR.neutral": 7,
        "proj_dI.rel": 20,
    }
    found = read_models(results(**stems), CHANGES, "scale")
    changes = found.answers.query("quantity == 'intensity_change'").set_index("world")["estimate"]
    assert changes.to_dict() == pytest.approx({"past": 10, "neutral": 3, "future": 25})
    assert found.models["spatial_pattern"].item() == "good"
    written = models_table(found, CHANGES, "scale", 10)
    assert written["proj_dI-rel_est"].item() == pytest.approx(20)


@pytest.mark.parametrize(
    ("stems", "message"),
    [
        ({"attr_dI.rel.2000": 10, "proj_dI.rel": 20}, "no results for the world 'past'.*2000"),
        ({"attr_dI.rel": float("nan")}, "no change in intensity"),
    ],
)
def test_a_file_that_yields_nothing_is_an_error(stems, message):
    with pytest.raises(ButforError, match=f"res.csv: It has {message}"):
        read_models(results(**stems), CHANGES, "scale")


def test_rows_go_by_their_names_wherever_those_stand():
    table = pd.concat([results(**{"attr_dI.rel": each})["res.csv"] for each in (10, 20)])
    table = table.drop(columns="").reset_index(drop=True)
    found = read_models({"res.csv": table.assign(model=["A", "B"])}, CHANGES, "scale").answers
    assert found.set_index("model")["estimate"].to_dict() == {"A": 10, "B": 20}
    with pytest.raises(ButforError, match="Its rows need names"):
        read_models({"res.csv": table}, CHANGES, "scale")
    with pytest.raises(ButforError, match="'A' appears twice"):
        read_observed(table.rename(columns=lambda c: c[5:]).assign(name="A"), CHANGES, "scale")


def test_published_limits_are_not_passed_off_as_those_of_another_level():
    with pytest.raises(ButforError, match="`confidence` must be"):
        parse(ExtremesSettings, {"study": HEAT | {"results": "res.csv"}, "confidence": 0.99})
