"""The code behind a result: butfor's own, and the user's. None of it is run to find it."""

import ast
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import distribution, version
from pathlib import Path

import butfor
from butfor.errors import ButforError
from butfor.graph.files import sha256
from butfor.report.provenance import hash_of, versions

PACKAGE = Path(butfor.__file__).parent


@cache
def source_hash() -> str:
    """The same in a checkout and in a wheel, which also holds a workspace's templates."""
    names = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("[!.]*.*")}
    kept = [n for n in sorted(names) if "__pycache__" not in n and not n.startswith("templates/")]
    return hash_of({name: sha256(names[name]) for name in kept})


def software() -> dict[str, str]:
    """All that can change a number."""
    return versions() | {"source": source_hash()}


@cache
def drawing_versions() -> dict[str, str]:
    """These change only pictures, so they make no result stale."""
    return {name: version(name) for name in ("matplotlib", "pillow")}


def source_folders(root: Path) -> list[Path]:
    """Where Kedro finds the user's modules: in a workspace, or in a checkout."""
    return [root, root / "src"]


def code_files(import_paths: Iterable[str], root: Path) -> dict[str, Path]:
    """The named modules, with all that they import from the workspace, by their paths in it.

    One that is installed elsewhere goes by its import path.
    """
    folders, found = [str(folder) for folder in source_folders(root)], []
    files: dict[str, Path] = {}
    for name in import_paths:
        found += (local := list(_modules(name, folders)))
        if not local and (installed := list(_modules(name, None))):
            files[name] = installed[-1][1]
    for module, path in found:  # grows as it goes
        if (written := path.relative_to(root).as_posix()) not in files:
            files[written] = path
            imported = (name for name in _imports(module, path) if name.split(".")[0] != "butfor")
            found += [each for name in imported for each in _modules(name, folders)]
    return files


def code_hashes(import_paths: Iterable[str], root: Path) -> dict[str, str]:
    return {written: sha256(path) for written, path in code_files(import_paths, root).items()}


def _modules(name: str, folders: list[str] | None) -> Iterator[tuple[str, Path]]:
    """Each package and module along a dotted name."""
    parts = name.replace(":", ".").split(".")
    for depth, part in enumerate(parts, start=1):
        PathFinder.invalidate_caches()
        if not (spec := PathFinder.find_spec(part, folders)):
            return
        if spec.origin:
            yield ".".join(parts[:depth]), Path(spec.origin)
        folders = list(spec.submodule_search_locations or [])


def _imports(module: str, path: Path) -> Iterator[str]:
    try:
        statements = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):
        return  # compiled, or broken, which importing it will report
    package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            base = package[: len(package) + 1 - statement.level] if statement.level else []
            for alias in statement.names:
                yield ".".join(filter(None, [*base, statement.module, alias.name]))


def commits(root: Path) -> dict[str, str]:
    """A commit says where to look. Only the hashes say that nothing was edited since."""
    origin = json.loads(distribution("butfor").read_text("direct_url.json") or "{}")
    ours = origin.get("vcs_info", {}).get("commit_id") or _head(PACKAGE.parents[1])
    found = {"butfor": ours, "workspace": _head(root)}
    return {name: commit for name, commit in found.items() if commit}


def _head(folder: Path) -> str:
    if not (folder / ".git").exists() or not shutil.which("git"):
        return ""
    command = ["git", "-C", str(folder), "rev-parse", "--verify", "--quiet", "HEAD"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def allow_code(import_paths: list[str], root: Path, *, trusted: bool) -> None:
    """Refuse to go on where a study names code, unless that is trusted. Then it can be imported."""
    if import_paths and not trusted:
        files = ", ".join(code_files(import_paths, root) or import_paths)
        raise ButforError(
            f"This study runs code of its own: {files}.\n"
            "Read that code. If you trust it, add --trust-code."
        )
    if trusted:
        sys.path[:0] = map(str, source_folders(root))
