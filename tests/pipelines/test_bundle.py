"""One archive, checked far from the workspace that made it."""

import pickle
import zipfile
from pathlib import Path

import pytest
import yaml

import generated
from butfor import api
from butfor.graph.files import sha256
from butfor.record import bundle
from forging import edit, mend_manifests
from workspaces import Workspace


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return Workspace(tmp_path / "elsewhere")


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_bundle_verifies_alone_and_holds_nothing_of_other_studies(copied, elsewhere):
    (copied.root / "conf/base/credentials.yml").write_text("key: confidential")
    generated.fires(seed=5).to_csv(copied.root / "data/raw/confidential.csv", index=False)
    copied.write_study(
        "confidential", {"study": generated.study(table="data/raw/confidential.csv")}
    )
    copied.run("ingest", env="confidential")
    file = elsewhere.root / "sent.zip"
    printed = copied.butfor("bundle", file, "--env", "fires").output
    assert sha256(file) in printed
    held = members(file)
    assert {
        "conf/fires/parameters.yml",
        "data/raw/fires.csv",
        "data/fires/report/report.html",
    } < set(held)
    assert b"lightgbm==" in held["requirements.txt"]
    assert not any(b"confidential" in name.encode() + content for name, content in held.items())

    result = elsewhere.butfor("verify", "sent.zip")
    assert result.exit_code == 0, result.output
    assert sha256(file) in result.output
    assert list(elsewhere.root.iterdir()) == [file]
    packed(
        file, held | {"data/raw/fires.csv": held["data/raw/fires.csv"].replace(b"pine", b"fir", 1)}
    )
    assert "data/raw/fires.csv was changed" in elsewhere.butfor("verify", "sent.zip").output


def test_a_result_from_python_is_bundled(elsewhere):
    small = generated.SMALL | {"learners": ["logistic"]}
    result = api.attribute(generated.fires(), generated.study(), **small)
    digest = result.bundle(elsewhere.root / "sent.zip")
    done = elsewhere.butfor("verify", "sent.zip", "--refit")
    assert done.exit_code == 0, done.output
    assert digest in done.output
    sent = yaml.safe_load(members(elsewhere.root / "sent.zip")["data/study/report/results.json"])
    assert sent["worlds"]["past"]["risk_ratio"] == result.results["worlds"]["past"]["risk_ratio"]
    assert sent["provenance"]["inputs"] == result.provenance.inputs
    assert sent["history"] is None


def test_a_bundle_overwrites_no_other_file(finished, elsewhere):
    (mine := elsewhere.root / "mine.csv").write_text("my work")
    assert "is not a bundle" in finished.butfor("bundle", mine, "--env", "fires").output
    assert mine.read_text() == "my work"


@pytest.mark.parametrize("name", ["../escaped", "data/../../escaped", "ABSOLUTE"])
def test_nothing_unpacks_outside_its_folder(elsewhere, name):
    target = elsewhere.root / "escaped"
    packed(
        elsewhere.root / "b.zip", {name.replace("ABSOLUTE", str(target)): "x", bundle.INDEX: "{}"}
    )
    assert "outside its folder" in elsewhere.butfor("verify", "b.zip").output
    assert not target.exists()


def test_a_bundle_cannot_read_the_checkers_files(finished, elsewhere):
    finished.butfor("bundle", file := elsewhere.root / "b.zip", "--env", "fires")
    held, study = members(file), "conf/fires/parameters.yml"
    outside = str(finished.root / "data/raw/fires.csv").encode()
    packed(file, held | {study: held[study].replace(b"data/raw/fires.csv", outside)})
    assert "only files inside" in elsewhere.butfor("verify", "b.zip").output


def test_an_oversized_or_damaged_archive_is_refused(elsewhere, monkeypatch):
    packed(elsewhere.root / "b.zip", {"large": "x" * 1001})
    assert "not a butfor bundle" in elsewhere.butfor("verify", "b.zip").output
    monkeypatch.setattr(bundle, "MOST_BYTES", 1000)
    assert "holds at most" in elsewhere.butfor("verify", "b.zip").output


class Touch:
    """Leaves a mark when it is unpickled."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return Path.touch, (self.mark,)


def test_no_code_of_a_workspace_runs(workspace):
    root, mark = workspace.root, workspace.root / "ran"
    workspace.add_fires(forecast={"cutoff": 2017}, workers=2).run("forecast", workers=1)
    (root / "rows.pkl").write_bytes(pickle.dumps(Touch(mark)))
    entry = {"forecast_rows": {"type": "pickle.PickleDataset", "filepath": "rows.pkl"}}
    (root / "conf/base/catalog_own.yml").write_text(yaml.safe_dump(entry))
    for module in ("joblib", "lightgbm", "sitecustomize"):  # a worker would look here first
        (root / f"{module}.py").write_text(f"open({str(mark)!r}, 'w')")
    process = workspace.start("butfor", "verify", "--env", "fires", "--refit")
    output = process.communicate()[0]
    assert process.returncode == 0, output

    (root / "data/fires/forecast/models.zip").write_bytes(pickle.dumps(Touch(mark)))
    workspace.add_fires(study={"kind": "forecast"}, forecast={"cutoff": 2017})
    mend_manifests(root)
    for command in (["verify"], ["predict", "data/raw/fires.csv"]):
        assert "damaged" in workspace.butfor(*command, "--env", "fires").output
    assert not mark.exists()


def test_a_studys_own_code_needs_trust_and_must_be_as_it_was(workspace, elsewhere):
    root, mark = workspace.root, workspace.root / "ran"
    (root / "scales.py").write_text("FACTOR = 2\n")
    source = (
        f"from scales import FACTOR\nopen({str(mark)!r}, 'w')\ndef gust(w): return FACTOR * w\n"
    )
    (root / "gusts.py").write_text(source)
    derived = {"gust": {"function": "gusts.gust", "columns": ["wind"]}}
    study = {"kind": "forecast", "derived": derived, "predictors": ["temperature", "gust", "fuel"]}
    workspace.add_fires(study=study, forecast={"cutoff": 2017}).run()
    assert list(workspace.results(stage="forecast")["provenance"]["code"]) == [
        "butfor",
        "gusts.py",
        "scales.py",
    ]
    mark.unlink()

    def command(where, *words):
        process = where.start("butfor", *words, "--env", "fires")
        return process.communicate()[0], process.returncode

    predict = ["predict", "data/raw/fires.csv"]
    workspace.butfor("bundle", elsewhere.root / "b.zip", "--env", "fires")
    for where, words in [
        (workspace, ["verify"]),
        (workspace, predict),
        (elsewhere, ["verify", "b.zip"]),
    ]:
        refusal = where.butfor(*words, "--env", "fires")
        assert refusal.exit_code == 1
        assert all(word in refusal.output for word in ("gusts.py", "scales.py", "--trust-code"))
    assert "1 run of 1 variant" in command(workspace, "audit")[0]
    assert not mark.exists()
    assert command(elsewhere, "verify", "b.zip", "--trust-code")[1] == 0
    assert "probability" in command(workspace, *predict, "--trust-code")[0]

    edit(root / "scales.py", "2", "20")
    assert (
        "scales.py was changed"
        in workspace.butfor(*predict, "--env", "fires", "--trust-code").output
    )
