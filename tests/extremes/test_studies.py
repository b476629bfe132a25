"""Whole studies: their verdicts, results and reports."""

import json

import numpy as np
import pandas as pd
import pytest

from butfor import api
from butfor.kinds.extremes import wwa_files
from butfor.tables.reading import read_table
from public import public_file
from report_cases import section, text_of
from weather_records import HEAT, daily_heat, yearly_heat

QUICK = {"effort": "quick", "replicates": 50}
WORLDS = {"preindustrial": {}, "future": {"global_change": 1, "title": "<b>Later</b>"}}


def run(table, models=None, **study):
    sources = {} if models is None else {"extremes_model_table": models}
    study |= {} if models is None else {"models": {"table": "models.csv"}}
    return api.run("extremes", table, HEAT | study, sources=sources, **QUICK)


def ensemble(trend=1.5, **odd):
    runs = {f"m{n}": yearly_heat(10 + n, first=1900, last=2060, trend=trend) for n in range(3)}
    return pd.concat(runs | odd, names=["model"]).reset_index(0)


def failed(result, world="preindustrial"):
    checks = result.results["worlds"][world]["checks"]
    return {
        name: c["status"] for name, c in checks.items() if c["status"] in ("caution", "unsupported")
    }


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    odd = {"short": yearly_heat(first=2014), "wild": yearly_heat(20, scale=4)}
    result = run(yearly_heat(), ensemble(**odd), worlds=WORLDS)
    return result, result.write_report(tmp_path_factory.mktemp("report")).parent


def test_a_sound_study_finds_the_truth(whole):
    results = json.loads((whole[1] / "results.json").read_text())
    past, future = results["worlds"].values()
    assert [past["verdict"], future["verdict"]] == ["supported"] * 2
    assert [past["answer"]["basis"], future["answer"]["basis"]] == ["weighted"] * 2
    assert past["answer"]["lower"] < 1.5 * 1.36 < past["answer"]["upper"]
    assert future["answer"]["lower"] < 1.5 < future["answer"]["upper"]
    assert results["return_period"]["lower"] < 30 < results["return_period"]["upper"]
    assert results["fit"]["location"] == pytest.approx(30, abs=0.7)


def test_models_are_left_out_with_their_reasons(whole):
    reasons = {
        name: model["reason"]
        for name, model in whole[0].results["models"].items()
        if not model["included"]
    }
    assert reasons == {
        "short": "It has 11 years up to 2024, and needs 30.",
        "wild": "It differs from the observations in spread.",
    }


def test_the_page_leads_with_the_answer_and_keeps_text_as_text(whole):
    page = (whole[1] / "report.html").read_text()
    statement = whole[0].results["worlds"]["preindustrial"]["statement"]
    assert text_of(statement) in section(page, "finding")
    assert "<b>Later" not in page
    assert "&lt;b&gt;Later" in page


def test_wwas_tables_are_read_back_as_they_were_written(whole):
    findings, tables = whole[0].findings, whole[1] / "tables"
    changes = findings.climate.changes
    models = wwa_files.read_models({"": read_table(tables / "wwa_models.csv")}, changes, "shift")
    observed = wwa_files.read_observed(
        read_table(tables / "wwa_observations.csv"), changes, "shift"
    )
    for back, ours, name in (
        (models.answers, findings.ensemble.answers, "model"),
        (observed, findings.observed.answers, "dataset"),
    ):
        both = back.merge(ours, on=[name, "quantity", "world"])
        assert len(both) == len(back) >= 4
        np.testing.assert_allclose(
            both.filter(like="_x").iloc[:, :3], both.filter(like="_y").iloc[:, :3]
        )
    assert models.models.set_index("model")["included"].sum() == 3


def test_each_fault_of_a_hopeless_study_is_named_and_its_answer_withheld():
    table = yearly_heat(first=2000, trend=8).assign(gmst=lambda t: t["gmst"] / 3)
    result = run(table, event={"value": 60}, covariate="gmst")
    world = result.results["worlds"]["preindustrial"]
    expected = dict.fromkeys(["bound", "length", "plausibility"], "unsupported")
    expected |= {"covariate": "caution"}
    assert failed(result).items() >= expected.items()
    assert world["verdict"] == "unsupported"
    assert world["answer"] is None
    assert not any(character.isdigit() for character in world["statement"])


def test_a_moved_station_is_withheld():
    result = run(yearly_heat().assign(tx=lambda t: t["tx"] + 5 * (t["year"] >= 1975)))
    assert failed(result)["break"] == "unsupported"
    assert "at the start of 1975" in " ".join(result.results["worlds"]["preindustrial"]["reasons"])


def test_models_that_contradict_the_observations_are_withheld_for_the_future_too():
    result = run(yearly_heat(), ensemble(trend=-1.5), worlds=WORLDS)
    assert [failed(result, world)["agreement"] for world in WORLDS] == ["unsupported"] * 2


def test_a_long_record_that_contradicts_the_built_in_models_is_heard():
    result = run(yearly_heat(first=1880, trend=-0.3), region="MED")
    world = result.results["worlds"]["preindustrial"]
    assert failed(result) == {"agreement": "caution"}
    assert world["answer"]["lower"] < 0 < world["synthesis"]["intensity_change"]["models"]["lower"]
    assert world["statement"].startswith("The evidence does not show a change.")
    assert "the record, which alone gives" in world["statement"]


def test_a_hazard_without_models_is_at_best_a_caution():
    result = run(yearly_heat(), hazard="fire_weather", variable="tx")
    assert failed(result) == {"models": "caution"}


def test_a_record_that_ends_long_before_the_event_cannot_speak_for_it_alone():
    table = yearly_heat(first=1880, last=1940)
    result = run(table, hazard="fire_weather", variable="tx", event={"year": 2024, "value": 32})
    assert failed(result)["reach"] == "unsupported"


def test_a_bad_model_that_the_study_includes_is_a_caution():
    models = {"table": "models.csv", "include": ["m0", "m1", "m2", "wild"]}
    sources = {"extremes_model_table": ensemble(wild=yearly_heat(20, scale=4))}
    result = api.run("extremes", yearly_heat(), HEAT | {"models": models}, sources=sources, **QUICK)
    assert failed(result) == {"models": "caution"}


def test_a_second_index_is_held_to_the_same_length_and_needs_models_too():
    rain = 200 * np.random.default_rng(0).lognormal(0, 0.3, 75)
    table = yearly_heat().assign(rain=lambda t: np.where(t["year"] < 2000, np.nan, rain))
    result = run(
        table, together={"hazard": "drought", "variable": {"column": "rain", "units": "mm"}}
    )
    assert failed(result).items() >= {("length", "unsupported"), ("together", "caution")}


def test_renos_nights_are_the_citys_growth_and_are_withheld():
    rows = read_table(public_file("us_stations/yearly.csv.gz")).query(
        "name == 'Reno' and year >= 1954"
    )
    result = run(rows, variable={"column": "TN3x", "units": "degC"}, event={"year": 2018})
    assert failed(result)["plausibility"] == "unsupported"


def test_los_angeles_driest_year_has_an_answer_by_default():
    rain = {"hazard": "drought", "time": "Date", "variable": {"column": "prcp", "units": "inches"}}
    rows = read_table(public_file("us_stations/los_angeles_daily.csv.gz"))
    result = run(rows, **rain, index={"take": "sum"}, event={"year": 2013})
    assert failed(result) == {"models": "caution"}
    assert "3.60\N{NO-BREAK SPACE}inches" in result.results["worlds"]["preindustrial"]["question"]


def test_the_curve_tries_no_season_that_the_table_lacks():
    summers = daily_heat(first=1985).query("6 <= date.dt.month <= 8")
    result = run(summers, time="date", index={"months": [6, 7, 8]})
    assert result.results["specifications"] == {"count": 18, "failed": 0}


def test_counted_days_have_a_report(tmp_path):
    result = run(
        daily_heat(),
        time="date",
        event={"at_least": 32},
        worlds={"preindustrial": {}, "local": {"warming": -1}},
    )
    assert not failed(result)
    assert not failed(result, "local")
    assert "more such days a year" in result.write_report(tmp_path).read_text()


def test_the_example_runs_is_tracked_and_verifies(workspace):
    states = {"where": {"below": -123}}
    workspace.run(env="us_heat", effort="quick", replicates=50, study=states)
    results = workspace.results("us_heat")
    assert results["places"]["count"] > 3
    runs = workspace.mlflow_runs("us_heat", "tags.kind = 'specification'")
    assert len(runs) == results["specifications"]["count"] == 8
    (own,) = (run for run in runs if run.data.params["specification"] == "0")
    expected = results["worlds"]["preindustrial"]["answer"]["lower"]
    assert own.data.metrics["preindustrial.intensity_change.lower"] == pytest.approx(expected)
    assert workspace.butfor("verify", "--env", "us_heat").exit_code == 0


@pytest.mark.parametrize(("value", "status"), [(37.5, "caution"), (95, "unsupported")])
def test_an_event_far_beyond_the_record_is_doubted_though_the_fit_has_no_bound(value, status):
    result = run(yearly_heat(), distribution="gaussian", event={"value": value})
    assert failed(result)["bound"] == status
