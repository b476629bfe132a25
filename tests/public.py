"""Public data that the repository does not hold. Tests that need it are skipped without it."""

import os
from pathlib import Path

import pytest


def public_file(name):
    folder = os.environ.get("BUTFOR_PUBLIC_DATA")
    if not folder:
        pytest.skip(f"BUTFOR_PUBLIC_DATA names no folder with {name}")
    return Path(folder, name)
