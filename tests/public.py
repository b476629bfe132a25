"""Public data that the repository does not hold. Tests that need it are skipped without it."""

import os
from pathlib import Path

import pytest


def public_file(name):
    folder = os.environ.get("BUTFOR_PUBLIC_DATA") or Path(__file__).parents[2] / "shared/data"
    if not Path(folder, name).exists():
        pytest.skip(f"there is no {name} in BUTFOR_PUBLIC_DATA or ../shared/data")
    return Path(folder, name)
