"""The fits and their intervals, against scipy and against what must not change them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from butfor.kinds.extremes.answers import Change, answers
from butfor.kinds.extremes.diagnostics import goodness_of_fit, residual_tests
from butfor.kinds.extremes.fitted import Fitted, Method
from butfor.kinds.extremes.model import Model
from butfor.kinds.extremes.observed import parameters, points, usable
from butfor.kinds.extremes.records import Records
from butfor.kinds.extremes.sampling import bootstrap, drawn, posterior, step_biases
from butfor.kinds.extremes.simulation import coverage
from weather_records import TODAY, analysed, answer, daily_heat, prepared, settings_of, yearly_heat

PAST = Change("preindustrial", -1.3)
PLAIN = Model(guarded=False)


def series(seed=0, **keys):
    table = yearly_heat(seed, **keys)
    return pd.DataFrame(
        {"year": table["year"], "value": table["tx"], "warming": table["gmst"] - TODAY}
    )


def fit(rows, event, model=None, tail="upper", sampler=posterior):
    method = Method(model or Model(), sampler, bool(model) and model.link == "scale")
    return Fitted.of(method, rows, ["warming"], tail, event)


def found(fitted, change=PAST, count=2000):
    draws = next(fitted.each(count, np.random.default_rng(0)))
    return answers(draws, [change], 0.95)


def scipys_loss(rows, location, scale, shape, trend, widening, link="shift"):
    """With the penalties. The trend of a scale model is that of the log."""
    warming = rows["warming"].to_numpy()
    factor = np.exp(trend * warming) if link == "scale" else 1
    centre = location * factor + (link == "shift") * trend * warming
    spread = scale * factor * np.exp(widening * warming)
    density = stats.genextreme.logpdf(rows["value"].to_numpy(), -shape, centre, spread)
    penalty = (shape / 0.2) ** 2 / 2 + (widening / 0.3) ** 2 / 2
    return np.nan_to_num(-density.sum(axis=-1), nan=np.inf, posinf=1e9) + np.squeeze(penalty)


def least(loss, start):
    return optimize.minimize(
        loss,
        start,
        method="Nelder-Mead",
        options={"xatol": 1e-5, "fatol": 1e-7, "maxfev": 5000, "maxiter": 5000},
    )


@pytest.mark.parametrize("link", ["shift", "scale"])
def test_the_optimum_is_scipys(link):
    rows = series()
    theirs = least(lambda theta: scipys_loss(rows, *theta, link), [30, 1.5, -0.1, 0.1, 0.1]).x
    theirs[3] *= theirs[0] if link == "scale" else 1
    ours = parameters(fit(rows, 33, Model("gev", link)), ["warming"])
    names = ("location", "scale", "shape", "trend", "widening")
    assert [ours[name] for name in names] == pytest.approx(theirs, abs=1e-3)


def test_the_draws_are_those_of_a_metropolis_sampler_on_scipys_likelihood():
    rows, rng = series(first=1980), np.random.default_rng(0)
    chains = np.tile([30, 0.4, -0.1, 1.5, 0], (1000, 1))

    def loss(theta):
        location, log_scale, *rest = theta.T[..., None]
        return scipys_loss(rows, location, np.exp(log_scale), *rest)

    losses = loss(chains)
    for _ in range(250):
        tried = chains + rng.normal(size=chains.shape) * [0.3, 0.1, 0.07, 0.5, 0.17]
        moves = rng.exponential(size=len(chains)) > (new := loss(tried)) - losses
        chains[moves], losses[moves] = tried[moves], new[moves]
    fitted = fit(rows, 33)
    ours, unit = posterior(Model(), fitted.records, fitted.theta[0], 4000, rng), rows["value"].std()
    ours = ours * [unit, 1, 1, unit, 1] + [0, np.log(unit), 0, 0, 0]
    gaps = np.diff(
        [np.quantile(each, [0.05, 0.5, 0.95], axis=0) for each in (ours, chains)], axis=0
    )
    assert (np.abs(gaps) < 0.25 * chains.std(axis=0)).all()


def test_a_gaussians_trend_has_the_interval_of_least_squares():
    rows = series()
    line = stats.linregress(rows["warming"], rows["value"])
    half = stats.t.ppf(0.975, len(rows) - 2) * line.stderr
    ours = answer(found(fit(rows, 33, Model("gaussian", guarded=False)), count=8000), "trend")
    assert ours == pytest.approx(list(line.slope + half * np.array([0, -1, 1])), abs=0.06)


def test_the_year_that_prompted_the_study_does_not_steepen_the_trend():
    rows = series(trend=0.5).assign(is_event=lambda rows: rows["year"] == 2024)
    rows.loc[rows["is_event"], "value"] = 36
    marked, without, unmarked = (
        answer(found(fit(each, 36)), "intensity_change").estimate
        for each in (rows, rows[:-1], rows.drop(columns="is_event"))
    )
    assert abs(marked - without) < 0.25 * (unmarked - without)


@pytest.mark.parametrize("size", [0, 4])
def test_a_step_is_taken_out_of_the_trend_as_far_as_the_record_shows_one(size):
    years, values, warming = series().to_numpy().T
    values = values + size * (years < 1975)
    biases = step_biases(values, warming[:, None], 2000, np.random.default_rng(0))
    true = np.polyfit(warming, size * (years < 1975), 1)[0]
    assert np.median(biases) == pytest.approx(true, abs=0.15 * size)


def test_a_known_move_is_a_term_whatever_its_size():
    def intensity(size, move):
        table = yearly_heat().assign(tx=lambda t: t["tx"] + size * (t["year"] < 1975))
        return list(answer(analysed(table, moves=move).observed.answers, "intensity_change"))

    assert intensity(6, "1974-10-01") == pytest.approx(intensity(0, 1975), abs=0.15)


@pytest.mark.parametrize("widening", [-0.4, 0.4])
def test_a_changing_spread_is_part_of_a_rare_events_change(widening):
    rows = series(first=1850, trend=0)
    rows["value"] = 30 + (rows["value"] - 30) * np.exp(widening * rows["warming"])
    true = 4 * -np.expm1(-1.3 * widening)
    assert answer(found(fit(rows, 34, PLAIN)), "intensity_change").excludes(true)
    assert not answer(found(fit(rows, 34)), "intensity_change").excludes(true)


def test_totals_that_overlap_get_wider_intervals():
    fitted = fit(series(), 33, Model("gaussian", guarded=False))
    shared = replace(fitted, method=replace(fitted.method, overlap=4))
    single, fourfold = (np.ptp(answer(found(each), "trend")) for each in (fitted, shared))
    assert fourfold == pytest.approx(2 * single)


def test_the_lower_tail_mirrors_the_upper():
    rows = series()
    upper = found(fit(rows, 32.5))
    lower = found(fit(rows.assign(value=-rows["value"]), -32.5, tail="lower"))
    assert answer(lower, "risk_ratio") == pytest.approx(answer(upper, "risk_ratio"))
    assert answer(lower, "intensity_change")[:2] == pytest.approx(
        -np.array(answer(upper, "intensity_change"))[[0, 2]]
    )


def test_the_size_of_a_unit_changes_nothing():
    rows, model = series(shape=0.1), Model("gev", "scale")
    small = found(fit(rows.assign(value=rows["value"] * 1e-6), 34e-6, model))
    for quantity in ("return_period", "risk_ratio", "intensity_change"):
        assert answer(small, quantity) == pytest.approx(
            answer(found(fit(rows, 34, model)), quantity), rel=1e-3
        )


def test_a_future_ratio_is_that_of_the_future_over_today():
    fitted = fit(series(), 33, PLAIN)
    location, scale, shape, trend = list(parameters(fitted, ["warming"]).values())[1:5]
    today, future = stats.genextreme.sf(33, -shape, [location, location + trend], scale)
    table = found(fitted, Change("future", 1.0))
    assert answer(table, "risk_ratio", "future").estimate == pytest.approx(future / today)
    assert answer(table, "intensity_change", "future").estimate == pytest.approx(trend)


def test_an_event_beyond_the_bound_of_both_worlds_has_no_ratio():
    table = found(fit(series(), 60))
    assert answer(table, "return_period").estimate == np.inf
    assert np.isnan(answer(table, "risk_ratio").estimate)


def test_the_bootstrap_counts_the_samples_that_give_no_answer():
    table = found(
        fit(series(first=2000), 31.5, Model("gev", "shift", False, False), sampler=bootstrap),
        count=200,
    )
    failed = table.set_index("quantity")["failed"]
    assert 0 < failed["intensity_change"] <= failed["risk_ratio"] < 1


def test_a_record_does_not_depend_on_those_fitted_with_it():
    short, long = series(1, first=1980), series(2)
    together = (
        Model()
        .fit(
            Records.of(
                pd.concat([long.assign(record=0), short.assign(record=1)]), ["warming"], "upper"
            )
        )
        .points
    )
    assert together[1] == pytest.approx(fit(short, 33).theta[0], abs=1e-6)


def peaks():
    run = prepared(daily_heat(), time="date", distribution="gpd", index={"months": [6, 7, 8]})
    return points(
        usable(run.series, run.climate, run.settings.study), ["warming"], run.settings.study
    )


def test_peaks_over_a_fixed_threshold_have_scipys_pareto_distribution():
    rows = peaks()
    threshold = rows.loc[rows["is_peak"] == 1, "value"].min() - 0.01
    rows.loc[rows["is_peak"] == 0, "value"] = threshold
    fitted = fit(rows.assign(warming=0.0), 40, Model("gpd", "shift", False, False))
    location, scale, shape = list(parameters(fitted, ["warming"]).values())[1:4]
    theirs = stats.genpareto.fit(rows.loc[rows["is_peak"] == 1, "value"], floc=threshold)
    assert [shape, scale + shape * (threshold - location)] == pytest.approx(theirs[::2], abs=2e-3)
    assert (1 + shape * (threshold - location) / scale) ** (-1 / shape) == pytest.approx(
        2, abs=1e-3
    )


@pytest.mark.parametrize("distribution", ["gev", "gaussian", "gpd"])
def test_simulated_records_give_back_their_parameters(distribution):
    fitted = fit(peaks() if distribution == "gpd" else series(), 33, Model(distribution))
    records = drawn(fitted.model, fitted.theta[[0] * 300], fitted.records, np.random.default_rng(0))
    refitted = fitted.model.fit(records).points
    assert (np.abs(refitted.mean(axis=0) - fitted.theta[0]) <= 0.7 * refitted.std(axis=0)).all()


def test_the_intervals_hold_the_truth():
    settings = settings_of().model_copy(update={"confidence": 0.8, "replicates": 150})
    record = next(fit(series(), 33).each(500, np.random.default_rng(0)))
    assert coverage(record, [PAST], None, settings)["coverage"].between(0.72, 0.95).all()


def test_the_fit_test_tells_a_wrong_distribution_but_not_rounding():
    rng, heavy, rounded = (
        np.random.default_rng(0),
        series(shape=0.3),
        series(trend=0).round({"value": 0}),
    )
    assert goodness_of_fit(fit(heavy, 33, Model("gaussian")), rng, 199) <= 0.01
    assert goodness_of_fit(fit(heavy, 33), rng, 199) > 0.05
    assert goodness_of_fit(fit(rounded, 33), rng, 199) > 0.05


@pytest.mark.parametrize("fault", ["break", "persistence", "spread"])
def test_each_residual_test_finds_its_fault(fault):
    years, values, warming = series(trend=0).to_numpy().T
    faulty = {
        "break": values + 4 * (years >= 1970),
        "persistence": values + 3 * np.sin(years / 2),
        "spread": (values - 30.6) * np.exp(2 * warming),
    }[fault]
    assert residual_tests(years, values, warming, np.random.default_rng(0))[fault] > 0.02
    tests = residual_tests(years, faulty, warming, np.random.default_rng(0))
    assert tests[fault] < 0.002
    assert fault != "break" or abs(tests["break_year"] - 1970) <= 1
