"""The files of a new workspace. A wheel carries them, and in a checkout they are its own."""

import tomllib
from pathlib import Path

_PACKED = Path(__file__).parents[1] / "templates"

if _PACKED.is_dir():
    _FOLDER = _PACKED
    TEMPLATES = [p.relative_to(_PACKED).as_posix() for p in _PACKED.rglob("*") if p.is_file()]
else:  # only those that the wheel would pack, so that nothing private reaches a workspace
    _FOLDER = Path(__file__).parents[3]
    _tools = tomllib.loads((_FOLDER / "pyproject.toml").read_text(encoding="utf-8"))["tool"]
    TEMPLATES = list(_tools["hatch"]["build"]["targets"]["wheel"]["force-include"])


def template(name: str) -> bytes:
    return (_FOLDER / name).read_bytes()
