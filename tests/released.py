"""An earlier butfor, run from this repository's history."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

COMMITS = {"0.1.0": "f63ebcf", "0.2.0": "3bce080"}
COMMANDS = """
import json, pathlib, sys
from click.testing import CliRunner
from butfor.commands import main

printed = []
for program, *words in map(str.split, sys.argv[1:]):
    if program == "kedro":
        from kedro.framework.cli.project import project_group
        from kedro.framework.startup import bootstrap_project
        bootstrap_project(pathlib.Path.cwd())
    group = project_group if program == "kedro" else main
    done = CliRunner().invoke(group, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    printed.append(done.stdout)
print(json.dumps(printed))
"""


class Released:
    def __init__(self, version, folder):
        archive = subprocess.run(
            ["git", "archive", COMMITS[version]],
            cwd=Path(__file__).parents[1],
            capture_output=True,
            check=False,
        )
        if archive.returncode:
            pytest.skip(f"this copy has no history back to commit {COMMITS[version]}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        (about := folder / f"src/butfor-{version}.dist-info").mkdir()
        (about / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: butfor\nVersion: {version}\n"
        )
        self._environment = os.environ | {"PYTHONPATH": str(folder / "src")}

    def run(self, root, *commands):
        """What each prints. They share one process, since starting one takes seconds."""
        script = [sys.executable, "-c", COMMANDS, *commands]
        done = subprocess.run(script, cwd=root, env=self._environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout.splitlines()[-1])
