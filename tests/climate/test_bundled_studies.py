from pathlib import Path

import pytest
import yaml

from butfor.climate.worlds import build_worlds
from butfor.errors import ButforError
from butfor.kinds.impacts.scope import check_attributable
from butfor.schema import parse
from butfor.sources.study_files import read_study_table
from butfor.study.events import Study
from butfor.study.observations import observe
from california import california_table

ROOT = Path(__file__).parents[2]


def bundled(name):
    text = (ROOT / "conf" / name / "parameters.yml").read_text(encoding="utf-8")
    return parse(Study, yaml.safe_load(text)["study"])


def run(study, root):
    check_attributable(study)
    seen = observe(read_study_table(study, root), study)
    return seen, build_worlds(seen.cases, seen.columns, study, {})


def changed(worlds, name):
    observed, world = worlds.predictors.loc["observed"], worlds.predictors.loc[name]
    return [column for column in world if not world[column].equals(observed[column])]


def test_alberta():
    seen, worlds = run(bundled("alberta"), ROOT)
    assert (len(seen.cases), seen.cases["event"].sum()) == (23_551, 482)
    assert seen.left_out.to_numpy().tolist() == [
        ["no temperature", 2872, 0],
        ["no month", 122, 3],
        ["no relative_humidity", 6, 0],
    ]
    assert "under investigation" not in set(seen.columns["general_cause"])
    assert len(worlds.scenarios) == 27
    assert worlds.scenarios.loc["preindustrial", "mean_warming"] == pytest.approx(-1.56, abs=0.02)
    assert changed(worlds, "preindustrial") == ["temperature", "vpd"]


def test_california(tmp_path):
    study = bundled("california")
    with pytest.raises(ButforError, match=r"Fire_03_20\.csv.*\n.*zenodo\.7569337"):
        read_study_table(study, tmp_path)

    table = california_table()
    (tmp_path / "data" / "raw").mkdir(parents=True)
    table.to_csv(tmp_path / study.table[0], index=False)
    seen, worlds = run(study, tmp_path)
    usable = table.dropna(subset=["Int_perim_24", "T2"])
    assert seen.cases["event"].tolist() == (usable["Int_perim_24"] >= 10_000).tolist()
    assert seen.cases["cluster"].nunique() == usable["Fire_ID"].nunique()
    assert set(seen.cases["year"]) == set(range(2003, 2021))
    observed = worlds.predictors.loc["observed"]
    assert observed.shape[1] == 11
    assert set(observed["aspect_direction"]) == {"north", "east", "south", "west"}
    assert set(observed["LU_INDEX"].dropna()) == {"forest", "shrub", "savanna and grassland"}
    assert changed(worlds, "ssp585_2090") == study.predictors[:4]
