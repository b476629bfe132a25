"""Bringing a workspace that an earlier release made to the current formats."""

import re
from pathlib import Path

from butfor.errors import ButforError

FORMAT_1_TYPE = re.compile(rb"^[^#\n]*type: *[\"']?butfor\.(workspace|tracking)\.", re.MULTILINE)


def old_catalogs(root: Path) -> list[Path]:
    paths = sorted({*root.glob("conf/**/catalog*.y*ml"), *root.glob("conf/**/catalog*/**/*.y*ml")})
    return [path for path in paths if FORMAT_1_TYPE.search(path.read_bytes())]


def old_manifests(root: Path) -> list[Path]:
    paths = sorted(root.glob("data/[!.]*/*/manifest.json"))
    return [path for path in paths if re.search(rb'"format": 1\s*}\s*$', path.read_bytes())]


def refuse_outdated(root: Path) -> None:
    if old_catalogs(root) or old_manifests(root):
        raise ButforError("This workspace was made by butfor 0.1.0. Run: butfor upgrade")
