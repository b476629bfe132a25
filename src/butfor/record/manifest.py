"""Each stage's `manifest.json`: what its files were made from, and their hashes."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from butfor.errors import ButforError
from butfor.workspace.files import sha256, write_whole
from butfor.workspace.study_run import DEPENDS_ON, StudyRun, differences

FORMAT = 1


@dataclass(frozen=True)
class Manifest:
    made_from: dict[str, Any]
    settings: dict[str, Any]
    overrides: dict[str, Any]
    """Those settings that came from `--params`, not from the study file."""
    files: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT


def read_manifest(folder: Path) -> Manifest | None:
    """None where there is none, or none that can be read: the stage must then run again."""
    try:
        return Manifest(**json.loads((folder / "manifest.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def record(run: StudyRun, files: list[Path]) -> None:
    """Vouch for files just saved. Those made from other inputs drop out of the manifest."""
    stage = stage_of(run, files[0])
    folder, made_from = run.folder / stage, run.made_from(stage)
    earlier = read_manifest(folder)
    kept = earlier.files if earlier and earlier.made_from == made_from else {}
    hashes = kept | {path.relative_to(folder).as_posix(): sha256(path) for path in files}
    present = {name: digest for name, digest in hashes.items() if (folder / name).exists()}
    manifest = Manifest(made_from, run.stored_settings, dict(run.overrides), present)
    write_whole(folder / "manifest.json", json.dumps(asdict(manifest), indent=1).encode())


def require_current(run: StudyRun, files: Iterable[Path]) -> None:
    """Stop unless all these files are as their stages would make them now."""
    problems = {stage_of(run, path): problem for path in files if (problem := _problem(run, path))}
    if problems:
        stages = [stage for stage in DEPENDS_ON if stage in problems]
        needed = [
            stage for stage in DEPENDS_ON if stage in problems or _must_precede(run, stage, stages)
        ]
        raise ButforError(
            f"The results of `{stages[0]}` {problems[stages[0]]}.\nRun: {run.command(needed)}"
        )


def stage_of(run: StudyRun, path: Path) -> str:
    return path.relative_to(run.folder).parts[0]


def _must_precede(run: StudyRun, stage: str, later: list[str]) -> bool:
    """Whether one of the three stages that all others build on is out of date as well."""
    order = list(DEPENDS_ON)
    if stage not in order[:3] or order.index(stage) > order.index(later[-1]):
        return False
    manifest = read_manifest(run.folder / stage)
    return manifest is None or manifest.made_from != run.made_from(stage)


def _problem(run: StudyRun, path: Path) -> str | None:
    stage = stage_of(run, path)
    manifest = read_manifest(run.folder / stage)
    if manifest is None or not path.exists():
        return "are missing"
    if changed := differences(manifest.made_from, run.made_from(stage)):
        causes = [_describe(key, *values) for key, values in changed.items()]
        return f"were made from {'; '.join(causes[:3])}"
    if manifest.files.get(path.relative_to(run.folder / stage).as_posix()) != sha256(path):
        return f"are unfinished or were edited ({path.relative_to(run.root).as_posix()})"
    return None


def _describe(key: str, before: Any, now: Any) -> str:
    if key.startswith("inputs."):
        return f"another {key.removeprefix('inputs.')}"
    if key.startswith("predictions."):
        return f"other predictions under {key}"
    if key in ("study", "settings"):
        return "another version of the study file"
    return f"{key}={before}, not {now}"
