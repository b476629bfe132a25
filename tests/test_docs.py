"""The manual against the code. `make docs` checks its links."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import reference
import study_keys
from butfor.errors import ButforError
from butfor.kinds import kind_named
from butfor.schema import Schema
from butfor.workspace.asking import check_answerable, parse_settings
from site_files import OUTSIDE_DOCS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
STUDIES = sorted(ROOT.glob("conf/*/parameters.yml"))


def name_of(path):
    return path.relative_to(ROOT).as_posix()


def validate(written):
    kind, settings = parse_settings(written)
    if kind.name == "impacts" and "forecast" in written and not settings.study.worlds:
        kind = kind_named("forecast")
    check_answerable([kind], settings, written=written)


def studies_in(page):
    """Each YAML example, joined to the study that its first line says it changes."""
    above = None
    for example in re.findall(r"```ya?ml\n(.*?)```", page, re.S):
        written = yaml.safe_load(example)
        if named := re.match(r"# Changes to (.*)", example):
            is_above = named[1] == "the study above"
            base = above if is_above else yaml.safe_load((ROOT / named[1]).read_text("utf-8"))
            written = base | written | {"study": base["study"] | written.get("study", {})}
        yield (above := written)


def missing_pages(text):
    return [path for path in re.findall(r"\bdocs/[\w/-]+\.md", text) if not (ROOT / path).exists()]


@pytest.mark.parametrize("path", STUDIES, ids=name_of)
def test_an_example_study_validates(path):
    validate(yaml.safe_load(path.read_text("utf-8")))


@pytest.mark.parametrize("path", [p for p in PAGES if b"```y" in p.read_bytes()], ids=name_of)
def test_the_studies_on_a_page_validate(path):
    studies = list(studies_in(path.read_text("utf-8")))
    assert studies
    for written in studies:
        validate(written)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("study: {focuss: 1}", "unknown key 'focuss'"),
        ("study: {region: null}", "give the study a `region`"),
        ("study: {hazard: rockfall}", "temperature_drives"),
    ],
)
def test_a_wrong_example_fails(change, message):
    [written] = studies_in(f"```yaml\n# Changes to conf/alberta/parameters.yml\n{change}\n```")
    with pytest.raises(ButforError, match=message):
        validate(written)


def test_the_generated_reference_is_current():
    stale = [
        name
        for name, text in reference.pages().items()
        if (reference.FOLDER / name).read_text("utf-8") != text
    ]
    assert not stale, "Run: make reference"


@pytest.mark.parametrize("kind", ["impacts", "extremes", "precursors"])
def test_the_reference_has_every_key(kind):
    schema = kind_named(kind).settings.model_json_schema()
    keys = {key for model in [schema, *schema["$defs"].values()] for key in model["properties"]}
    pages = "".join(
        (reference.FOLDER / f"study-{name}.md").read_text("utf-8") for name in (kind, "impacts")
    )
    assert keys <= set(re.findall(r"^\| `(\w+)` \|", pages, re.M))


def test_a_key_without_a_description_fails():
    class Settings(Schema):
        told: int
        """It has
        one."""
        untold: int

    assert study_keys.description(Settings, "told") == "It has one."
    with pytest.raises(LookupError, match=r"Settings\.untold"):
        study_keys.description(Settings, "untold")


def test_the_glossary_defines_each_term_once():
    assert not set(reference.MANUAL_TERMS) & set(reference.TERMS)


def test_every_page_that_the_product_names_exists():
    patterns = ("src/**/*.py", "src/**/*.html", "conf/**/*.yml", "notebooks/*", "benchmarks/*.py")
    files = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]
    missing = {name_of(path): missing_pages(path.read_text("utf-8")) for path in files}
    assert {name: pages for name, pages in missing.items() if pages} == {}
    assert missing_pages("See docs/how-to/run.md, or docs/running.md.") == ["docs/running.md"]


def test_the_site_fails_on_a_broken_link_or_anchor(tmp_path):
    faults = {
        "README.md": "docs/nowhere.md",
        "CHANGELOG.md": "docs/how-to/run.md#nowhere",
        "data/raw/README.md": "../../README.md#nowhere",
        "docs/how-to/run.md": "#nowhere",
    }
    for folder in ("docs", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "data/raw").mkdir(parents=True)
    for name in ("mkdocs.yml", *OUTSIDE_DOCS):
        shutil.copy(ROOT / name, tmp_path / name)
    for name, target in faults.items():
        with (tmp_path / name).open("a") as page:
            page.write(f"\n[A link]({target})\n")
    command = [sys.executable, "-m", "mkdocs", "build"]
    built = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert built.returncode != 0
    warned = re.findall(r"WARNING.*Doc file '(.*?)' contains a link '(.*?)'", built.stderr)
    assert dict(warned) == faults
