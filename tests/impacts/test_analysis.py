"""The whole analysis: what it must find, and what must not change it."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import generated
from butfor.learning import parallel
from samples import findings_for

RATIO = ["risk_ratio_lower", "risk_ratio", "risk_ratio_upper"]
ONE_WORLD = {"worlds": {"future": {"warming": 2}}}
FAST = {"learners": ["logistic"]}


@pytest.fixture(scope="module")
def table():
    return generated.fires()


@pytest.fixture(scope="module")
def plain(table):
    return findings_for(table, ONE_WORLD)


def status(findings, world, check, subject="headline"):
    checks = findings.verdicts.checks.set_index(["subject", "world", "check"])
    return checks.loc[(subject, world, check), "status"]


def test_a_known_effect_is_recovered_and_zero_warming_finds_none():
    table = generated.fires(9000, seed=1)
    worlds = {"past": {"warming": -1.5}, "same": {"warming": 0}}
    found = findings_for(table, {"worlds": worlds}, trees=30)
    true = generated.true_risk(table).mean() / generated.true_risk(table, -1.5).mean()
    past = found.headline.loc["past"]
    assert (past["warmer"], past["cooler"], past["verdict"]) == ("observed", "past", "caution")
    objections = found.verdicts.checks_of("past").query("status == 'caution'")
    assert set(objections["check"]) == {"tested", "surrounding_days"}
    assert past["risk_ratio"] == pytest.approx(true, rel=0.02)
    assert past["risk_ratio_lower"] < true < past["risk_ratio_upper"] < 1.06 * true
    assert found.held_fixed("past") == ["wind", "fuel"]

    assert set(found.headline.loc["same", RATIO]) == {1}
    same = found.attribution.estimates.query("scenario == 'same' and estimator == 'model'")
    assert set(same["risk_ratio"]) == {1}
    assert found.diagnostics.shift.set_index("world").loc["same", "proxy_a_distance"] < 0.01


def test_processes_and_threads_give_the_numbers_of_one_worker(table, monkeypatch):
    learners = ["lightgbm", "xgboost", "random_forest", "logistic", "elastic_net"]
    run = partial(
        findings_for, table[:700], ONE_WORLD, learners=learners, candidates=2, replicates=1
    )
    one, in_processes = run(workers=1), run(workers=2)
    monkeypatch.setattr(parallel, "MOST_COPIED_BYTES", 0)
    in_threads = run(workers=2)
    for part in ("training", "attribution", "claims", "simulation", "diagnostics", "overlap"):
        for name, frame in vars(getattr(one, part)).items():
            for two in (in_processes, in_threads):
                pd.testing.assert_frame_equal(
                    frame, vars(getattr(two, part))[name], check_exact=True
                )


def test_the_order_of_rows_and_columns_and_the_units_change_nothing(table, plain):
    other = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    other = other.assign(
        temperature=other["temperature"] * 1.8 + 32, humidity=other["humidity"] / 100
    )
    weather = {
        "temperature": {"column": "temperature", "units": "degF"},
        "relative_humidity": {"column": "humidity", "units": "fraction"},
    }
    found = findings_for(other, ONE_WORLD | {"weather": weather})
    pd.testing.assert_frame_equal(found.headline, plain.headline, rtol=1e-6)


def test_a_supplied_world_equals_the_built_one_and_outside_predictions_stay_outside(table):
    study = {"predictors": ["temperature", "wind"], "categorical": []}
    worlds = {"built": {"warming": 2}, "given": {"is": "warmer"}}
    given = table.assign(temperature=table["temperature"] + 2).sample(frac=1, random_state=0)
    risks = {"observed": 0, "built": 2, "given": 2}
    honest = pd.concat(
        pd.DataFrame(
            {"id": table["fire"], "world": name, "probability": generated.true_risk(table, k)}
        )
        for name, k in risks.items()
    )
    outside = {
        "honest": honest,
        "inflated": honest.assign(probability=honest["probability"] ** 0.5),
    }
    seen = np.tile(np.where(table["large"], 0.9, 0.02), 3)
    outside["leaky"] = honest.assign(probability=seen)
    found = findings_for(
        table, study | {"worlds": worlds}, worlds={"given": given}, outside=outside
    )
    assert list(found.headline.loc["given", RATIO]) == list(found.headline.loc["built", RATIO])

    estimates = found.attribution.estimates.query("scenario == 'built'").set_index(
        ["estimator", "learner"]
    )
    true = generated.true_risk(table, 2).mean() / generated.true_risk(table).mean()
    assert estimates.loc[("model", "honest"), "risk_ratio"] == pytest.approx(true)
    ours = estimates.loc["targeted"].loc[["lightgbm", "logistic"], "risk_ratio"]
    assert found.headline.loc["built", "risk_ratio"] == pytest.approx(np.sqrt(ours.prod()))
    assert status(found, "built", "calibration", "honest") == "supported"
    assert found.verdicts.of("built", "honest") == "caution"
    assert status(found, "built", "held_out", "leaky") == "unsupported"
    assert found.verdicts.of("built", "inflated") == "unsupported"
    assert found.verdicts.of("built") != "unsupported"


def test_shuffled_outcomes_are_unsupported(table):
    shuffled = table.assign(large=np.random.default_rng(0).permutation(table["large"]))
    found = findings_for(shuffled, ONE_WORLD)
    assert found.verdicts.of("future") == status(found, "future", "skill") == "unsupported"


def test_a_warming_of_30_k_is_unsupported(table):
    found = findings_for(table, {"worlds": {"hot": {"warming": 30}}})
    assert found.verdicts.of("hot") == "unsupported"
    assert status(found, "hot", "shift") == status(found, "hot", "range") == "unsupported"


def test_five_events_are_unsupported_even_with_a_block_that_has_none(table):
    years = table["date"].dt.year
    five = [*table.index[years == 2010][:3], *table.index[years == 2014][:2]]
    found = findings_for(table.assign(large=table.index.isin(five)), ONE_WORLD, candidates=2)
    assert found.verdicts.of("future") == status(found, "future", "events") == "unsupported"
    assert list(found.folds.blocks["events"]) == [3, 2, 0]
    lower, ratio, upper = found.headline.loc["future", RATIO]
    assert 0 <= lower <= ratio <= upper
    assert found.training.metrics.notna().all(axis=None)


def test_another_hazard_or_a_lone_learner_is_at_best_caution(table):
    found = findings_for(
        table, ONE_WORLD | {"hazard": "avalanche", "temperature_drives": True}, **FAST
    )
    assert status(found, "future", "hazard") == status(found, "future", "learners") == "caution"
    assert found.verdicts.of("future") == "caution"
    assert found.claims.row_claims[["smallest", "largest"]].isna().all(axis=None)


def test_a_warming_that_reaches_no_predictor_is_no_proof_of_no_effect(table):
    study = {"derived": {"hot": {"formula": "temperature > 19.9"}}, "predictors": ["hot", "wind"]}
    found = findings_for(
        table, study | {"categorical": [], "worlds": {"w": {"warming": 0.8}}}, **FAST
    )
    assert found.headline.loc["w", "risk_ratio"] == 1
    assert found.verdicts.of("w") == status(found, "w", "world_differs") == "unsupported"


def test_leaving_a_block_out_matches_a_study_without_it():
    table = generated.fires(2000, years=12)
    whole = findings_for(table, ONE_WORLD, **FAST).sensitivity.set_index("left_out")
    without = findings_for(table[table["date"].dt.year < 2019], ONE_WORLD, **FAST)
    assert list(whole.loc["2019-2021", RATIO]) == pytest.approx(
        list(without.attribution.headline.set_index("scenario").loc["future", RATIO]), rel=0.01
    )
    busiest = table.groupby("date")["large"].sum().max()
    assert whole.query("kind == 'cluster'")["events"].item() == busiest


def test_claims_span_every_learners_own_answer(plain):
    estimates = plain.attribution.estimates.query("scenario == 'future'")
    claims = plain.claims.claims.iloc[0]
    assert claims["good_candidates"] == 2
    assert (claims["smallest"], claims["largest"]) == tuple(
        estimates["risk_ratio"].agg(["min", "max"])
    )
    own = plain.attribution.event_effects.groupby("id")["risk_ratio"].agg(["min", "max"])
    ranges = plain.claims.row_claims.query("event").set_index("id")[["smallest", "largest"]]
    np.testing.assert_allclose(ranges.loc[own.index], own)
