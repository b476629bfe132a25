"""A fault around a run loses nothing, and prints no traceback."""

import ctypes
import os
import shlex
import shutil
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest
from kedro.framework.cli.project import run as kedro_run

import generated
from butfor.record.ledger import Ledger
from butfor.tracking import outbox
from butfor.workspace.config import load_study
from servers import free_port, serving, wait_until
from workspaces import Workspace


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_tracking_server_that_stops_loses_no_result(
    workspace, tmp_path, monkeypatch, capsys, comes_back
):
    port, store = free_port(), shutil.move(workspace.root / "mlruns", tmp_path / "server")
    command = ["mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    command += ["--backend-store-uri", f"sqlite:///{store}/mlflow.db"]
    monkeypatch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setattr(outbox, "PATIENCE_SECONDS", 240 if comes_back else 0)
    stored = workspace.root / "data/fires"
    with ExitStack() as first, ExitStack() as second:
        first.enter_context(serving(command, port, cwd=tmp_path))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")

        def interrupt():
            wait_until((stored / "ingest/manifest.json").exists)
            first.close()
            wait_until((stored / "train/full_fit_predictions.parquet").exists)
            if comes_back:
                second.enter_context(serving(command, port, cwd=tmp_path))

        outage = threading.Thread(target=interrupt)
        outage.start()
        workspace.add_fires().run("ingest", "features", "train")
        outage.join()
        assert ("stopped answering" in capsys.readouterr().err) != comes_back
        if comes_back:
            assert [run.info.status for run in workspace.mlflow_runs()] == ["FINISHED"] * 5
    assert Ledger(workspace.root).entries()[0].status == "finished"
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    if not comes_back:
        workspace.run("attribute")


def obey_permissions():
    if os.geteuid() == 0:
        drop_capability, override_permissions = 24, 1
        ctypes.CDLL(None).prctl(drop_capability, override_permissions)


def test_a_read_only_workspace_is_named_and_can_still_be_audited(copied):
    paths = [copied.root, *copied.root.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        run, audit = (
            copied.start(*words, "--env", "fires", preexec_fn=obey_permissions)
            for words in (["kedro", "run"], ["butfor", "audit"])
        )
        refusal, trail = run.communicate()[0], audit.communicate()[0]
    finally:
        for path in paths:
            path.chmod(0o755)
    assert refusal.startswith(f"Error: Permission denied: {copied.root}/data"), refusal
    assert refusal.count("\n") == 1
    assert trail.startswith("1 run of 1 variant"), trail


def test_a_table_of_124_files_in_a_workspace_named_jose(workspace):
    moved = Workspace(shutil.move(workspace.root, workspace.root.with_name("José")))
    for number, rows in generated.fires(1240).groupby(lambda row: row % 124):
        rows.to_csv(moved.root / f"data/raw/part{number}.csv", index=False)
    moved.write_study("fires", {"study": generated.study(table="data/raw/part*.csv")})
    moved.run("ingest")
    (run,) = moved.mlflow_runs()
    assert (run.data.metrics["rows.used"], len(run.data.tags["data_hash"])) == (1240, 64)
    assert list(moved.root.parent.iterdir()) == [moved.root]


@pytest.mark.parametrize(
    "value", [None, True, "null", "a, b", "007", "it's: #1", 1e-7, ["a,b", "c"], [1, 2], [], "José"]
)
def test_the_printed_command_gives_back_its_settings(empty_workspace, value):
    overrides = {"study": {"cluster": value}, "seed": 1}
    run = replace(load_study(empty_workspace.root, "alberta", {}), overrides=overrides)
    context = kedro_run.make_context("run", shlex.split(run.command(["train"]))[2:])
    assert context.params["params"] == overrides
