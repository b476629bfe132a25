"""A real Dask scheduler and two worker processes."""

import threading
from contextlib import ExitStack

import distributed
import pandas as pd
import pytest
from click import ClickException

from servers import free_port, running, serving, wait_until


@pytest.fixture
def cluster(tmp_path):
    port, elsewhere = free_port(), tmp_path / "a disk of their own"
    elsewhere.mkdir()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(serving(["dask", "scheduler", "--port", port, *local], port))
        worker = ["dask", "worker", address, "--no-nanny", "--nthreads", 2, *local]
        workers = [stack.enter_context(running(worker, cwd=elsewhere)) for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_cluster_gives_the_local_numbers_even_when_a_worker_is_killed(
    workspace, finished, cluster
):
    address, workers = cluster
    saved_at_death = []

    def kill_one_midway():
        wait_until(lambda: any(workspace.root.glob("data/fires/simulate/replicates/*/*.parquet")))
        workers[0].kill()
        saved_at_death.extend(workspace.root.glob("data/fires/simulate/replicates/*/*.parquet"))

    killer = threading.Thread(target=kill_one_midway, daemon=True)
    killer.start()
    workspace.add_fires(candidates=3, replicates=2)
    workspace.run("ingest", "features", "train", "simulate", scheduler=address)
    killer.join()
    assert 0 < len(saved_at_death) < 12
    for dataset, table in [("training", "predictions"), ("simulation", "records")]:
        there, here = (getattr(each.load(dataset), table) for each in (workspace, finished))
        pd.testing.assert_frame_equal(there, here, check_exact=True)


def test_an_unreachable_scheduler_is_named(copied):
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(ClickException, match=f"No Dask scheduler answers at {address}"):
        copied.run("train", scheduler=address)
