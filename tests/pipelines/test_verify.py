"""Honest results verify, whatever runs them, and forged ones do not."""

import base64
import io
import os
import shutil

import numpy as np
import pytest
import yaml
from click import ClickException
from PIL import Image

import generated
import panels
import tiny_kind
from butfor.graph.files import sha256
from butfor.record import code, verification
from butfor.record.comparing import mismatches
from forging import edit, mend_manifests

OTHER = {"butfor": "0.2.9", "source": "0" * 64, "numpy": "2.0"}


def verify(workspace, study="wind"):
    return workspace.butfor("verify", "--env", study)


def test_every_kind_verifies_without_mlflow(copied):
    copied.run("forecast", forecast={"cutoff": 2017})
    copied.run(env="synthetic", **panels.SMALL | panels.ONE_EVENT)
    shutil.rmtree(copied.root / "mlruns")
    outputs = [verify(copied, study) for study in ("fires", "synthetic")]
    assert [each.exit_code for each in outputs] == [0, 0], [each.output for each in outputs]
    assert [each.output.count("the same answers") for each in outputs] == [2, 1]
    assert not (copied.root / "mlruns").exists()


def test_another_processor_gives_the_same_answers(workspace):
    workspace.run(env="fort_collins", effort="quick", replicates=50, workers=1)
    workspace.butfor("bundle", "--env", "fort_collins")
    old = os.environ | {"OPENBLAS_CORETYPE": "Nehalem"}
    process = workspace.start("butfor", "verify", "fort_collins.zip", "--refit", env=old)
    output = process.communicate()[0]
    assert process.returncode == 0, output


def report_of(estimate, printed):
    return {
        "results.json": b'{"ratio": %r, "year": 1997.0}' % estimate,
        "report.html": f"<p>It is {printed} times as likely.</p>".encode(),
    }


@pytest.mark.parametrize(
    ("given", "found", "agree"),
    [
        ((13.2741, "13.3"), (13.2755, "13.3"), True),
        ((1.37495, "1.37"), (1.37505, "1.38"), True),
        ((0.17499, "17"), (0.17501, "18"), True),
        ((1.3701, "1.38"), (1.3702, "1.37"), False),
        ((1.373, "1.37"), (1.370, "1.37"), False),
        ((1.0009, "1.0"), (1.0008, "1.0"), False),
        ((1.0001, "1.0"), (0.9999, "1.0"), False),
        ((5178108.2, "5,178,108"), (5178160.9, "5,178,161"), True),
    ],
)
def test_the_tolerance_is_what_the_report_prints(given, found, agree):
    assert (not list(mismatches(report_of(*given), report_of(*found)))) == agree


def test_another_matplotlib_is_named_and_its_pictures_are_not_vouched_for(wind, monkeypatch):
    drawing = code.drawing_versions() | {"matplotlib": "9.9"}
    monkeypatch.setattr(verification, "drawing_versions", lambda: drawing)
    draw = tiny_kind.new_figure
    monkeypatch.setattr(tiny_kind, "new_figure", lambda height: draw(height + 0.1))
    done = verify(wind)
    assert done.exit_code == 0, done.output
    assert "other software: matplotlib" in done.output
    assert "cannot vouch for them: figures/band.png." in done.output


@pytest.fixture
def later_release(tmp_path, monkeypatch):
    """With one more comment."""
    package = shutil.copytree(code.PACKAGE, tmp_path / "butfor")
    edit(package / "errors.py", "import errno", "import errno  # of the system")
    monkeypatch.setattr(code, "PACKAGE", package)
    code.source_hash.cache_clear()
    yield
    code.source_hash.cache_clear()


def test_a_later_release_finds_the_same_answers_and_builds_on_nothing(wind, later_release):
    done = verify(wind)
    assert done.exit_code == 0, done.output
    assert "other software: source" in done.output
    assert "cannot vouch" not in done.output
    copy = (wind.root / "data/wind/verified/report/report.html").read_text()
    assert code.source_hash() in copy
    with pytest.raises(ClickException, match="another version of butfor's source"):
        wind.run("round", env="wind")
    wind.run(env="wind")
    assert wind.results("wind")["history"]["variants"] == 2


def test_a_later_release_may_use_other_words(wind):
    edit(wind.root / "data/wind/report/report.html", "The mean is 12.21.", "It averages 12.2.")
    mend_manifests(wind.root, **OTHER)
    done = verify(wind)
    assert done.exit_code == 0, done.output
    assert "cannot vouch for them: report.html." in done.output


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("data/raw/wind.csv", "pine", "grass"),
        ("conf/wind/parameters.yml", "column: wind", "column: humidity"),
        ("data/wind/report/results.json", '"estimate": 12.', '"estimate": 13.'),
        ("data/wind/report/report.html", "Wind", "Real"),
    ],
)
def test_an_edited_file_fails_by_name(wind, name, old, new):
    edit(wind.root / name, old, new)
    result = verify(wind)
    assert result.exit_code == 1
    assert name in result.output


FORGERIES = [
    ("report.html", "is 12.21", "is 12.22"),
    ("report.html", "is 12.21", "is as high as 14.5"),
    ("report.html", ">supported<", ">caution<"),
    ("report.html", "1,500 rows", "1,501 rows"),
    ("results.json", '"estimate": 12.2', '"estimate": 12.3'),
    ("results.json", '"mean": 12.2', '"mean": 12.3'),
    ("results.json", '"verdict": "supported"', '"verdict": "caution"'),
    ("results.json", '"answers": [', '"answers": [], "were": ['),
    ("results.json", '"mean": 12.21', '"mean": 14.5, "mean": 12.21'),
    ("results.json", '"history": {', '"history.runs": 0, "history": {'),
    ("results.json", '"variants": 1', '"variants": 0'),
    ("tables/answers.csv", ",12.2", ",12.3"),
]


@pytest.mark.parametrize("claimed", [{}, OTHER, {"matplotlib": "3.10"}])
def test_no_forgery_passes_behind_mended_hashes_whatever_software_it_claims(wind, claimed):
    for name, old, new in FORGERIES:
        honest = (path := wind.root / "data/wind/report" / name).read_bytes()
        edit(path, old, new)
        mend_manifests(wind.root, **claimed)
        done = verify(wind)
        assert done.exit_code == (3 if claimed is OTHER else 1), (new, done.output)
        assert f"data/wind/report/{name}" in done.output
        assert "the same answers" not in done.output
        assert ("--constraint requirements.txt" in done.output) == (claimed is OTHER)
        path.write_bytes(honest)


@pytest.mark.parametrize("in_its_file", [True, False])
def test_a_faded_band_fails_and_the_copy_has_it(wind, in_its_file):
    folder, faded = wind.root / "data/wind/report", io.BytesIO()
    honest = (figure := folder / "figures/band.png").read_bytes()
    pixels = np.array(Image.open(figure).convert("RGB"))
    pixels[pixels.min(axis=2) > 200] = 255
    Image.fromarray(pixels).save(faded, "png")
    old, new = (base64.b64encode(each).decode() for each in (honest, faded.getvalue()))
    edit(folder / "report.html", old, new)
    if in_its_file:
        figure.write_bytes(faded.getvalue())
    mend_manifests(wind.root)
    done = verify(wind)
    assert done.exit_code == 1
    assert ("band.png is not the picture" if in_its_file else "report.html has") in done.output
    assert (wind.root / "data/wind/verified/report/figures/band.png").read_bytes() == honest


def test_forged_fits_fail_although_the_whole_report_follows_from_them(wind):
    exact = wind.load("mean_exact", "wind")
    exact.assign(mean=20.0).to_parquet(wind.root / "data/wind/average/exact.parquet")
    assert "average/exact.parquet was changed" in verify(wind).output
    mend_manifests(wind.root)
    wind.run("round", env="wind")
    done = verify(wind)
    assert done.exit_code == 1
    assert "estimate 20.0, where butfor finds 12.2" in done.output


def test_a_report_outlives_later_runs_and_verify_counts_them(wind):
    wind.run(env="wind", digits=1)
    wind.run("average", env="wind", power=2)
    done = verify(wind)
    assert done.exit_code == 0, done.output
    assert "does not count 1 later run, 1 of them on its table" in done.output


def test_a_table_swapped_in_the_catalog_is_disclosed_and_does_not_verify(wind):
    generated.fires(seed=1).to_csv(wind.root / "other.csv", index=False)
    entry = {"mean_table": {"type": "pandas.CSVDataset", "filepath": "other.csv"}}
    (wind.root / "conf/base/catalog_own.yml").write_text(yaml.safe_dump(entry))
    with pytest.raises(ClickException, match="`average` were made from another"):
        wind.run("round", env="wind")
    wind.run(env="wind")
    cited = wind.results("wind")["provenance"]
    assert cited["catalog"] == ["mean_table"]
    assert sha256(wind.root / "data/raw/wind.csv") not in cited["inputs"].values()
    page = (wind.root / "data/wind/report/report.html").read_text(encoding="utf-8")
    assert "did not use butfor's own catalog" in page
    result = verify(wind)
    assert result.exit_code == 1
    assert "replaced mean_table" in result.output
