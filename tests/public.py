"""Public data that the repository does not hold. Tests that need it are skipped without it."""

import os
from pathlib import Path

import pytest

PUBLIC = Path(os.environ.get("BUTFOR_PUBLIC_DATA") or Path(__file__).parents[2] / "shared/data")


def public_file(name):
    if not (PUBLIC / name).exists():
        pytest.skip(f"there is no {name} in BUTFOR_PUBLIC_DATA or ../shared/data")
    return PUBLIC / name
