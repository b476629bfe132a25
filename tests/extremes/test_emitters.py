"""Worlds without an emitter's CO2."""

import numpy as np
import pandas as pd
import pytest

from butfor.answers.interval import Interval
from butfor.errors import ButforError
from butfor.report.numbers import times
from weather_records import HEAT, concluded, daily_heat, yearly_heat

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
    return concluded(table, emissions={"firms": FIRMS}, worlds=worlds, **study)


@pytest.mark.parametrize(
    ("table", "study"), [(yearly_heat(trend=0.8), {}), (daily_heat(), COUNTED)]
)
def test_an_emitter_of_all_the_warming_gives_the_preindustrial_result(table, study):
    found = effects(table, {"pi": {}, "all": {"emitter": {"gt_co2": ALL}}}, **study).answers
    lead = found.headlines["pi"]
    for quantity in (lead.quantity, "risk_ratio"):
        own = found.interval(quantity, "pi", basis="observations")
        assert found.interval(quantity, "all", "sampling") == pytest.approx(own, rel=1e-4)
    assert found.headlines["all"].interval.estimate == pytest.approx(
        lead.interval.estimate, rel=1e-4
    )
    assert found.headlines["all"].interval.upper > lead.interval.upper
    added = found.interval("added_risk_ratio", "all").estimate
    assert added == pytest.approx(found.interval("risk_ratio", "pi").estimate, rel=0.01)


@pytest.mark.parametrize(
    ("table", "study"),
    [(yearly_heat(), {}), (yearly_heat(), {"method": "wwa"}), (daily_heat(), COUNTED)],
)
def test_small_emitters_add_up_and_each_matches_a_world_of_its_own(table, study):
    found = effects(table, {"firms": TABLE, "alone": {"emitter": {"gt_co2": 10}}}, **study).answers
    logs = {
        name: np.log(found.interval("risk_ratio", "firms", f"emitter.{name}"))
        for name in FIRMS["emitter"]
    }
    whole = np.log(found.interval("risk_ratio", "firms").estimate)
    assert sum(logs.values())[0] == pytest.approx(whole, rel=0.02)
    np.testing.assert_allclose(logs["F"] * 1100, logs["E"], rtol=0.002)
    np.testing.assert_allclose(logs["C"], np.log(found.interval("risk_ratio", "alone")), rtol=0.02)
    assert (logs["Late"] == 0).all()


def test_emissions_after_the_event_are_refused():
    with pytest.raises(ButforError, match="None of its emissions came before 1980-01-01"):
        effects(yearly_heat(), {"firms": TABLE}, event={"year": 1980})


@pytest.mark.parametrize("method", ["bayesian", "wwa"])
def test_the_response_is_in_kelvin_and_an_emitters_draws_hold_the_doubt_about_co2(method):
    table = yearly_heat().assign(tx=lambda t: 1.8 * t["tx"] + 32)
    worlds = {"pi": {}, "firm": {"emitter": {"gt_co2": 30}}}
    variable = {"column": "tx", "units": "degF"}
    found = effects(table, worlds, variable=variable, method=method).answers
    (whole, firm), response = found.headlines.values(), found.get("response", "pi", "heat")
    limits = Interval.of_draws(response.interval.estimate, response.draws, 0.95)
    assert whole.units == "°F"
    assert 1.8 * 1.36 * np.array(limits) == pytest.approx(whole.interval, rel=0.01)
    multiples = np.random.default_rng(0).normal(1, 0.18 / 0.954 / 0.45, 400_000)
    expected = (np.resize(whole.draws, 400_000) * multiples)[multiples > 0] * 30 / ALL
    assert np.quantile(firm.draws, [0.5, 0.9]) == pytest.approx(
        np.quantile(expected, [0.5, 0.9]), rel=0.15
    )


def test_a_heat_index_gives_no_response_for_other_studies_to_warm_the_air_by():
    table = daily_heat(first=1990).assign(rh=60)
    weather = {
        "temperature": {"column": "tx", "units": "degC"},
        "relative_humidity": {"column": "rh", "units": "percent"},
    }
    found = concluded(table, time="date", variable="wet_bulb", weather=weather).answers
    assert found.headlines["preindustrial"].interval.is_bounded
    assert not found.get("response", "preindustrial", "heat")


def test_a_tiny_emitter_is_readable_tracked_and_verified(workspace):
    yearly_heat(trend=2).to_csv(workspace.root / "data/raw/heat.csv", index=False)
    FIRMS.to_csv(workspace.root / "data/raw/firms.csv", index=False)
    worlds = {"tiny": {"emitter": {"gt_co2": 0.0005 / 0.00045}}, "firms": TABLE}
    study = HEAT | {"kind": "extremes", "table": "data/raw/heat.csv", "worlds": worlds}
    workspace.write_study("heat", {"study": study, "effort": "quick", "replicates": 50})
    workspace.run(env="heat")
    results = workspace.results("heat")
    tiny, firms = results["worlds"].values()
    assert tiny["verdict"] == "supported"
    assert "0.00050\N{NO-BREAK SPACE}°C cooler" in tiny["statement"]
    assert tiny["answer"]["lower"] < 0.0005 * 2 < tiny["answer"]["upper"]
    assert "1.000" in tiny["answer_ratio"]["text"] and tiny["answer_ratio"]["estimate"] > 1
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
