import shutil
import sys
from functools import partial

import jinja2
import pytest
from threadpoolctl import threadpool_limits

from butfor.kinds import KINDS
from butfor.tracking.store import tracking_uri
from workspaces import Workspace


@pytest.fixture(autouse=True, scope="session")
def _local_tracking(tmp_path_factory):
    """Tests must never write to a developer's own MLflow server, or to the checkout's ledger."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("elsewhere"))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield


@pytest.fixture(autouse=True, scope="session")
def _compiled_templates(tmp_path_factory):
    """Compiling them again for each page would take most of its time."""
    cache = jinja2.FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2, "Environment", partial(jinja2.Environment, bytecode_cache=cache))
        yield


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    """Kedro adds each workspace to it."""
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    """As in a worker, since tests call the functions that workers run."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def empty_workspace(tmp_path_factory):
    """To copy from: MLflow takes seconds to create its tables."""
    workspace = Workspace.new(tmp_path_factory.mktemp("empty"))
    tracking_uri(workspace.root)
    return workspace


@pytest.fixture
def workspace(empty_workspace, tmp_path):
    return Workspace(shutil.copytree(empty_workspace.root, tmp_path / "workspace"))


@pytest.fixture(scope="session")
def finished(empty_workspace, tmp_path_factory):
    """After one whole run of generated fires. Only to read: `copied` is for changing."""
    root = shutil.copytree(empty_workspace.root, tmp_path_factory.mktemp("finished") / "workspace")
    workspace = Workspace(root).add_fires(candidates=3, replicates=2)
    workspace.run()
    return workspace


@pytest.fixture
def copied(finished, tmp_path):
    return Workspace(shutil.copytree(finished.root, tmp_path / "a copy"))


@pytest.fixture(scope="session")
def _finished_wind(empty_workspace, tmp_path_factory):
    root = shutil.copytree(empty_workspace.root, tmp_path_factory.mktemp("wind") / "workspace")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(KINDS, "mean", "tiny_kind")
        Workspace(root).add_wind().run(env="wind")
    return root


@pytest.fixture
def wind(_finished_wind, tmp_path, monkeypatch):
    """After one run of the tiny kind, which costs far less than any real one."""
    monkeypatch.setitem(KINDS, "mean", "tiny_kind")
    return Workspace(shutil.copytree(_finished_wind, tmp_path / "wind"))
