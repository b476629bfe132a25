"""From format 1, that of butfor 0.1.0.

Each step replaces one whole file, and finds its work by looking, so a kill loses nothing.
Ledger, tables, results and the MLflow store are read as they are.
"""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from butfor.graph.files import sha256, write_whole
from butfor.graph.stores import Parts, Stored
from butfor.kinds import kind_named
from butfor.migrations import old_catalogs, old_manifests
from butfor.migrations.catalog import without_stock_entries
from butfor.migrations.pickles import as_data
from butfor.record.code import source_folders
from butfor.record.manifest import Making, Manifest
from butfor.workspace.templates import template

ORIGINALS = "data/.format-1"
CATALOG = "conf/base/catalog.yml"
KINDS = ("impacts", "forecast", "precursors")  # others keep files of the same names
PICKLES = ("final_models.pkl", "models.pkl")
# 0.1.0 accepted these in every study, whether it used them or not.
IGNORED = ("candidates", "replicates", "retune")


def migrate(root: Path, *, trusted: bool) -> Iterator[str]:
    """A line for each change."""
    manifests, catalogs = old_manifests(root), old_catalogs(root)
    if trusted:
        sys.path[:0] = map(str, source_folders(root))
    for path in sorted(root.glob("conf/*/parameters.yml")) if manifests or catalogs else []:
        yield from _migrate_study(root, path)
    for path in manifests:
        old = json.loads(path.read_bytes())
        for name in [name for name in old["files"] if name in PICKLES]:
            old["files"] |= _convert(root, path.with_name(name), old["files"][name], trusted)
        _replace(root, path, _manifest(root, path, old).model_dump_json(indent=1))
    for path in catalogs:
        own = without_stock_entries(path.read_text(encoding="utf-8"), path.name)
        _replace(root, path, template(CATALOG).decode() + own if path == root / CATALOG else own)
        if own:
            yield f"{path.relative_to(root)}: your own entries are kept."
    if manifests or catalogs:
        yield f"Each file that was changed is kept as it was in {ORIGINALS}."


def _replace(root: Path, path: Path, text: str) -> None:
    original = root / ORIGINALS / path.relative_to(root)
    if not original.exists():
        write_whole(original, path.read_bytes())
    write_whole(path, text.encode()) if text else path.unlink()


def _convert(root: Path, path: Path, digest: str, trusted: bool) -> dict[str, str]:
    """The new file and its hash. Models that 0.1.0 would have refused as edited stay refused."""
    new, shown = path.with_suffix(".zip"), path.relative_to(root)
    if path.exists() and sha256(path) == digest:
        write_whole(new, as_data(path, shown.as_posix(), trusted=trusted))
        _replace(root, path, "")
    return {new.name: sha256(new)} if new.exists() else {}


def _migrate_study(root: Path, path: Path) -> Iterator[str]:
    """Comments and layout stay. A file that was never valid is left for its owner to mend."""
    yaml, text = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 100
    try:
        written = yaml.load(path)
        changes = _mend(written)
    except (YAMLError, AttributeError, KeyError, TypeError):
        return
    if changes:
        yaml.dump(written, text)
        _replace(root, path, text.getvalue())
        yield f"{path.relative_to(root)}: {'; '.join(changes)}."


def _mend(written: Any) -> list[str]:
    """Change a study file's content in place, and say how."""
    study = written["study"]
    if not study.get("worlds"):
        unused = [key for key in IGNORED[0 if "panel" in study else 1 :] if key in written]
        for key in unused:
            del written[key]
        return [f"`{key}` removed, which this study never used" for key in unused]
    if "population_rate" not in (written.get("forecast") or {}):
        return []
    study["population_rate"] = written["forecast"].pop("population_rate")
    written["forecast"].pop("oversampled", None)
    return ["`population_rate` moved under `study`, where the attribution uses it too"]


def _manifest(root: Path, path: Path, old: dict[str, Any]) -> Manifest:
    new = Manifest()
    made_from, settings = old["made_from"], old["settings"]
    paths = settings["study"].get("predictions", {})
    inputs = made_from["inputs"] | {
        paths[n]: h for n, h in made_from.get("predictions", {}).items()
    }
    overrides = old["overrides"]
    if "panel" in settings["study"]:
        settings, overrides = (
            {k: v for k, v in each.items() if k not in IGNORED} for each in (settings, overrides)
        )
    # It listed code among the inputs: a module by its path, or else a function by its import path.
    named = [
        *settings["learners"],
        *(r["function"] for r in settings["study"].get("derived", {}).values()),
    ]
    code = {name: inputs.pop(name) for name in list(inputs) if name.endswith(".py")}
    inputs = {name: digest for name, digest in inputs.items() if name not in named}
    making = Making(
        run=None,
        settings=settings,
        overrides=overrides,
        inputs=inputs,
        code=code,
        software=made_from["versions"],
    )
    follows = {"versions.butfor": made_from["versions"]["butfor"]}
    if path.parent.name == "report":
        follows["results.claims"] = _claims_reported(root, path, made_from)
    for kind in map(kind_named, KINDS):
        for name, store in kind.stores.items():
            if isinstance(store, Stored) and not isinstance(store, Parts):
                theirs = store.files(path.parents[1] / store.path)
                files = {n: h for n, h in old["files"].items() if path.parent / n in theirs}
                if files:
                    new.vouch(name, making, follows, files)
    return new


def _claims_reported(root: Path, report: Path, made_from: dict[str, Any]) -> str | None:
    """The digest of the stored claims, if they are the report's. `attribute` was migrated first."""
    folder = report.parents[1] / "attribute"
    claims = Manifest.read(folder).datasets.get("claims")
    if not claims:
        return None
    original = root / ORIGINALS / folder.relative_to(root) / report.name
    theirs = json.loads(original.read_bytes())["made_from"]
    return claims.digest if all(made_from.get(key) == theirs[key] for key in theirs) else None
