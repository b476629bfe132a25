"""A workspace and bundles that butfor 0.2.0 really wrote."""

import shutil

import pytest
from click import ClickException
from kedro.io import DatasetError

import generated
from butfor.errors import ButforError
from butfor.graph.stores import Stored
from butfor.kinds import kind_named
from butfor.record.hook import cause_of
from forging import edit, members, mend_manifests, packed
from released import Released
from workspaces import Workspace

STUDIES = {"fires": "impacts", "fort_collins": "extremes"}
QUICK = {"effort": "quick", "replicates": 50, "workers": 1}


@pytest.fixture(scope="module")
def written(tmp_path_factory, empty_workspace):
    release = Released("0.2.0", tmp_path_factory.mktemp("release"))
    release.run(root := tmp_path_factory.mktemp("old"), "butfor new .")
    shutil.copytree(
        empty_workspace.root / "mlruns", root / "mlruns", dirs_exist_ok=True
    )  # to save making its tables
    Workspace(root).add_fires(learners=["logistic"], replicates=1)
    with (root / "conf/fort_collins/parameters.yml").open("a") as file:
        file.writelines(f"{key}: {value}\n" for key, value in QUICK.items())
    commands = ("kedro run", "butfor bundle")
    release.run(root, *(f"{command} --env {study}" for study in STUDIES for command in commands))
    return root


@pytest.fixture
def old(written, tmp_path):
    return Workspace(shutil.copytree(written, tmp_path / "workspace"))


@pytest.mark.parametrize("study", STUDIES)
def test_an_honest_bundle_is_never_accused(old, study):
    done = old.butfor("verify", f"{study}.zip")
    assert "other software: butfor 0.2.0" in done.output
    said = {0: ["the same answers"], 3: ["answers differently", "Clone butfor 0.2.0", "--refit"]}
    assert all(words in done.output for words in said[done.exit_code]), done.output


def test_a_doctored_bundle_never_passes(old, tmp_path):
    shutil.unpack_archive(old.root / "fort_collins.zip", folder := tmp_path / "unpacked")
    edit(folder / "data/fort_collins/report/results.json", '"estimate": 17.', '"estimate": 27.')
    mend_manifests(folder)
    forged = {name: (folder / name).read_bytes() for name in members(old.root / "fort_collins.zip")}
    done = old.butfor("verify", packed(tmp_path / "forged.zip", forged))
    assert done.exit_code == 3
    assert "the same answers" not in done.output


@pytest.mark.parametrize(("study", "kind"), STUDIES.items())
def test_each_dataset_loads_or_is_said_to_be_stale(old, study, kind):
    stores, loaded = kind_named(kind).stores, 0
    with old.session(study) as session:
        catalog = session.load_context().catalog
        for name in (name for name in stores if isinstance(stores[name], Stored)):
            try:
                loaded += catalog.load(name) is not None
            except DatasetError as error:
                assert isinstance(cause_of(error), ButforError), name
                assert "stale" in str(cause_of(error))
    assert loaded >= 8


def test_its_results_are_read_and_then_made_again_with_nothing_lost(old):
    assert old.butfor("upgrade").output == "The workspace is up to date.\n"
    event = generated.fires().query("large == 1")["fire"].iloc[0]
    assert "run the study again" in old.butfor("event", event, "--env", "fires").output
    for study in STUDIES:
        trail = old.butfor("audit", "--env", study).output
        assert trail.startswith("1 run of 1 variant")
        assert "WARNING" not in trail
        assert old.butfor("bundle", "again.zip", "--env", study).exit_code == 0
    with pytest.raises(ClickException, match=r"were made by butfor 0\.2\.0.\nRun: kedro run"):
        old.run("report")

    (old.root / "data/fort_collins/report/report.pdf").write_text("filed")
    old.run(env="fort_collins")
    history = old.results("fort_collins")["history"]
    assert (history["variants"], history["intact"]) == (2, True)
    assert len(old.mlflow_runs("fort_collins", "tags.kind = 'run'")) == 2
    assert [p.read_text() for p in old.root.glob("data/fort_collins/report/*.pdf")] == ["filed"]
    done = old.butfor("verify", "--env", "fort_collins")
    assert done.exit_code == 0, done.output
