"""Interrupted, repeated and simultaneous runs."""

import os
import signal

import pandas as pd
import psutil
import pytest
from click import ClickException

from butfor.record.ledger import Ledger
from butfor.record.manifest import Manifest
from servers import wait_until

TRUTHS = 9
SIMULATE = ("kedro", "run", "--env", "fires", "--pipeline", "simulate", "--params")


def replicate_files(workspace):
    paths = workspace.root.glob("data/fires/simulate/replicates/*/*.parquet")
    return {path: path.stat().st_mtime_ns for path in paths}


def hear_ctrl_c():
    """Where the tests run in a shell's background, their children would inherit ignoring it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def simulate_until_progress(workspace, params):
    before = len(replicate_files(workspace))
    process = workspace.start(*SIMULATE, params, start_new_session=True, preexec_fn=hear_ctrl_c)
    wait_until(lambda: len(replicate_files(workspace)) > before or process.poll() is not None)
    return process


def test_after_ctrl_c_and_kill_9_the_numbers_are_those_of_an_unbroken_run(copied):
    interrupted = simulate_until_progress(copied, "replicates=500,workers=1")
    with pytest.raises(ClickException, match="already running"):
        copied.run("ingest")
    os.killpg(interrupted.pid, signal.SIGINT)
    assert "Traceback" not in interrupted.communicate()[0]
    assert copied.mlflow_runs(where="tags.kind = 'run'")[0].info.status == "KILLED"

    killed = simulate_until_progress(copied, "replicates=500,workers=2")
    workers = psutil.Process(killed.pid).children()
    killed.kill()
    killed.communicate()
    assert len(workers) >= 2
    wait_until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))

    # The kill may fall between a file and its entry in the manifest, and then it is made again.
    written = replicate_files(copied)
    kept = {
        path: time
        for path, time in written.items()
        if path.name in Manifest.read(path.parent).datasets["replicates"].files
    }
    assert len(written) - len(kept) <= 1
    wanted = max(int(path.stem.rpartition("-")[2]) for path in kept) + 2
    copied.run("simulate", replicates=wanted)
    assert kept.items() < replicate_files(copied).items()
    statuses = ["finished", "killed", "killed", "finished"]
    assert [entry.status for entry in Ledger(copied.root).entries()] == statuses
    parents = copied.mlflow_runs(where="tags.kind = 'run'")
    assert [run.info.status.lower() for run in parents] == statuses

    resumed = copied.load("simulation").records
    for path in kept.keys() - {path for path in kept if path.stem.endswith(("-0", "-1"))}:
        path.unlink()
    copied.run("simulate", replicates=wanted)
    pd.testing.assert_frame_equal(copied.load("simulation").records, resumed, check_exact=True)


def test_a_shorter_run_keeps_the_longer_and_other_settings_reuse_nothing(copied):
    longer = replicate_files(copied)
    copied.run("simulate", replicates=1)
    assert replicate_files(copied) == longer
    assert set(copied.load("simulation").records["replicate"]) == {0}
    copied.run("simulate", replicates=1, confidence=0.9)
    assert len(replicate_files(copied)) == len(longer) + TRUTHS


def test_two_studies_started_at_once_on_a_new_store_are_both_tracked(workspace):
    (workspace.root / "mlruns/mlflow.db").unlink()
    names = ["first", "second"]
    for name in names:
        workspace.add_fires(name)
    runs = [
        workspace.start("kedro", "run", "--env", n, "--pipelines", "ingest,features") for n in names
    ]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert [[r.info.status for r in workspace.mlflow_runs(name)] for name in names] == [
        ["FINISHED"]
    ] * 2
    assert not Ledger(workspace.root).broken_lines()
