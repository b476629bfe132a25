"""The notebooks run in a new workspace, and what they compute is right."""

import json

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

import generated
from butfor import api
from butfor.inputs.synthetic import synthetic_panel

pytestmark = pytest.mark.product


def executed(workspace, name, expression):
    """The notebook's outputs, and the value of an expression after its last cell."""
    folder = workspace.root / "notebooks"
    notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
    notebook.cells.append(
        nbformat.v4.new_code_cell(f"import json; print(json.dumps({expression}))")
    )
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    *outputs, last = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return outputs, json.loads(last.text)


def test_exploring_shows_the_stored_run(alberta):
    _, (ratios, candidates, risks) = executed(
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


def test_exploring_still_shows_the_attribution_after_a_forecast(workspace):
    worlds = {"preindustrial": {"warming": -1.5}, "ssp585_2090": {"warming": 3}}
    workspace.add_fires(
        "alberta", study={"worlds": worlds}, replicates=1, forecast={"cutoff": 2017}
    )
    workspace.run(env="alberta")
    workspace.run("forecast", env="alberta")
    _, kinds = executed(workspace, "explore_results", "list(latest['tags.study_kind'])")
    assert kinds == ["impacts"] * 2


def test_a_data_frame_is_attributed(alberta, page):
    outputs, results = executed(alberta, "attribute_a_data_frame", "result.results")
    assert results["rows"]["read"] == 26_551
    ratio = results["worlds"]["preindustrial"]["risk_ratio"]
    assert 1 < ratio["lower"] < ratio["estimate"] < ratio["upper"] < 2
    assert json.loads((alberta.root / "data/from_python/results.json").read_bytes()) == results

    assert {each.output_type for each in outputs} == {"execute_result"}  # so no warning
    shown = outputs[0].data
    page.set_content(f"<h2 id=outside>The notebook's own</h2>{shown['text/html']}")
    expect(page.locator(".butfor .lead")).to_contain_text(
        f"{ratio['estimate']:.2f} times as likely"
    )
    expect(page.locator(".butfor svg").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".butfor .card")).to_have_css("border-left-width", "5px")
    expect(page.locator("#outside")).to_have_css("font-size", "24px")
    assert max(len(each.data["text/plain"]) for each in outputs) < 4000


def test_a_forecast_and_a_heat_wave_show_their_findings_too():
    study = {
        "panel": {"synthetic": "planted"},
        "temperature": {"column": "temperature", "units": "degC"},
        "predictors": ["ridge", "soil_moisture", "wind", "cloud"],
        "design": {"ends": "2020-07-20"},
    }
    panel = synthetic_panel(planted=True, rng=np.random.default_rng(0))
    few = {"effort": "quick", "workers": 1, "placebos": 0, "leads": [14], "learners": ["logistic"]}
    for result in (
        api.forecast(generated.fires(6000), generated.study(), **generated.SMALL),
        api.heatwave(panel, study, **few),
    ):
        assert "The forecast is better than" in result._repr_html_()
        assert "Verdict: supported" in repr(result)
        assert len(repr(result) + repr(result.findings)) < 1200
