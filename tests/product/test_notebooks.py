import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.product


@pytest.mark.parametrize(
    ("name", "shown"),
    [("explore_results", "probability"), ("attribute_a_data_frame", "Skill over the base rate")],
)
def test_the_notebook_runs_in_a_new_workspace(alberta, name, shown):
    folder = alberta.root / "notebooks"
    notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    assert shown in str([cell.get("outputs") for cell in notebook.cells])
