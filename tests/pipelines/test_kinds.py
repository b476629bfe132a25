"""What a kind gets for one module and one line in the registry, and what it is held to."""

import pandas as pd
import pytest
from click import ClickException

import generated
import tiny_kind
from butfor import api
from butfor.errors import ButforError
from butfor.graph.running import InMemory
from butfor.graph.stores import Table
from butfor.kinds import every_kind
from butfor.record.ledger import Ledger
from workspaces import WIND

MEAN = round(generated.fires()["wind"].mean(), 2)
ENVELOPE = {"format", "kind", "study", "title", "rows", "provenance", "history"}


def test_a_new_kind_runs_and_is_recorded(wind):
    results = wind.results("wind")
    assert set(results) == ENVELOPE | {"mean", "answers"}
    assert (results["kind"], results["title"], results["mean"]) == ("mean", "Wind", MEAN)
    assert results["provenance"]["command"] == "kedro run --env wind"
    assert results["history"]["variants"] == 1
    (entry,), (run,) = Ledger(wind.root).entries(), wind.mlflow_runs("wind")
    assert (entry.status, entry.mlflow_run) == ("finished", run.info.run_id)
    assert run.data.metrics["mean"] == pytest.approx(MEAN, abs=0.005)
    assert wind.butfor("verify", "--env", "wind").exit_code == 0


def test_a_new_kind_is_stale_only_after_the_settings_that_it_read(wind):
    wind.run("round", env="wind", digits=0)
    assert wind.results("wind")["mean"] == round(MEAN)
    with pytest.raises(ClickException, match="`average` were made from power=1, not 2"):
        wind.run("round", env="wind", power=2)


def test_a_new_kind_runs_from_python(wind, tmp_path):
    result = api.run("mean", generated.fires(), WIND)
    assert result.results["mean"] == MEAN
    assert f"The mean is {MEAN}." in result.write_report(tmp_path).read_text()


def test_a_node_cannot_read_a_setting_that_it_does_not_name():
    settings = tiny_kind.MeanSettings(study={"time": "date", "column": "wind"})
    forgetful = tiny_kind.step(tiny_kind.average, "mean_table", "mean_exact", "study")
    with pytest.raises(AttributeError, match="power"):
        InMemory(tiny_kind.KIND, settings, {"mean_table": generated.fires()}).run([forgetful])


def test_a_stored_table_is_checked_for_its_columns(tmp_path):
    pd.DataFrame({"mean": [1.0]}).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(ButforError, match="no column 'rows'"):
        Table("t.parquet", "mean rows").load(tmp_path / "t.parquet")


def test_data_flows_down_the_layers_or_kedro_viz_would_show_none():
    for kind in every_kind():
        layers = [*kind.datasets, *kind.report.layers()]
        for made, node in kind.producers.items():
            depths = [layers.index(kind.layer_of(n)) for n in node.inputs if n in kind.stores]
            assert max(depths) <= layers.index(kind.layer_of(made)), made


def test_no_two_kinds_make_one_dataset():
    names = [name for kind in every_kind() for name in kind.producers]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("key", ["candidates", "replicates", "retune"])
def test_a_study_of_precursors_refuses_the_sizes_of_other_kinds(workspace, key):
    with pytest.raises(ClickException, match=f"unknown key '{key}'"):
        workspace.run("heatwave", env="synthetic", **{key: 1})


def test_a_setting_that_the_kind_would_ignore_is_refused(workspace):
    with pytest.raises(ClickException, match="`population_rate` under `study`"):
        workspace.add_fires(forecast={"population_rate": 0.01}).run("ingest")
    with pytest.raises(ClickException, match="`impacts` does not use the setting 'forecast'"):
        workspace.add_fires().run("ingest", forecast={"cutoff": 2017})
    with pytest.raises(ClickException, match="`forecast` does not use the setting 'retune'"):
        workspace.add_fires(study={"worlds": {}}, retune=True).run("forecast")


def test_one_file_serves_two_kinds(workspace):
    workspace.add_fires(forecast={"cutoff": 2017}, retune=True).run("ingest", "forecast")
    assert workspace.results(stage="forecast").keys() >= ENVELOPE
    assert len(workspace.load("observations").cases) == 1500
