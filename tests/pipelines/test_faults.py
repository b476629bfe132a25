"""A fault around a run loses nothing, and prints no traceback."""

import ctypes
import os
import resource
import shlex
import shutil
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest
from click import ClickException
from kedro.framework.cli.project import run as kedro_run

import generated
import tiny_kind
from butfor import memory
from butfor.errors import plain_errors
from butfor.graph.files import write_whole
from butfor.record.ledger import Ledger
from butfor.tracking import outbox
from butfor.tracking.runs import Runs
from butfor.tracking.store import tracking_uri
from butfor.workspace.config import load_study
from servers import free_port, running, serving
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
    log_learner, end = Runs.learner, Runs.end
    with ExitStack() as server:
        server.enter_context(serving(command, port, cwd=tmp_path))
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")

        def stop_before_a_learner(runs, name):
            runs.outbox.wait(until=lambda: runs.parent.id)
            server.close()
            return log_learner(runs, name)

        def return_at_the_end(runs, *arguments):
            end(runs, *arguments)
            runs.outbox.wait(until=lambda: False)  # until it finds the server gone
            if comes_back:  # the run must wait for it to start
                server.enter_context(running(command, cwd=tmp_path))

        with monkeypatch.context() as outage:
            outage.setattr(Runs, "learner", stop_before_a_learner)
            outage.setattr(Runs, "end", return_at_the_end)
            workspace.add_fires().run("ingest", "features", "train")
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


def test_ctrl_c_while_mlflows_tables_are_made_spoils_nothing(wind, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (database := wind.root / "mlruns/mlflow.db").unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("alembic.op.add_column", interrupt)  # in the midst of its migrations
        tracking_uri(wind.root)
    assert not database.exists()
    assert wind.butfor("audit", "--env", "wind").exit_code == 0


@pytest.mark.parametrize("damage", ["truncated", "overwritten", "half made"])
def test_a_damaged_store_gets_one_sentence_and_is_left_as_it_is(wind, damage):
    whole = (database := wind.root / "mlruns/mlflow.db").read_bytes()
    if damage == "half made":
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript("DELETE FROM alembic_version; DROP TABLE logged_models")
    else:
        database.write_bytes(whole[: len(whole) // 2] if damage == "truncated" else b"x" * 5000)
    with pytest.raises(ClickException, match=r"^mlruns/mlflow\.db is damaged: .*rename it.*$"):
        wind.run(env="wind")
    assert "mlflow.db is damaged" in wind.butfor("ui", "--env", "wind").output
    assert wind.butfor("audit", "--env", "wind").output.startswith("2 runs")
    assert database.exists()


@pytest.mark.parametrize(
    ("most", "file"), [(500, "data/ledger.jsonl"), (20_000, "mlruns/mlflow.db")]
)
def test_a_full_disk_gets_one_sentence_and_spoils_nothing(workspace, most, file):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    command = ["kedro", "run", "--env", "fires", "--pipeline", "ingest"]
    (output, _) = workspace.add_fires().start(*command, preexec_fn=fill).communicate()
    assert (file in output, "room" in output, output.count("\n")) == (True, True, 1), output
    workspace.run("ingest")
    assert not Ledger(workspace.root).broken_lines()


def test_a_result_that_cannot_be_written_is_named_and_the_earlier_one_stays(tmp_path):
    (path := tmp_path / "results.json").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(ClickException, match=r"no room to write .*results\.json"), plain_errors():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            write_whole(path, b"x" * 1000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_a_cap_under_which_no_library_loads_gets_one_sentence(empty_workspace):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (900_000_000, 900_000_000))

    (output, _) = empty_workspace.start("kedro", "run", preexec_fn=cap).communicate()
    assert ("may use 0.9 GB of memory" in output, output.count("\n")) == (True, 1), output


def test_running_out_of_memory_gets_one_sentence(wind, monkeypatch):
    monkeypatch.setattr(tiny_kind, "new_figure", lambda height: np.empty(2**60, np.int8))
    with pytest.raises(ClickException, match=r"^The run ran out of memory"):
        wind.run(env="wind")
    assert "ran out of memory" in Ledger(wind.root).entries()[-1].reason


@pytest.mark.parametrize(
    ("own", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/gone", "memory/memory.limit_in_bytes")],
)
def test_memory_is_counted_within_a_containers_limit(tmp_path, monkeypatch, own, file):
    for name, text in {"own": own, file: "300000000", "memory.max": "max"}.items():
        write_whole(tmp_path / name, text.encode())
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "own")
    assert memory.total_bytes() == 300_000_000


def test_a_rerun_deletes_nothing_that_the_user_made(wind):
    folder = wind.root / "data/wind/report"
    (folder / "tables/mine.csv").write_text("my,work")
    for text in ("filed", "filed again"):
        (folder / "report.pdf").write_text(text)
        wind.run(env="wind")
    assert {path.read_text() for path in folder.glob("report-*.pdf")} == {"filed", "filed again"}
    assert not (folder / "report.pdf").exists()
    assert (folder / "tables/mine.csv").read_text() == "my,work"


def test_a_title_that_looks_like_a_reference_stays_text(wind):
    title = "Losses of US${5 billion}, or \\${more"
    wind.add_wind(study={"title": title}).run("round", env="wind")
    assert wind.results("wind")["title"] == title
