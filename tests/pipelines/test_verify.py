"""Honest results verify, and forged ones do not."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from click import ClickException
from PIL import Image, ImageDraw

import generated
import panels
from butfor.graph.files import sha256
from butfor.graph.steps import FIT
from butfor.graph.stores import Parts, Table, Tables
from butfor.kinds import kind_named
from butfor.record import code
from forging import edit, mend_manifests


def verify(workspace, *options, study="fires"):
    return workspace.butfor("verify", "--env", study, *options)


def test_honest_results_verify_without_mlflow(copied):
    shutil.rmtree(copied.root / "mlruns")
    result = verify(copied, "--refit")
    assert result.exit_code == 0, result.output
    assert not (copied.root / "mlruns").exists()


def test_results_made_with_params_verify(copied):
    copied.run("simulate", "report", replicates=1)
    result = verify(copied)
    assert result.exit_code == 0, result.output
    assert "Only --refit can show" in result.output


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("data/raw/fires.csv", "pine", "grass"),
        ("conf/fires/parameters.yml", "warming: 3", "warming: 4"),
        ("data/fires/report/results.json", '"estimate": 1.', '"estimate": 2.'),
        ("data/fires/report/report.html", "Generated", "Real"),
    ],
)
def test_an_edited_file_fails_by_name(copied, name, old, new):
    edit(copied.root / name, old, new)
    result = verify(copied)
    assert result.exit_code == 1
    assert name in result.output


def test_edited_predictions_fail_even_behind_a_forged_hash(copied):
    path = copied.root / "data/fires/train/predictions.parquet"
    predictions = pd.read_parquet(path)
    predictions.assign(past=predictions["past"] * 0.9).to_parquet(path)
    assert "train/predictions.parquet was changed" in verify(copied).output
    mend_manifests(copied.root)
    result = verify(copied)
    assert result.exit_code == 1
    assert "data/fires/attribute has headline." in result.output


def test_a_report_whose_models_were_since_replaced_fails(copied):
    copied.run("train", seed=1)
    assert "was not made from the `training` that data/fires/train holds" in verify(copied).output


def test_every_kind_verifies(workspace):
    workspace.add_fires(forecast={"cutoff": 2017}).run("forecast")
    workspace.run(env="synthetic", **panels.SMALL | panels.ONE_EVENT)
    for study, folder in [("fires", "forecast"), ("synthetic", "heatwave")]:
        result = verify(workspace, "--refit", study=study)
        assert result.exit_code == 0, result.output
        edit(workspace.root / "data" / study / folder / "report.html", "</h1>", "!</h1>")
        assert f"{folder}/report.html was changed" in verify(workspace, study=study).output


def test_a_table_swapped_in_the_catalog_is_disclosed_and_does_not_verify(copied):
    generated.fires(seed=1).to_csv(copied.root / "other.csv", index=False)
    entry = {"study_table": {"type": "pandas.CSVDataset", "filepath": "other.csv"}}
    (copied.root / "conf/base/catalog_own.yml").write_text(yaml.safe_dump(entry))
    with pytest.raises(ClickException, match="`ingest` were made from another"):
        copied.run("report")
    copied.run(candidates=1, replicates=1, learners="logistic")
    cited = copied.results()["provenance"]
    assert cited["catalog"] == ["study_table"]
    assert sha256(copied.root / "data/raw/fires.csv") not in cited["inputs"].values()
    page = (copied.root / "data/fires/report/report.html").read_text(encoding="utf-8")
    assert "did not use butfor's own catalog" in page
    result = verify(copied, "--refit")
    assert result.exit_code == 1
    assert "replaced study_table" in result.output


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("report.html", "RATIO", "1.93"),
        ("results.json", '"command": "kedro run', '"command": "other run'),
        ("results.json", '"variants": 1', '"variants": 0'),
        ("tables/headline.csv", ",1.", ",2."),
    ],
)
def test_an_edited_report_fails_behind_a_mended_manifest(copied, name, old, new):
    ratio = copied.results()["worlds"]["past"]["risk_ratio"]["estimate"]
    edit(copied.root / "data/fires/report" / name, old.replace("RATIO", f"{ratio:.2f} t"), new)
    mend_manifests(copied.root)
    result = verify(copied)
    assert result.exit_code == 1
    assert f"data/fires/report/{name.partition('/')[0]} has" in result.output


def test_a_retouched_figure_fails_behind_a_mended_manifest(copied):
    path = copied.root / "data/fires/report/figures/headline.png"
    image = Image.open(path).convert("RGB")
    ImageDraw.Draw(image).text((5, 5), "2", fill="black")
    image.save(path)
    mend_manifests(copied.root)
    assert "figures/headline.png has" in verify(copied).output


def test_edited_replicates_are_run_again_and_forged_ones_are_caught(copied):
    def zero_the_errors():
        for path in copied.root.glob("data/fires/simulate/replicates/*/*.parquet"):
            pd.read_parquet(path).assign(log_error=0.0).to_parquet(path)

    honest = copied.load("simulation").records
    zero_the_errors()
    copied.run("simulate")
    pd.testing.assert_frame_equal(copied.load("simulation").records, honest)

    zero_the_errors()
    mend_manifests(copied.root)
    copied.run("simulate")
    assert not copied.load("simulation").records["log_error"].any()
    mend_manifests(copied.root)
    result = verify(copied)
    assert result.exit_code == 1
    assert "simulate/replicates" in result.output
    assert "log_error" in result.output


def test_an_edit_to_butfor_is_a_new_variant_that_cannot_reuse_or_verify(
    copied, tmp_path, monkeypatch
):
    before = copied.results()["provenance"]["code"]["butfor"]
    package = shutil.copytree(code.PACKAGE, tmp_path / "butfor")
    edit(package / "kinds/impacts/checks.py", "caution=", "caution=2 * ")
    monkeypatch.setattr(code, "PACKAGE", package)
    code.source_hash.cache_clear()
    try:
        assert code.source_hash() != before
        assert "other source than this butfor" in verify(copied).output
        with pytest.raises(ClickException, match="another version of butfor's source"):
            copied.run("report")
        copied.run("ingest", "features", "train")
        assert "2 variants" in copied.butfor("audit", "--env", "fires").output
    finally:
        code.source_hash.cache_clear()


def change_one_value(path, rng):
    table = pd.read_parquet(path)
    rows, columns = np.nonzero(np.isfinite(table.select_dtypes("number").to_numpy(float)))
    if not len(rows):
        return False
    cell = rng.integers(len(rows))
    column = table.columns.get_loc(table.select_dtypes("number").columns[columns[cell]])
    table.iloc[rows[cell], column] += 1
    table.to_parquet(path)
    return True


def stored_tables(root, *, fitted):
    kind = kind_named("impacts")
    return [
        path
        for name, node in kind.producers.items()
        if isinstance(store := kind.stores[name], Table | Tables) and not isinstance(store, Parts)
        if (FIT in node.tags) == fitted
        for path in store.files(root / "data/fires" / store.path)
    ]


def test_any_one_stored_value_that_is_changed_fails(copied):
    rng, changed = np.random.default_rng(0), 0
    for path in sorted((copied.root / "data/fires").rglob("*.parquet"))[::2]:
        honest = path.read_bytes()
        if change_one_value(path, rng):
            assert f"{path.name} was changed" in verify(copied).output
            changed += 1
        path.write_bytes(honest)
    assert changed >= 15


@pytest.mark.parametrize(
    ("seed", "fitted"), [(0, False), (1, False), (2, False), (3, True), (4, True)]
)
def test_it_still_fails_behind_mended_manifests(copied, seed, fitted):
    rng = np.random.default_rng(seed)
    paths = rng.permutation(stored_tables(copied.root, fitted=fitted))
    assert any(change_one_value(path, rng) for path in paths)
    mend_manifests(copied.root)
    result = verify(copied, *["--refit"] * fitted)
    assert result.exit_code == 1
    assert "where butfor finds" in result.output
