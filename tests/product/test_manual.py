"""The manual's Python runs as it is printed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.product

PAGE = Path(__file__).parents[2] / "docs/how-to/python.md"


def test_the_examples_of_working_in_python_run(tmp_path):
    subprocess.run([Path(sys.executable).with_name("butfor"), "new", tmp_path], check=True)
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    command = [sys.executable, "-c", "\n".join(blocks)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1].startswith("The forecast is ")
    assert (tmp_path / "report/report.html").exists()
