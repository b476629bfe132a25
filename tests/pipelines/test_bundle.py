"""One archive, checked far from the workspace that made it."""

import hashlib
import json
import pickle
import re
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

import generated
from butfor import api
from butfor.graph.files import sha256
from butfor.record import bundle
from butfor.record.ledger import Ledger
from forging import edit, members, mend_manifests, packed
from workspaces import WIND, Workspace

PAGE, MANIFEST = "data/wind/report/report.html", "data/wind/report/manifest.json"


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    return Workspace(tmp_path / "elsewhere")


@pytest.fixture
def sent(wind, elsewhere):
    """The members of a bundle, and a function that verifies it with some changed."""
    wind.butfor("bundle", file := elsewhere.root / "b.zip", "--env", "wind")
    held = members(file)
    return held, lambda changes: elsewhere.butfor("verify", packed(file, held | changes))


def test_a_bundle_verifies_alone_and_holds_nothing_of_other_studies(wind, elsewhere):
    (wind.root / "conf/base/credentials.yml").write_text("key: confidential")
    (wind.root / "data/wind/report/tables/confidential.csv").write_text("my,notes")
    wind.add_wind("confidential", table=generated.fires(seed=5), file="confidential.csv")
    wind.run(env="confidential")
    wind.run(env="wind")
    file = elsewhere.root / "sent.zip"
    printed = wind.butfor("bundle", file, "--env", "wind").output
    assert sha256(file) in printed
    held = members(file)
    assert {"conf/wind/parameters.yml", "data/raw/wind.csv", PAGE} < set(held)
    assert b"lightgbm==" in held["requirements.txt"]
    assert b"butfor verify" in held["README.txt"]
    assert not any(b"confidential" in name.encode() + content for name, content in held.items())
    assert b"also holds 1 run on other data" in held[PAGE]

    result = elsewhere.butfor("verify", "sent.zip")
    assert result.exit_code == 0, result.output
    assert sha256(file) in result.output
    assert "The ledger withholds" in result.output
    assert "The mean is 12.21" in (elsewhere.root / "sent-verified/report/report.html").read_text()
    packed(file, held | {"data/raw/wind.csv": held["data/raw/wind.csv"].replace(b"pine", b"fir")})
    assert "data/raw/wind.csv was changed" in elsewhere.butfor("verify", "sent.zip").output


@pytest.mark.parametrize("is_inside", [True, False])
def test_a_result_from_python_is_bundled(wind, elsewhere, is_inside):
    with chdir(wind.root if is_inside else elsewhere.root):
        result = api.run("mean", generated.fires(), WIND)
    digest = result.bundle(elsewhere.root / "sent.zip")
    done = elsewhere.butfor("verify", "sent.zip")
    assert done.exit_code == 0, done.output
    assert digest in done.output
    sent = json.loads(members(elsewhere.root / "sent.zip")["data/study/report/results.json"])
    assert sent["answers"] == result.results["answers"]
    assert sent["provenance"]["inputs"] == result.provenance.inputs
    assert (sent["history"] or {}).get("runs") == (2 if is_inside else None)


@pytest.mark.parametrize(
    "name",
    [
        "report.pdf",
        "summary.html",
        "README.txt",
        "data/wind/report/report.pdf",
        "data/wind/report/tables/more.csv",
        "data/wind/average/exact.parquet",
        "data/raw/other.csv",
        "given/1.parquet",
    ],
)
def test_a_file_that_butfor_did_not_pack_is_refused(sent, name):
    done = sent[1]({name: "The risk has doubled."})
    assert done.exit_code == 1
    assert f"{name} is not as butfor packs it" in done.output


def test_nor_does_it_pass_in_the_manifest_of_other_software(sent):
    held, verify = sent
    manifest = json.loads(held[MANIFEST])
    manifest["datasets"]["mean_report"]["files"]["summary.html"] = hashlib.sha256(b"x").hexdigest()
    manifest["makings"][0]["software"]["source"] = "other"
    index = held["bundle.json"].replace(b'"format": 2', b'"format": 1')
    forged = {MANIFEST: json.dumps(manifest), "data/wind/report/summary.html": "x"}
    assert "summary.html is not as butfor" in verify(forged | {"bundle.json": index}).output


@pytest.mark.parametrize(
    "line", ["helper==1.0", "--index-url http://127.0.0.1/", "numpy @ file:///n.whl", "numpy==1.0"]
)
def test_requirements_that_the_run_did_not_use_are_refused(sent, line):
    held, verify = sent
    done = verify({"requirements.txt": held["requirements.txt"] + line.encode()})
    assert done.exit_code == 1
    assert "which the run did not use" in done.output


def test_a_package_that_other_libraries_may_need_is_named(sent):
    held, verify = sent
    pins = re.sub(rb"(?m)^rich==.*", b"rich==14.1\nhelper==1.0", held["requirements.txt"])
    done = verify({"requirements.txt": pins})
    assert done.exit_code == 0, done.output
    assert "does not need: helper" in done.output


def test_a_run_on_the_same_table_cannot_be_withheld(wind, elsewhere):
    first = wind.results("wind")["provenance"]["run"]
    wind.run(env="wind", power=2)
    wind.butfor("bundle", file := elsewhere.root / "b.zip", "--env", "wind")
    ledger = Ledger(wind.root)
    packed(file, members(file) | {"data/ledger.jsonl": ledger.extract(ledger.runs() - {first})})
    done = elsewhere.butfor("verify", file)
    assert done.exit_code == 1
    assert "The ledger withholds" in done.output
    assert "history.runs 2, where butfor finds 1" in done.output


def test_there_is_no_bundle_without_a_ledger(wind):
    (wind.root / "data/ledger.jsonl").unlink()
    done = wind.butfor("bundle", "--env", "wind")
    assert done.exit_code == 1
    assert "data/ledger.jsonl lacks the run" in done.output
    assert not (wind.root / "wind.zip").exists()


def test_a_bundle_overwrites_no_other_file(wind, elsewhere):
    (mine := elsewhere.root / "mine.csv").write_text("my work")
    assert "is not a bundle" in wind.butfor("bundle", mine, "--env", "wind").output
    assert mine.read_text() == "my work"
    for _ in range(2):
        wind.butfor("bundle", elsewhere.root / "b.zip", "--env", "wind")
    assert len(list(elsewhere.root.glob("b*.zip"))) == 2


@pytest.mark.parametrize("name", ["../escaped", "data/../../escaped", "ABSOLUTE"])
def test_nothing_unpacks_outside_its_folder(elsewhere, name):
    target = elsewhere.root / "escaped"
    packed(
        elsewhere.root / "b.zip", {name.replace("ABSOLUTE", str(target)): "x", bundle.INDEX: "{}"}
    )
    assert "outside its folder" in elsewhere.butfor("verify", "b.zip").output
    assert not target.exists()


def test_a_bundle_cannot_read_the_checkers_files(wind, sent):
    (held, verify), study = sent, "conf/wind/parameters.yml"
    outside = str(wind.root / "data/raw/wind.csv").encode()
    done = verify({study: held[study].replace(b"data/raw/wind.csv", outside)})
    assert "only files inside" in done.output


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
    process = workspace.start("butfor", "verify", "--env", "fires")
    output = process.communicate()[0]
    assert process.returncode == 0, output

    (root / "data/fires/forecast/models.zip").write_bytes(pickle.dumps(Touch(mark)))
    workspace.add_fires(study={"kind": "forecast"}, forecast={"cutoff": 2017})
    mend_manifests(root)
    assert "damaged" in workspace.butfor("predict", "data/raw/fires.csv", "--env", "fires").output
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
    assert "1 run of 1 variant" in workspace.butfor("audit", "--env", "fires").output
    assert not mark.exists()
    assert command(elsewhere, "verify", "b.zip", "--trust-code")[1] == 0
    assert "probability" in command(workspace, *predict, "--trust-code")[0]

    edit(root / "scales.py", "2", "20")
    assert (
        "scales.py was changed"
        in workspace.butfor(*predict, "--env", "fires", "--trust-code").output
    )
