"""Tables that are long, or too large."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import generated
from butfor.climate.twins import Twins
from butfor.errors import ButforError
from butfor.graph.stores import TwinsTable
from butfor.kinds.impacts import changes, size
from butfor.kinds.impacts.audit.estimators import MOST_BAGS, over_rows
from butfor.kinds.impacts.comparison import Comparison
from butfor.learning import parallel
from butfor.learning.sample import Sample
from butfor.response import additive, model, storage
from samples import made, settings_for


def with_memory(monkeypatch, gigabytes):
    memory = SimpleNamespace(total=gigabytes * 1e9, available=gigabytes * 1e9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)


def test_the_shortcuts_of_a_long_table_change_no_estimate(monkeypatch):
    rng, rows = np.random.default_rng(0), np.arange(9000)
    table = pd.DataFrame({"t": rng.normal(size=9000), "fuel": rng.choice(list("abc"), 9000)})
    twins = Twins.of({"observed": table, "w": table.assign(t=table["t"] - 0.4)})
    events = rng.random(9000) < expit(-3 + table["t"].to_numpy())
    shrunk = expit(-2.8 + 0.7 * twins.column("t"))

    def estimates():
        sample = Sample(twins, events, pd.Categorical(rows % 3), rows)
        comparison = Comparison(sample, {"w": False}, 0.95, 0)
        return comparison.targeted(shrunk).filter(like="risk_ratio")

    plain = estimates()
    for module, name in [(model, "_LONG"), (storage, "_DOUBLE_CELLS"), (changes, "_KEPT_CELLS")]:
        monkeypatch.setattr(module, name, 0)
    assert_allclose(estimates(), plain, rtol=1e-4)


def test_the_order_of_a_long_tables_stations_does_not_shape_its_splines(monkeypatch):
    monkeypatch.setattr(additive, "_SHAPING_CELLS", 20 * 3000)
    by_date = np.random.default_rng(0).normal([10, 35], 3, (2900, 2)).reshape(-1, 1)
    bends = additive.SplineBasis(by_date).at(by_date)
    assert_allclose(bends.T @ bends / len(bends), np.eye(6), atol=0.25)


def test_resampling_bags_gives_the_standard_error_of_resampling_rows():
    rng = np.random.default_rng(0)
    values = np.sort(rng.exponential(size=10 * MOST_BAGS + 777))  # in order, as a table may be
    whole, *resampled = over_rows(len(values), rng).means(values)
    assert whole == pytest.approx(values.mean())
    assert np.std(resampled) == pytest.approx(values.std() / np.sqrt(len(values)), rel=0.07)


def test_a_scenario_stores_only_what_it_changes_and_comes_back_whole(tmp_path):
    table = pd.DataFrame({"t": [1.0, np.nan], "fuel": ["a", "b"]}).rename_axis("row")
    whole = {"observed": table, "z": table.assign(t=table["t"] + 1), "same": table}
    store = TwinsTable("", "row")
    store.save(path := tmp_path / "twins.parquet", Twins.of(whole))
    assert ("z", "fuel") not in pd.read_parquet(path)
    stacked = pd.concat(whole, names=["scenario"])
    pd.testing.assert_frame_equal(store.load(path).stacked(), stacked)
    assert store.load(path).in_scenarios(["same"]).changed == []


def test_too_many_rows_are_refused_before_any_world_is_built(monkeypatch):
    monkeypatch.setattr(size, "MAX_ROWS", 1499)
    with pytest.raises(ButforError, match=r"(?s)1,500 rows.*at most 1,499.*population_rate"):
        made("impacts", generated.fires(), settings_for(), "observations")


def test_too_many_predictors_are_refused_before_the_table_is_read():
    study = {"predictors": ["temperature", *(f"x{n}" for n in range(999))], "categorical": []}
    with pytest.raises(ButforError, match="1,000 predictors"):
        made("impacts", None, settings_for(study))


def test_a_study_that_memory_cannot_hold_is_refused(monkeypatch):
    study = settings_for().study
    with_memory(monkeypatch, 4)
    size.check_length(study, 100_000, learners=5, candidates=8)
    with pytest.raises(ButforError, match=r"(?s)may use 4.0 GB.*fewer `worlds`"):
        size.check_length(study, 4_000_000)


def test_workers_default_to_what_memory_allows(monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: 64)
    for gigabytes, given, workers in [(8, None, 7), (1, None, 1), (512, None, 64), (8, 20, 20)]:
        with_memory(monkeypatch, gigabytes)
        assert parallel.Compute.of(settings_for(workers=given)).workers == workers


RUN = """
import sys
from kedro.framework.cli import main
try:
    main()
finally:
    print("Loaded:", sorted({"glum", "lightgbm", "mlflow", "xgboost"} & set(sys.modules)))
"""


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"study": {"predictor": []}}, "predictor"),
        ({"study": {"predictors": ["temperature", "wnid", "fuel"]}}, "wnid"),
    ],
)
def test_a_mistake_is_answered_before_the_learners_or_mlflow_are_loaded(
    workspace, mistake, message
):
    workspace.add_fires(**mistake)
    command = [sys.executable, "-c", RUN, "run", "--env", "fires"]
    done = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
    assert done.returncode
    assert message in done.stderr
    assert "Loaded: []" in done.stdout
