"""Tables that are not the whole population: events over-sampled, rows lost, clusters unnamed."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import generated
from butfor.climate.twins import Twins
from butfor.errors import ButforError
from butfor.kinds.impacts.checks import CHECKS, effective_events
from butfor.kinds.impacts.comparison import Comparison
from butfor.learning.sample import Sample
from samples import comparison_for, findings_for, made, settings_for

ONE_WORLD = {"worlds": {"future": {"warming": 3}}}
FAST = {"learners": ["logistic"]}


def statuses(findings):
    return findings.verdicts.checks.set_index("check")["status"]


@pytest.fixture(scope="module")
def balanced():
    """Half events, the population's event rate, and its true ratio."""
    whole = generated.fires(16_000)
    events = whole[whole["large"] == 1]
    table = pd.concat([events, whole[whole["large"] == 0].sample(len(events), random_state=0)])
    true = generated.true_risk(whole, 3).mean() / generated.true_risk(whole).mean()
    return table, whole["large"].mean(), true


def test_a_balanced_sample_must_say_what_it_is(balanced):
    with pytest.raises(ButforError, match=r"(?s)50% of the rows.*population_rate.*complete"):
        findings_for(balanced[0], ONE_WORLD)
    assert made("impacts", balanced[0], settings_for({"complete": True}), "observations")


def test_the_population_rate_corrects_every_estimator(balanced):
    table, rate, true = balanced
    found = findings_for(table, ONE_WORLD | {"population_rate": rate}, **FAST, replicates=1)
    future = found.headline.loc["future"]
    assert future["risk_ratio_lower"] < true < future["risk_ratio_upper"] < 1.12 * true
    assert future["observed_risk"] == pytest.approx(rate, rel=0.02)
    estimates = found.attribution.estimates.query("scenario == 'future'")
    assert list(estimates["risk_ratio"]) == pytest.approx([true] * 6, rel=0.06)
    simulated = found.simulation.records.query("truth == 'logistic'")["true_risk_ratio"]
    assert simulated.mean() == pytest.approx(true, rel=0.04)

    (models,) = made("impacts", table, found.settings, "final_models")
    assert models[0].predict(generated.fires(4000, seed=1)).mean() == pytest.approx(rate, rel=0.1)


def test_the_standard_error_of_a_sample_matches_its_spread():
    rng = np.random.default_rng(0)
    t = rng.normal(size=200_000)
    risk = expit(-3 + 0.8 * t)
    events, found = rng.random(len(t)) < risk, []
    for _ in range(100):
        rows = np.r_[[rng.choice(np.flatnonzero(events == y), 2000) for y in (0, 1)]].ravel()
        worlds = {n: pd.DataFrame({"t": t[rows] + k}) for n, k in [("observed", 0), ("w", 0.5)]}
        sample = Sample(Twins.of(worlds), events[rows], pd.Categorical(rows % 3), np.arange(4000))
        comparison = Comparison(sample, {"w": True}, 0.95, 0, events.mean())
        blind = pd.DataFrame(0.5, index=range(4000), columns=list(worlds))
        found.append(comparison.targeted(blind))
    found = pd.concat(found)
    true = expit(-3 + 0.8 * (t + 0.5)).mean() / risk.mean()
    assert found["risk_ratio"].mean() == pytest.approx(true, rel=0.015)
    spread = np.log(found["risk_ratio"]).std()
    assert found["log_standard_error"].mean() == pytest.approx(spread, rel=0.2)


def test_a_small_samples_interval_allows_for_its_bias():
    """Temperature has no effect here, yet noise in the fitted curve raises the warmer risk."""
    rng, found = np.random.default_rng(0), []
    events, blind = np.arange(400) < 200, pd.DataFrame(0.5, range(400), ["observed", "w"])
    for _ in range(60):
        t = rng.normal(size=400)
        worlds = {n: pd.DataFrame({"t": t + k}) for n, k in [("observed", 0), ("w", 1)]}
        sample = Sample(
            Twins.of(worlds), events, pd.Categorical(np.arange(400) % 3), np.arange(400)
        )
        fitted = Comparison(sample, {"w": True}, 0.95, 0, 0.02).recalibrate(blind)
        found += fitted.contrasts(fitted.changes["w"])
    excess = np.mean([each.counterfactual - each.observed for each in found])
    assert np.mean([each.bias for each in found]) == pytest.approx(excess, rel=0.5)
    wide, plain = (
        c.margin([np.arange(400)], 0.95)[0] for c in (found[0], replace(found[0], bias=0))
    )
    assert wide - plain == pytest.approx(found[0].bias / found[0].counterfactual)


def test_lost_seasons_count_and_a_filter_does_not():
    table = generated.fires(2500, years=13)
    is_late = table["date"].dt.year >= 2019
    gappy = table.assign(temperature=table["temperature"].mask(is_late))
    found = findings_for(gappy, ONE_WORLD, **FAST)
    values = found.verdicts.checks.set_index("check").loc[["left_out", "years_left_out"]]
    assert list(values["status"]) == ["caution"] * 2
    assert values.loc["years_left_out", "value"] == pytest.approx(is_late.mean())

    chosen = ONE_WORLD | {"where": {"column": "date", "below": 2019}}
    assert set(statuses(findings_for(gappy, chosen, **FAST))[values.index]) == {"supported"}


def test_gaps_that_fall_on_the_events_count():
    table = generated.fires(2500)
    lost = table.index[table["large"] == 1][::3]
    table.loc[lost, "humidity"] = np.nan
    assert statuses(findings_for(table, ONE_WORLD, **FAST))["left_out"] == "caution"


def test_leaving_the_cluster_out_neither_narrows_nor_counts_more_events():
    table = generated.fires(900)
    (named, clustered), *others = (
        made("impacts", table, settings_for(ONE_WORLD | {"cluster": by}, **FAST), "answer", "folds")
        for by in ("date", None, "fire")
    )
    for answer, folds in others:
        pd.testing.assert_frame_equal(answer.totals, named.totals)
        assert effective_events(folds.cases) < effective_events(clustered.cases)


def test_a_few_copied_rows_pass_for_no_more_evidence():
    """They are not refused, since real rows can be alike. They share their original's day."""
    table = generated.fires(900).drop(columns="fire")
    copied = pd.concat([table, table.sample(45, random_state=0)], ignore_index=True)
    settings = settings_for(ONE_WORLD | {"id": [], "cluster": None}, **FAST)
    plain, more = (made("impacts", each, settings, "folds")[0].cases for each in (table, copied))
    assert more["event"].sum() > plain["event"].sum()
    assert effective_events(more) <= effective_events(plain)


def test_the_interval_is_the_widest_that_any_grouping_gives():
    table, rng = generated.fires(3000), np.random.default_rng(0)
    slope = rng.normal(0.1, 0.12, 9)[table["date"].dt.year - 2010]
    table["large"] = rng.random(3000) < expit(-2.4 + slope * (table["temperature"] - 20))
    comparison = comparison_for(table, settings_for(ONE_WORLD)).in_main_scenarios()
    sample = comparison.sample
    blind = pd.DataFrame(0.1, index=range(3000), columns=list(sample.predictors))

    def width(**changes):
        grouped = replace(comparison, sample=replace(sample, **changes))
        found = grouped.targeted(blind).iloc[0]
        return np.log(found["risk_ratio_upper"] / found["risk_ratio_lower"])

    alone = {name: width(clusters=codes, periods={}) for name, codes in sample.periods.items()}
    assert alone["year"] >= width() > 1.5 * max(alone["day"], alone["week"])


def test_a_table_of_years_without_a_cluster_is_at_best_caution():
    table = generated.fires(900).assign(date=lambda rows: rows["date"].dt.year)
    found = findings_for(table, ONE_WORLD | {"cluster": None}, **FAST)
    assert statuses(found)["dependence"] == "caution"


def test_the_docs_give_every_check_with_the_codes_limits():
    docs = (Path(__file__).parents[2] / "docs/reference/checks.md").read_text()
    table = docs.split("## Impacts")[1].split("\n## ")[0]
    rows = {m[1]: m[2].split(" | ") for m in re.finditer(r"^\| `(\w+)` \| (.*) \|$", table, re.M)}
    made_checks = findings_for(generated.fires(600), ONE_WORLD, **FAST).verdicts.checks
    assert set(rows) == set(made_checks["check"])
    for name, check in CHECKS.items():
        side = "Below" if check.more_is_better else "Above"
        for cell, limit in zip(rows[name][1:], (check.caution, check.unsupported), strict=True):
            assert cell == (f"{side} {limit:{check.number}}" if np.isfinite(limit) else "Never")
