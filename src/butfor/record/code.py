"""The code behind a result: butfor's own, and the user's. None of it is run to find it."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

import butfor
from butfor.graph.files import sha256
from butfor.report.provenance import hash_of

PACKAGE = Path(butfor.__file__).parent


@cache
def source_hash() -> str:
    """The same in a checkout and in a wheel, which also holds a workspace's templates."""
    names = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("[!.]*.*")}
    kept = [n for n in sorted(names) if "__pycache__" not in n and not n.startswith("templates/")]
    return hash_of({name: sha256(names[name]) for name in kept})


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
