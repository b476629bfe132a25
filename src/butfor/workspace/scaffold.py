"""A new workspace: the example studies, and what Kedro needs to run them."""

import re
from pathlib import Path

from butfor.errors import ButforError
from butfor.kinds import DEFAULT, kind_named
from butfor.tables.reading import ReadOptions
from butfor.workspace.config import RESERVED_NAMES, study_file
from butfor.workspace.templates import TEMPLATES, template

PROJECT = """\
# Makes this folder a Kedro project whose pipelines are those of the installed butfor.
[tool.kedro]
package_name = "butfor"
project_name = "butfor"
kedro_init_version = "1.7.0"
source_dir = "."
"""


def new_workspace(
    root: Path, table: Path | None = None, options: ReadOptions | None = None, kind: str = DEFAULT
) -> str | None:
    """Add whatever `root` lacks, and change nothing that it has. Returns a drafted study's name."""
    wanted = {root / name: template(name) for name in TEMPLATES}
    wanted[root / "pyproject.toml"] = PROJECT.encode()
    _refuse_other_project(root)
    name = None
    if table:
        name, copy = _study_name(root, table), root / "data" / "raw" / table.name
        if not (drafter := kind_named(kind).draft):
            raise ButforError(f"The kind `{kind}` has no draft. Start from an example in conf/.")
        draft = drafter(table, copy.relative_to(root).as_posix(), options or ReadOptions())
        if copy.exists() and copy.read_bytes() != table.read_bytes():
            raise ButforError(f"{copy} exists and differs from {table}. Rename one of them.")
        wanted |= {copy: table.read_bytes(), study_file(root, name): draft.encode()}
    for path, content in wanted.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return name


def _refuse_other_project(root: Path) -> None:
    project = root / "pyproject.toml"
    if root.is_file():
        raise ButforError(f"{root} is a file, not a folder.")
    if project.exists() and b'package_name = "butfor"' not in project.read_bytes():
        raise ButforError(f"{project} belongs to another project. Choose another folder.")


def _study_name(root: Path, table: Path) -> str:
    """The file's name, made safe, and numbered if a study has it already."""
    stem = re.sub(r"[^a-z0-9]+", "_", table.name.split(".")[0].lower()).strip("_") or "study"
    taken = {*RESERVED_NAMES, *(Path(name).parent.name for name in TEMPLATES)}
    taken |= {path.name.lower() for path in root.glob("conf/*")}
    names = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)
