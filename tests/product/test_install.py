"""From a wheel or a git URL to a verified report, with no checkout in reach."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from butfor.workspace.templates import TEMPLATES

pytestmark = pytest.mark.product
ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def programs(wheel):
    """The programs of a clean environment that has the wheel and nothing for development."""
    run(sys.executable, "-m", "venv", "clean", cwd=wheel.parent)
    folder = wheel.parent / "clean/bin"
    run(folder / "pip", "install", "-c", ROOT / "constraints.txt", wheel, cwd=wheel.parent)
    return folder


def test_the_wheel_holds_the_listed_templates_and_no_others(wheel):
    names, prefix = zipfile.ZipFile(wheel).namelist(), "butfor/templates/"
    assert {name.removeprefix(prefix) for name in names if name.startswith(prefix)} == set(
        TEMPLATES
    )


def test_everything_works_in_a_workspace_from_the_wheel(programs, tmp_path):
    run(programs / "butfor", "new", "work", cwd=tmp_path)
    work = tmp_path / "work"
    small = "effort=quick,learners=lightgbm+logistic"
    assert "report.html" in run(programs / "kedro", "run", "--params", small, cwd=work)
    run(programs / "butfor", "bundle", tmp_path / "sent.zip", cwd=work)
    checkout = Path(sys.executable).with_name("butfor")  # another installation of the same source
    assert "the same answers" in run(checkout, "verify", "sent.zip", cwd=tmp_path)
    assert "risk ratio: 1." in run(programs / "butfor", "audit", cwd=work)
    assert " to " in run(programs / "butfor", "event", "2016-MWF009", cwd=work)
    run(programs / "kedro", "viz", "build", cwd=work)
    assert "estimate_ratios" in (work / "build/api/main").read_text()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_a_git_url_installs_too(programs, tmp_path):
    url = f"git+{ROOT.as_uri()}"
    run(programs / "pip", "install", "--no-deps", "--force-reinstall", url, cwd=tmp_path)
    run(programs / "butfor", "new", ".", cwd=tmp_path)
    run(programs / "kedro", "run", "--pipeline", "ingest", cwd=tmp_path)
    assert (tmp_path / "data/alberta/ingest/cases.parquet").exists()
