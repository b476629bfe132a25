import pickle
import subprocess
import sys

import numpy as np
import pytest
import yaml

from butfor.errors import ButforError
from butfor.kinds.impacts.scope import check_attributable
from butfor.schema import parse
from butfor.study.events import Study
from small_study import SETTINGS, TEMPERATURE, WEATHER, study

SUPPLIED = {"future": {"table": "future.csv", "is": "warmer"}}


def test_a_study_survives_json_and_pickle():
    atlas = {"atlas": "a", "region": "WNA", "baseline": [2003, 2020], "period": [1850, 1900]}
    original = study(
        missing=[-9999, "M"],
        where={"column": "fuel", "equals": ["grass", 3, True]},
        merge={"fuel": {1: "grass", "*": None}},
        derived={"index": {"formula": "vpd * wind"}},
        worlds=SUPPLIED
        | {
            "monthly": {"warming": [1] * 12, "range": [0.5, 1.5]},
            "tabled": {"warming": {"table": "w.csv"}},
            "atlas": {"warming": atlas},
        },
    )
    assert parse(Study, original.model_dump(mode="json")) == original
    assert pickle.loads(pickle.dumps(original)) == original
    assert original.worlds["monthly"].title == "monthly"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("predicters: [temp]", "unknown key 'predicters'. Did you mean 'predictors'"),
        ("event: {column: size, abov: 1}", "event: unknown key 'abov'. Did you mean 'above'"),
        ("event: {column: size, above: 1, at_least: 2}", "one lower and one upper"),
        ("worlds: {1850_1900: {warming: -1}}", "number 18501900. Put it in quotes"),
        ("predictors: [temp, NO]", "no, off or false as a boolean"),
        ("worlds: {../up: {warming: 1}}", "names files"),
        ("worlds: {Observed: {warming: 1}}", "table's own world"),
        ("worlds: {a: {warming: 1}, A: {warming: 2}}", "count as one name"),
        ("predictions: {a/b: x.csv}", "names files"),
        ("worlds: {a: {warming: [1, 2]}}", "worlds.a.warming: needs one number, or twelve"),
        ("worlds: {a: {warming: .nan}}", "finite"),
        ("worlds: {a: {warming: yes}}", "must be a number"),
        ("worlds: {a: {warming: 288}}", "less than or equal to 50"),
        ("worlds: {a: {table: a.csv}}", "is: warmer"),
        ("worlds: {a: {warming: 1, range: [1.2, 2]}}", "around 1"),
        ("weather: {temperature: {column: temp, units: R}}", "not one of 'degC', 'K', 'degF'"),
        ("predictors: [Temp, fuel]", "both 'Temp' and 'temp'"),
        ("predictors: [temp, RH, fuel]", "both 'RH' and 'rh'"),
        ("categorical: [fule]", "Did you mean 'fuel'"),
        ("held_fixed: [temp]", "under `weather`"),
        ("merge: {wind: {a: b}}", "applies to `categorical`"),
        ("derived: {a: {formula: b + 1}, b: {formula: a}}", "before it is defined"),
        ("derived: {a: {formula: fuel * 2}}", "needs numbers"),
    ],
)
def test_a_mistake_is_named_in_a_few_lines(text, message):
    with pytest.raises(ButforError, match=message) as caught:
        parse(Study, SETTINGS | yaml.safe_load(text))
    assert len(str(caught.value).splitlines()) <= 2


@pytest.mark.parametrize(
    "formula",
    ["__import__('os')", "temp.real", "[temp]", "temp[0]", "(lambda: 1)()", "'a' * 9", "temp +"],
)
def test_a_formula_is_arithmetic_and_nothing_else(formula):
    with pytest.raises(ButforError, match=r"not allowed in a formula|is not a formula"):
        study(derived={"index": {"formula": formula}})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"worlds": {}}, "no `worlds`"),
        ({"hazard": ""}, "Name the study's `hazard`"),
        ({"hazard": "Precipitation"}, "out of scope"),
        ({"hazard": "heavy rain"}, "out of scope"),
        ({"event": {"column": "temp", "above": 25}}, "needs no classifier"),
        ({"weather": None}, "needs `weather.temperature`"),
        ({"predictors": ["wind", "fuel"]}, "No predictor follows the warming"),
    ],
)
def test_studies_that_cannot_be_attributed(changes, message):
    settings = study(**changes)
    with pytest.raises(ButforError, match=message):
        check_attributable(settings)


def test_empty_sections_and_arrays_are_accepted():
    assert study(worlds=None, merge=None).worlds == {}
    assert study(worlds={"a": {"warming": np.ones(12)}}).worlds["a"].warming == [1] * 12


def test_precipitation_is_in_scope_with_supplied_worlds():
    assert check_attributable(study(hazard="precipitation", worlds=SUPPLIED)) is None


def test_only_the_weather_that_predictors_need_is_read():
    assert study().columns == ["temp", "wind", "fuel", "rh"]
    assert study(predictors=["temp", "fuel"], weather=WEATHER).columns == ["temp", "fuel"]
    assert "vpd" in study(weather={"temperature": TEMPERATURE}).columns


def test_the_schema_imports_no_heavy_library():
    code = "import sys, butfor.study.events; print({'sklearn', 'scipy', 'kedro'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
