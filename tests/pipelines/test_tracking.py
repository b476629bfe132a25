import shutil
from collections import Counter

import mlflow
import pytest
from click import ClickException
from kedro.runner import SequentialRunner
from numpy.testing import assert_allclose

import generated
from butfor.graph.files import sha256
from butfor.tracking.links import pages
from butfor.tracking.store import tracking_uri
from servers import free_port, serving
from workspaces import Workspace


def load_model(workspace, learner):
    (run,) = workspace.mlflow_runs(where=f"tags.kind = 'learner' and params.learner = '{learner}'")
    mlflow.set_tracking_uri(tracking_uri(workspace.root))
    try:
        return mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model")
    finally:
        mlflow.set_tracking_uri(None)


def test_every_learner_candidate_and_simulation_has_a_finished_run_with_its_provenance(finished):
    runs = finished.mlflow_runs()
    kinds = Counter(run.data.tags["kind"] for run in runs)
    assert kinds == {"run": 1, "learner": 2, "candidate": 6, "simulation": 24}
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert {run.data.tags["data_hash"] for run in runs} == {
        sha256(finished.root / "data/raw/fires.csv")
    }
    assert all({"study_hash", "seed", "version.lightgbm"} <= set(run.data.tags) for run in runs)
    kind_of = {run.info.run_id: run.data.tags["kind"] for run in runs}
    parents = {
        (r.data.tags["kind"], kind_of.get(r.data.tags.get("mlflow.parentRunId"))) for r in runs
    }
    assert parents == {
        ("run", None),
        ("learner", "run"),
        ("candidate", "learner"),
        ("simulation", "run"),
    }


def test_a_candidates_run_has_the_ratio_that_it_would_have_reported(finished):
    (run,) = finished.mlflow_runs(where="params.learner = 'lightgbm' and params.candidate = '2'")
    tried = finished.load("candidates")
    p = tried.candidate_predictions.loc["lightgbm", 2].mean()
    assert run.data.metrics["risk_ratio.past.model"] == pytest.approx(p["observed"] / p["past"])
    assert 0.5 < run.data.metrics["auc"] < 1
    assert (
        int(run.data.params["num_leaves"]) == tried.hyperparameters()["lightgbm"][2]["num_leaves"]
    )


def test_replicates_are_steps_and_a_table(finished):
    (run,) = finished.mlflow_runs(
        where="params.truth = 'threshold' and params.learner = 'logistic'"
    )
    client = mlflow.MlflowClient(tracking_uri(finished.root))
    steps = client.get_metric_history(run.info.run_id, "log_error.past.paper")
    records = finished.load("simulation").records.query(
        "truth == 'threshold' & learner == 'logistic' & world == 'past' & estimator == 'paper'"
    )
    assert {step.step: step.value for step in steps} == dict(enumerate(records["log_error"]))
    assert [item.path for item in client.list_artifacts(run.info.run_id)] == ["replicates.json"]
    headlines = finished.mlflow_runs(where="params.learner = 'headline'")
    logged = [client.get_metric_history(r.info.run_id, "covered.past.targeted") for r in headlines]
    assert sum(map(len, logged)) == len(
        finished.load("simulation").records.groupby(["truth", "replicate"])
    )


@pytest.mark.parametrize("learner", ["lightgbm", "logistic"])
def test_a_final_model_predicts_from_the_studys_own_columns(finished, learner):
    table = generated.fires().drop(columns="large").iloc[:, ::-1]
    found = load_model(finished, learner).predict(table.assign(fuel=table["fuel"].str.upper()))
    assert_allclose(
        found, finished.load("full_fit_predictions").loc[learner, "observed"], rtol=1e-5
    )


def test_a_moved_workspace_keeps_its_runs_artifacts_and_models(copied, tmp_path):
    tracking_uri(copied.root)
    moved = Workspace(shutil.move(copied.root, tmp_path / "moved, 100% 'é'"))
    runs = moved.mlflow_runs()
    assert len(runs) == 33
    assert all(run.info.artifact_uri.startswith(moved.root.as_uri()) for run in runs)
    assert len(load_model(moved, "lightgbm").predict(generated.fires(5))) == 5
    moved.run("diagnose")
    assert not copied.root.exists()


def test_users_names_that_mlflow_refuses_are_still_logged(workspace):
    table = generated.fires().rename(columns={"wind": "wind [km/h]"})
    study = {"predictors": ["temperature", "wind [km/h]"], "categorical": []}
    workspace.add_fires(table=table, study=study | {"missing": {"wind [km/h]": -1, "*": -9999}})
    workspace.run("ingest")
    params = workspace.mlflow_runs()[0].data.params
    assert sum(name.startswith("study.missing.") for name in params) == 2


def test_a_failed_run_is_marked_and_a_deleted_experiment_comes_back(workspace):
    workspace.add_fires(study={"block_years": 5}).run("ingest")
    client = mlflow.MlflowClient(tracking_uri(workspace.root))
    client.delete_experiment(client.get_experiment_by_name("fires").experiment_id)
    with pytest.raises(ClickException):
        workspace.run("features")
    assert [run.info.status for run in workspace.mlflow_runs()] == ["FAILED", "FINISHED"]


def test_a_tracking_server_gets_everything(workspace, tmp_path, monkeypatch):
    port, store = free_port(), shutil.move(workspace.root / "mlruns", tmp_path / "server")
    command = ["mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    command += ["--backend-store-uri", f"sqlite:///{store}/mlflow.db"]
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    with serving(command, port, cwd=tmp_path):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
        workspace.add_fires().run("ingest", "features", "train")
        assert len(workspace.mlflow_runs()) == 5
        assert len(load_model(workspace, "logistic").predict(generated.fires(5))) == 5
    assert not (workspace.root / "mlruns").exists()

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with pytest.raises(ClickException, match="Check MLFLOW_TRACKING_URI"):
        workspace.run("ingest")


def test_mlflow_holds_the_study_as_written_and_models_that_name_their_candidate(finished, tmp_path):
    client = mlflow.MlflowClient(tracking_uri(finished.root))
    (run,) = finished.mlflow_runs(where="tags.kind = 'run'")
    assert run.info.run_name == "all pipelines (effort=quick)"
    assert run.data.tags["mlflow.source.name"] == "kedro run --env fires"
    client.download_artifacts(run.info.run_id, "parameters.yml", tmp_path)
    assert sha256(tmp_path / "parameters.yml") == sha256(
        finished.root / "conf/fires/parameters.yml"
    )
    best = finished.load("candidates").candidates.sort_values("log_loss").drop_duplicates("learner")
    models = client.search_logged_models([run.info.experiment_id])
    assert {model.name for model in models} == {
        f"{m.learner} candidate {m.candidate}" for m in best.itertuples()
    }


def test_the_last_full_comparison_outlasts_a_quick_look(copied):
    full = pages(tracking_uri(copied.root), "fires")
    with copied.session("fires", candidates=1, study={"cluster": None}) as session:
        session.run(node_names=["validate_table", "count_left_out"], runner=SequentialRunner())
    command = "--pipeline ingest --params candidates=1,study.cluster=null"
    assert copied.mlflow_runs()[0].data.tags["mlflow.source.name"].endswith(command)
    copied.run("ingest", "features", "train", candidates=1)
    assert pages(tracking_uri(copied.root), "fires") == full
    assert "Compare the candidates" in full
