"""World Weather Attribution's published numbers, from its own series."""

import io

import numpy as np
import pandas as pd
import pytest

from butfor.kinds.extremes import wwa_files
from butfor.kinds.extremes.answers import INTERVAL
from butfor.kinds.extremes.climate_models import fit_models
from butfor.kinds.extremes.combining import combine
from butfor.kinds.extremes.model_runs import read_models
from butfor.kinds.extremes.synthesis import synthesise
from butfor.report.spreadsheets import csv_text
from butfor.tables.reading import read_table
from public import public_file
from weather_records import analysed, answer

INF = np.inf
FENNOSCANDIA = {
    "variable": {"column": "tx14x", "units": "degC"},
    "by": "dataset",
    "event": {"year": 2025},
}


def model_series(models, run):
    return read_models(models, {}, None, run.readings, run.series, run.places, run.settings)[0]


def table(name):
    return read_table(public_file(f"wwa/{name}.csv"))


def study(folder, change, rows=None, **keys):
    worlds = {"pi": {"global_change": change}} | keys.pop("worlds", {})
    rows = table(f"{folder}/observed") if rows is None else rows
    return analysed(rows, method="wwa", covariate="gmst", worlds=worlds, **keys)


def assert_answers(run, dataset, period, ratio, intensity):
    found = run.observed.answers[run.observed.answers["dataset"] == dataset]
    assert answer(found, "return_period").estimate == pytest.approx(period, rel=0.005)
    assert answer(found, "risk_ratio", "pi").estimate == pytest.approx(ratio, rel=0.01)
    tolerance = {"abs": 0.002} if run.settings.study.link == "shift" else {"rel": 0.003}
    assert answer(found, "intensity_change", "pi").estimate == pytest.approx(intensity, **tolerance)


def fitted(run, *names):
    return run.observed.fits[list(names)].to_numpy()


def test_fennoscandias_observations():
    run = study("fennoscandia_heat", -1.3, **FENNOSCANDIA)
    assert_answers(run, "era5", 75.8, INF, 2.622)
    assert_answers(run, "cpc", 32.6, INF, 4.403)
    assert_answers(run, "eobs", 50, 1299, 2.022)  # it ends before the event
    expected = [
        [20.6988, 1.5752, 2.0173, -0.2493, 295.3805, 24.8655],
        [22.9799, 1.5454, 3.3872, -0.2832, 182.5569, 26.3944],
        [21.7643, 1.6110, 1.5556, -0.2503, 409.5411, 25.7770],
    ]
    found = fitted(run, "location", "scale", "trend", "shape", "aic", "event")
    assert found == pytest.approx(np.array(expected), abs=2e-4)


def test_the_horn_of_africa():
    rain = {"hazard": "precipitation", "variable": {"column": "rx30day", "units": "mm"}}
    run = study("horn_of_africa_rain", -1.2, by="dataset", event={"year": 2023}, **rain)
    assert_answers(run, "mswep", 38.0, 5.58, 49.7)
    assert_answers(run, "tamsat", 12.9, 103, 190)
    assert_answers(run, "cpc", 44.6, 3.91, 51.6)
    assert fitted(run, "location", "scale", "trend")[2] == pytest.approx(
        [80.765, 29.623, 27.986], rel=1e-3
    )


def test_rain_with_two_covariates():
    rain = {"hazard": "precipitation", "variable": {"column": "rx5day", "units": "mm"}}
    run = study("rx5day_rain", -1.3, covariates="nino", event={"year": 2023}, **rain)
    assert_answers(run, "observations", 6.225, INF, 142.63)
    assert fitted(run, "shape", "aic")[0] == pytest.approx([-0.2858, 355.6569], abs=2e-4)


def test_a_far_outlier():
    variable = {"column": "hi", "units": "degC"}
    run = study("heat_index", -1.2, variable=variable, covariates="nino", event={"year": 2023})
    assert_answers(run, "observations", 7585, 484.4, 4.872)
    assert fitted(run, "trend", "with nino", "aic")[0] == pytest.approx(
        [4.0602, 0.8427, 257.7762], abs=1e-3
    )


def test_a_drought_in_the_lower_tail():
    rows = table("amazon_drought/observed")
    rows["nino"] = rows["nino"].clip(lower=0)
    keys = {"hazard": "drought", "variable": "spei", "covariates": "nino", "event": {"year": 2023}}
    assert_answers(
        study("amazon_drought", -1.2, rows, **keys), "observations", 16.66, 225.2, -1.634
    )


CHILE = {"hazard": "fire_weather", "variable": "hdwi_chile", "link": "shift_and_scale"}


def south_america(**keys):
    return study("south_american_fires", -1.3, event={"year": 2026}, **keys)


def test_south_americas_shift_and_scale():
    run = south_america(**CHILE)
    found = run.observed.answers
    assert answer(found, "return_period").estimate == pytest.approx(4.19, abs=0.01)
    assert answer(found, "intensity_change", "pi").estimate == pytest.approx(45.5, abs=0.1)
    assert fitted(run, "aic").item() == pytest.approx(229, abs=0.5)


def test_a_world_in_which_el_nino_is_neutral():
    neutral = {"neutral": {"covariates": {"nino": 0}}}
    found = south_america(**CHILE, covariates="nino", worlds=neutral).observed.answers
    assert answer(found, "return_period").estimate == pytest.approx(4.38, abs=0.01)
    assert answer(found, "intensity_change", "pi").estimate == pytest.approx(34.5, abs=0.1)
    assert answer(found, "intensity_change", "neutral").estimate == pytest.approx(9.73, abs=0.05)


def test_patagonias_log_normal_rain():
    rain = {"hazard": "precipitation", "variable": {"column": "rain_patagonia", "units": "mm"}}
    run = south_america(**rain, index={"take": "mean"}, tail="lower")
    assert run.settings.study.distribution == "lognormal"
    assert_answers(run, "observations", 3.26, 9.08, -35.0)


def test_patagonias_fire_weather():
    found = south_america(hazard="fire_weather", variable="hdwi_patagonia", link="shift")
    assert answer(found.observed.answers, "return_period").estimate == pytest.approx(1.92, abs=0.01)
    assert answer(found.observed.answers, "risk_ratio", "pi").estimate == pytest.approx(24, abs=0.5)


def test_fennoscandias_models():
    future = {"future": {"global_change": 1.3}}
    models = {"table": "cmip6.csv", "until": 2070}
    run = study("fennoscandia_heat", -1.3, models=models, worlds=future, **FENNOSCANDIA)
    series = model_series(table("fennoscandia_heat/cmip6"), run)
    settings = run.settings.model_copy(update={"samples": 2})
    ensemble = fit_models(series, {}, run.series, run.climate, run.observed, settings)
    published = {"cmip6": table("fennoscandia_heat/res-cmip6_tx14x")}
    both = ensemble.answers.merge(
        wwa_files.read_models(published, run.climate.changes, "shift").answers,
        on=["model", "quantity", "world"],
    )
    for (quantity, world), tolerance in {
        ("intensity_change", "pi"): {"abs": 0.01},
        ("risk_ratio", "pi"): {"rel": 0.02},
        ("intensity_change", "future"): {"abs": 0.01},
        ("risk_ratio", "future"): {"rel": 0.02},
        ("spread", ""): {"abs": 0.01},
        ("shape", ""): {"abs": 0.01},
    }.items():
        own = both[(both["quantity"] == quantity) & (both["world"] == world)]
        assert len(own) == 24
        assert own["estimate_x"].to_numpy() == pytest.approx(own["estimate_y"], **tolerance)
    short = ensemble.models.set_index("model").loc["BCC-CSM2-MR_r1i1p1f1_gn"]
    assert not short["included"]
    assert short["reason"] == "It has 11 years up to 2025, and needs 30."


@pytest.mark.parametrize("stage", ["attr", "proj"])
@pytest.mark.parametrize(("name", "scale"), [("dI", "absolute"), ("PR", "ratio")])
def test_a_synthesis_is_read_and_written_again(name, scale, stage):
    theirs = table(f"fennoscandia_heat/synth_{name}-{stage}_tx14x_full-synthesis")
    ours = wwa_files.synthesis_table(synthesise(*wwa_files.read_synthesis(theirs), scale))
    ours = pd.read_csv(io.StringIO(csv_text(ours)))
    assert ours["group"].tolist() == theirs["group"].tolist()
    numbers = ["est", "lower", "upper", "l_wb", "u_wb"]
    np.testing.assert_allclose(ours[numbers], theirs[numbers].astype(float), rtol=1e-4, atol=1e-5)


def test_a_study_makes_fennoscandias_synthesis_from_its_result_files():
    names = [f"fennoscandia_heat/res-{part}_tx14x" for part in ("obs", "cmip6", "cordex")]
    keys = {"results": names[0], "models": {"results": names[1:]}}
    where = {"column": "dataset", "equals": ["era5", "eobs"]}
    run = study("fennoscandia_heat", -1.3, where=where, **keys, **FENNOSCANDIA)
    tables = {name: table(name) for name in names}
    no_series = model_series(pd.DataFrame(), run)
    ensemble = fit_models(no_series, tables, run.series, run.climate, run.observed, run.settings)
    found = combine(tables, run.observed, ensemble, run.climate, run.settings)
    found = found.set_index(["quantity", "group"]).sort_index()[INTERVAL]
    assert ensemble.models["included"].sum() == 48
    for key, expected in {
        ("intensity_change", "weighted"): [1.9613, 0.4167, 3.5070],
        ("intensity_change", "unweighted"): [2.0028, 0.4430, 3.5597],
        ("risk_ratio", "models"): [7.4336, 0.38516, 3416.9],
    }.items():
        assert found.loc[key].to_numpy().ravel() == pytest.approx(expected, rel=2e-4)


def test_the_mediterranean_storms_from_result_files_in_the_current_layout():
    stem = "mediterranean_storms/res-{}_rx1day-ondjfm_n_gmst+nao_with-eval"
    tables = {name: table(name) for name in map(stem.format, ("cordex", "highresmip"))}
    keys = {"hazard": "precipitation", "variable": {"column": "rx1day", "units": "mm"}}
    keys |= {"by": "dataset", "covariates": "nao", "models": {"results": list(tables)}}
    keys |= {"event": {"year": 2026, "return_period": 5}, "worlds": {"on": {"global_change": 1.3}}}
    run = study("mediterranean_storms", -1.3, **keys)
    none = pd.DataFrame()
    given = run.series, run.climate, run.observed, run.settings
    ensemble = fit_models(model_series(none, run), tables, *given)
    found = combine(tables, run.observed, ensemble, run.climate, run.settings)
    found = found.set_index(["quantity", "world", "group"]).sort_index()[INTERVAL]
    for key, expected, tolerance in [
        (("intensity_change", "pi", "weighted"), [11, -7.75, 35.7], 0.5),
        (("risk_ratio", "pi", "weighted"), [1.96, 0.64], 0.1),
        (("intensity_change", "on", "models"), [4.42], 0.1),
    ]:
        ours = found.loc[key].to_numpy().ravel()[: len(expected)]
        assert ours == pytest.approx(expected, abs=tolerance)
