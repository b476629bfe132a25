"""Worlds without an emitter's CO2."""

import numpy as np
import pandas as pd
import pytest

from butfor.answers.interval import Interval
from butfor.errors import ButforError
from butfor.kinds.extremes.emitters import emitter_effects, with_response
from butfor.kinds.extremes.pipeline import estimate
from butfor.kinds.extremes.series import read_climate, read_series
from butfor.report.numbers import times
from weather_records import HEAT, answer, daily_heat, settings_of, yearly_heat

ALL = 1.36 / 0.00045  # Gt
FIRMS = pd.DataFrame(
    {
        "emitter": ["<b>A</b>", "B", "C", "D", "E", "F", "Late"],
        "year": [1990] * 6 + [2024],
        "gt_co2": [30, 20, 10, 6, 1.1, 0.001, 50],
    }
)
TABLE = {"emitter": {"table": "data/raw/firms.csv"}}
COUNTED = {"time": "date", "event": {"at_least": 32}, "index": {"months": [1, 2, 3, 4, 5, 6, 7]}}


def effects(table, worlds, **study):
    settings = settings_of(worlds=worlds, **study)
    readings, series, _ = read_series(table, None, settings)
    climate = read_climate(table, {}, {"firms": FIRMS}, series, settings)
    return readings, series, climate, settings


@pytest.mark.parametrize(
    ("table", "study"), [(yearly_heat(trend=0.8), {}), (daily_heat(), COUNTED)]
)
def test_an_emitter_of_all_the_warming_gives_the_preindustrial_result(table, study):
    run = effects(table, {"preindustrial": {}, "all": {"emitter": {"gt_co2": ALL}}}, **study)
    found = estimate(*run).answers
    for quantity in (run[-1].study.headline, "risk_ratio"):
        assert answer(found, quantity, "all") == pytest.approx(answer(found, quantity), rel=1e-4)
    added = answer(emitter_effects(*run), "added_risk_ratio", "all", emitter="")
    assert added == pytest.approx(answer(found, "risk_ratio"), rel=0.01)


@pytest.mark.parametrize(
    ("table", "study"),
    [(yearly_heat(), {}), (yearly_heat(), {"method": "wwa"}), (daily_heat(), COUNTED)],
)
def test_small_emitters_add_up_and_each_matches_a_world_of_its_own(table, study):
    alone = {"emitter": {"gt_co2": 10}}
    run = effects(table, {"firms": TABLE, "alone": alone}, **study)
    found = emitter_effects(*run)
    ratios = found.query("world == 'firms' and quantity == 'risk_ratio'").set_index("emitter")
    logs = np.log(ratios[["estimate", "lower", "upper"]])
    np.testing.assert_allclose(logs.drop("").sum()[:2], logs.loc[""][:2], rtol=0.02)
    np.testing.assert_allclose(logs.loc["F"] * 1100, logs.loc["E"], rtol=0.002)
    own = answer(estimate(*run).answers, "risk_ratio", "alone")
    np.testing.assert_allclose(logs.loc["C"], np.log(own), rtol=0.02)
    assert (logs.loc["Late"] == 0).all()
    assert (logs.loc["F"] > 0).all()


def test_emissions_after_the_event_are_refused():
    with pytest.raises(ButforError, match="None of its emissions came before 1980-01-01"):
        effects(yearly_heat(), {"firms": TABLE}, event={"year": 1980})


def test_the_doubt_about_the_response_matches_random_draws():
    rng = np.random.default_rng(0)
    response = rng.normal(0.45, 0.18 / 0.954, 400_000) / 0.45
    draws = response[response > 0] * rng.normal(3, 1, (response > 0).sum())
    found = with_response(np.array([3, 3 - 1.96, 3 + 1.96]), "absolute", 0.95)
    np.testing.assert_allclose(found[1:], np.quantile(draws, [0.025, 0.975]), rtol=0.02)
    ratio = with_response(1 + 1e-5 * np.array([3, 3 - 1.96, 3 + 1.96]), "ratio", 0.95)
    np.testing.assert_allclose(ratio - 1, 1e-5 * found, rtol=1e-3)
    estimate, lower, upper = with_response(np.array([np.inf, 5, np.inf]), "ratio", 0.95)
    assert 1 < lower < 5 < estimate == upper


def test_a_tiny_emitter_is_readable_tracked_and_verified(workspace):
    yearly_heat().to_csv(workspace.root / "data/raw/heat.csv", index=False)
    FIRMS.to_csv(workspace.root / "data/raw/firms.csv", index=False)
    worlds = {"tiny": {"emitter": {"gt_co2": 0.0005 / 0.00045}}, "firms": TABLE}
    study = HEAT | {"kind": "extremes", "table": "data/raw/heat.csv", "worlds": worlds}
    workspace.write_study("heat", {"study": study, "effort": "quick", "replicates": 50})
    workspace.run(env="heat")
    results = workspace.results("heat")
    tiny, firms = results["worlds"].values()
    assert tiny["verdict"] == "supported"
    assert "0.00050\N{NO-BREAK SPACE}°C cooler" in tiny["statement"]
    assert tiny["answer"]["estimate"] == pytest.approx(0.0005 * results["fit"]["trend"])
    assert 0 < tiny["answer"]["lower"] < tiny["sampling"]["intensity_change"]["lower"]
    assert "1.000" in tiny["risk_ratio"]["text"] and tiny["risk_ratio"]["lower"] > 1
    each = firms["emitters"]
    assert sum(one["effect"]["estimate"] for one in each) == pytest.approx(
        firms["answer"]["estimate"]
    )
    assert each[0]["share_of_total"] == pytest.approx(30 / ALL)
    assert "&lt;b&gt;A" in (workspace.root / "data/heat/report/report.html").read_text()
    metrics = [run.data.metrics.get("tiny.answer.lower") for run in workspace.mlflow_runs("heat")]
    assert tiny["answer"]["lower"] in metrics
    assert workspace.butfor("verify", "--env", "heat").exit_code == 0


def test_a_ratio_near_one_keeps_its_direction():
    assert times(Interval(1.00052, 0.99991, 1.0013)) == "1.00052 times (0.99991 to 1.0013)"
    assert times(Interval(1.00052, 1.000129, np.inf)) == "at least 1.00012 times"
