import pytest

from workspaces import Workspace


@pytest.fixture(scope="session")
def alberta(tmp_path_factory):
    """The default study after a short run with a little tuning."""
    workspace = Workspace.new(tmp_path_factory.mktemp("alberta"))
    process = workspace.start("kedro", "run", "--params", "effort=quick,candidates=2")
    output = process.communicate()[0]
    assert process.returncode == 0, output
    return workspace
