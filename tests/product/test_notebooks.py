"""The notebooks run in a new workspace, and what they compute is right."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.product


def computed(workspace, name, expression):
    """The value of an expression after the notebook's last cell."""
    folder = workspace.root / "notebooks"
    notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
    notebook.cells.append(
        nbformat.v4.new_code_cell(f"import json; print(json.dumps({expression}))")
    )
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    return json.loads(notebook.cells[-1].outputs[0].text)


def test_exploring_shows_the_stored_run(alberta):
    ratios, candidates, risks = computed(
        alberta,
        "explore_results",
        "[dict(preindustrial.query('estimator == \"targeted\"')[['learner', 'risk_ratio']].values),"
        "len(latest), list(scored['probability'])]",
    )
    learners = alberta.results("alberta")["worlds"]["preindustrial"]["learners"]
    assert ratios == {
        name: each["targeted"]["risk_ratio"]["estimate"] for name, each in learners.items()
    }
    assert candidates == 10
    assert len(set(risks)) > 1
    assert all(0 < risk < 0.2 for risk in risks)


def test_a_data_frame_is_attributed(alberta):
    results = computed(alberta, "attribute_a_data_frame", "result.results")
    assert results["rows"]["read"] == 26_551
    ratio = results["worlds"]["preindustrial"]["risk_ratio"]
    assert 1 < ratio["lower"] < ratio["estimate"] < ratio["upper"] < 2
    assert json.loads((alberta.root / "data/from_python/results.json").read_bytes()) == results
