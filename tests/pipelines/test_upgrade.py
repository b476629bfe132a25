"""A workspace that butfor 0.1.0 really wrote."""

import io
import re
import shutil
from types import SimpleNamespace

import mlflow
import pandas as pd
import pytest
import yaml
from click import ClickException
from numpy.testing import assert_allclose

import generated
import panels
from butfor.graph.files import sha256
from butfor.graph.stores import Parts, Stored
from butfor.kinds import kind_named
from butfor.migrations import format_1
from butfor.record.ledger import Ledger
from butfor.record.stored import finished_runs
from butfor.tracking.links import pages
from butfor.tracking.store import tracking_uri
from forging import edit
from released import Released
from workspaces import Workspace

OWN_ENTRY = "# My notes.\nnotes:\n  type: text.TextDataset\n  filepath: notes.txt   # kept\n"
EVENT = generated.fires().query("large == 1")["fire"].iloc[0]
LEARNERS = ["lightgbm", "xgboost", "random_forest", "logistic", "elastic_net"]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    release = Released("0.1.0", tmp_path_factory.mktemp("release"))
    root = tmp_path_factory.mktemp("old")
    release.run(root, "butfor new .")
    Workspace(root).add_fires(
        learners=LEARNERS, effort="standard", candidates=1, replicates=1, forecast={"cutoff": 2017}
    )
    heat = root / "conf/synthetic/parameters.yml"
    sizes = yaml.safe_dump(panels.SMALL | panels.ONE_EVENT | {"candidates": 3})
    heat.write_text(heat.read_text() + sizes)
    catalog = root / "conf/base/catalog.yml"
    edited = catalog.read_text().replace("attribute/sensitivity.parquet", "attribute/left.parquet")
    catalog.write_text(f"{edited}\n{OWN_ENTRY}")
    (root / "notes.txt").write_text("mine")
    generated.fires(20, seed=1).to_csv(root / "new.csv", index=False)
    *_, event, predicted = release.run(
        root,
        "kedro run --env fires",
        "kedro run --env fires --pipeline forecast",
        "kedro run --env synthetic --pipeline heatwave",
        f"butfor event {EVENT} --env fires",
        "butfor predict new.csv --env fires",
    )
    return SimpleNamespace(root=root, event=event, predicted=predicted)


@pytest.fixture
def outdated(old, tmp_path):
    return Workspace(shutil.copytree(old.root, tmp_path / "workspace"))


@pytest.fixture
def upgraded(outdated):
    done = outdated.butfor("upgrade")
    assert done.exit_code == 0, done.output
    return outdated


def contents(root):
    return {p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def test_every_command_says_in_one_line_to_upgrade(outdated):
    for command in (["event", EVENT], ["predict", "new.csv"], ["audit"], ["ui"], ["verify"]):
        done = outdated.butfor(*command, "--env", "fires")
        assert (done.exit_code, done.output.count("\n")) == (1, 1)
        assert "Run: butfor upgrade" in done.output
    assert "Run: butfor upgrade" in outdated.butfor("new", ".").output
    with pytest.raises(ClickException, match=r"Run: butfor upgrade$"):
        outdated.run()


def test_results_models_and_ledger_read_as_they_did(old, upgraded):
    event = upgraded.butfor("event", EVENT, "--env", "fires").output
    ranges = re.findall(r"\d\.\d\d to \d\.\d\d", old.event)
    assert len(ranges) == 2
    assert all(each in event for each in ranges)
    predicted = upgraded.butfor("predict", "new.csv", "--env", "fires").stdout
    then, now = (pd.read_csv(io.StringIO(text)) for text in (old.predicted, predicted))
    pd.testing.assert_frame_equal(now[list(then)], then)
    trail = upgraded.butfor("audit", "--env", "fires").output
    ratio = upgraded.results()["worlds"]["past"]["risk_ratio"]["estimate"]
    assert f"past, risk ratio: {ratio:.2f} times" in trail
    assert "2 runs of 1 variant" in trail
    assert "WARNING" not in trail
    assert "differs: study." not in trail


@pytest.mark.parametrize(
    ("kind", "study"), [("impacts", "fires"), ("forecast", "fires"), ("precursors", "synthetic")]
)
def test_every_stored_dataset_loads_through_the_catalog(old, upgraded, kind, study):
    text = "".join(path.read_text() for path in old.root.glob("conf/base/catalog*.yml"))
    stores = kind_named(kind).stores
    names = [n for n in yaml.safe_load(text) if isinstance(stores.get(n), Stored)]
    with upgraded.session(study) as session:
        catalog = session.load_context().catalog
        loaded = [catalog.load(name) for name in names if not isinstance(stores[name], Parts)]
    assert len(loaded) >= 8
    assert all(each is not None for each in loaded)


def test_mlflow_keeps_its_runs_and_models(upgraded, monkeypatch):
    uri = tracking_uri(upgraded.root)
    assert "compare-runs" in pages(uri, "fires")["Compare the candidates"]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    fitted = upgraded.load("full_fit_predictions")["observed"]
    (parent,) = upgraded.mlflow_runs(where="attributes.run_name = 'forecast'")
    forecaster = mlflow.pyfunc.load_model(parent.data.tags["model.table"])
    assert len(forecaster.predict(generated.fires(5))["decision"]) == 5
    learners = upgraded.mlflow_runs(where="tags.kind = 'learner' and metrics.brier_skill > -1")
    assert len(learners) == 5
    for run in learners:
        model = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model")
        assert_allclose(model.predict(generated.fires()), fitted[run.data.params["learner"]])


def test_the_studies_run_and_never_build_on_the_old_results(upgraded):
    with pytest.raises(ClickException, match=r"were made by butfor 0\.1\.0"):
        upgraded.run("report")
    upgraded.run(learners="logistic", effort="quick")
    assert upgraded.results()["history"]["variants"] == 2
    assert (upgraded.root / "data/fires/attribute/left.parquet").exists()
    assert upgraded.butfor("bundle", "--env", "fires", "--kind", "impacts").exit_code == 0
    assert not Ledger(upgraded.root).broken_lines()


@pytest.mark.parametrize("by", ["0.2.0", "this release"])
def test_an_upgraded_report_is_of_its_own_kind_alone(outdated, tmp_path, by):
    if by == "0.2.0":
        Released(by, tmp_path / "release").run(outdated.root, "butfor upgrade")
    else:
        outdated.butfor("upgrade")
    manifest = (outdated.root / "data/fires/report/manifest.json").read_text()
    assert ("extremes_report" in manifest) == (by == "0.2.0")
    assert [s.lineage.kind.name for s in finished_runs(outdated.root, "fires", None)] == [
        "impacts",
        "forecast",
    ]
    assert "run the study again" in outdated.butfor("verify", "--env", "fires").output


def test_the_users_edits_are_kept(upgraded):
    (catalog,) = upgraded.root.glob("conf/base/catalog*")
    assert OWN_ENTRY in catalog.read_text()
    assert list(yaml.safe_load(catalog.read_text())) == ["{name}", "sensitivity", "notes"]
    assert upgraded.load("notes") == "mine"
    heat = (upgraded.root / "conf/synthetic/parameters.yml").read_text()
    assert "# Generated, so it needs no files." in heat
    assert "candidates" not in heat


def test_a_repeated_upgrade_changes_nothing(upgraded):
    once = contents(upgraded.root)
    assert upgraded.butfor("upgrade").output == "The workspace is up to date.\n"
    assert contents(upgraded.root) == once


def test_an_upgrade_that_is_killed_at_every_write_ends_the_same(
    old, upgraded, tmp_path, monkeypatch
):
    killed, write = Workspace(shutil.copytree(old.root, tmp_path / "killed")), format_1.write_whole
    changed = []

    def write_then_die(path, content):
        if not path.exists() or path.read_bytes() != content:
            write(path, content)
            changed.append(path)
            raise KeyboardInterrupt

    monkeypatch.setattr(format_1, "write_whole", write_then_die)
    while killed.butfor("upgrade").exit_code:
        assert len(changed) < 100
    assert len(changed) > 20
    assert contents(killed.root) == contents(upgraded.root)
    kept = set(contents(killed.root).values())
    assert all(content in kept for content in contents(old.root).values())


def test_a_pickle_that_would_run_code_is_converted_only_on_trust(outdated):
    path, mark = outdated.root / "data/fires/forecast/models.pkl", outdated.root / "ran"
    honest = sha256(path)
    path.write_bytes(f"cos\nmkdir\n(V{mark}\ntR.".encode())
    edit(path.with_name("manifest.json"), honest, sha256(path))
    refusal = outdated.butfor("upgrade")
    assert refusal.exit_code == 1
    assert "models.pkl would run os.mkdir" in refusal.output
    assert not mark.exists()
