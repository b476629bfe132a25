"""butfor 0.1.0, run from this repository's history."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from workspaces import Workspace

RELEASE = "f63ebcf"


class Released:
    def __init__(self, folder):
        archive = subprocess.run(
            ["git", "archive", RELEASE],
            cwd=Path(__file__).parents[1],
            capture_output=True,
            check=False,
        )
        if archive.returncode:
            pytest.skip(f"this copy has no history back to commit {RELEASE}")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        (about := folder / "src/butfor-0.1.0.dist-info").mkdir()
        (about / "METADATA").write_text("Metadata-Version: 2.1\nName: butfor\nVersion: 0.1.0\n")
        self._environment = os.environ | {"PYTHONPATH": str(folder / "src")}

    def run(self, root, *command):
        process = Workspace(root).start(*command, env=self._environment, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output
