"""A study is a Kedro environment: `conf/<study>/parameters.yml`."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from kedro.utils import find_kedro_project
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from butfor.errors import ButforError
from butfor.workspace.asking import parse_settings
from butfor.workspace.study_run import StudyRun

RESERVED_NAMES = ("raw", "base")
SHIELD = "$\ue000{"  # with a character that Unicode leaves for private use


def workspace_around(start: Path) -> Path | None:
    """Another Kedro project is none."""
    root = find_kedro_project(start.resolve())
    is_ours = root and re.search(
        rb"package_name *= *.butfor\b", Path(root, "pyproject.toml").read_bytes()
    )
    return Path(root) if is_ours else None


def find_workspace(start: Path) -> Path:
    if root := workspace_around(start):
        return root
    raise ButforError(f"{start} is in no butfor workspace. Go to one, or run: butfor new DIR")


def study_file(root: Path, name: str) -> Path:
    """Also refuses any name that could lead outside `conf/` or `data/`."""
    if not re.fullmatch(r"\w[\w-]*", name) or name.lower() in RESERVED_NAMES:
        raise ButforError(
            f"'{name}' cannot name a study. Use letters, digits, - and _, "
            f"and neither {' nor '.join(RESERVED_NAMES)}."
        )
    return root / "conf" / name / "parameters.yml"


def study_text(run: StudyRun, *, is_file: bool) -> str:
    """The study file as it was written, or as it would be for a study that Python gave."""
    if is_file:
        return study_file(run.root, run.name).read_bytes().decode()
    written = run.settings.stored()
    written["study"]["kind"] = run.kind.name
    return yaml.safe_dump(written, sort_keys=False)


def load_study(root: Path, name: str, overrides: Mapping[str, Any]) -> StudyRun:
    path = study_file(root, name)
    where = path.relative_to(root).as_posix()
    if not path.exists():
        known = sorted(found.parent.name for found in root.glob("conf/*/parameters.yml"))
        raise ButforError(f"There is no study file {where}. The studies are: {', '.join(known)}.")
    try:
        # OmegaConf would read `${...}` in a title as a reference.
        file = OmegaConf.load(io.StringIO(path.read_text(encoding="utf-8").replace("${", SHIELD)))
        merged = OmegaConf.merge(file, _replaced(dict(overrides), "${", SHIELD))
        written, given = (
            _replaced(OmegaConf.to_container(e), SHIELD, "${") for e in (file, merged)
        )
        kind, settings = parse_settings(given)
    except (yaml.YAMLError, OmegaConfBaseException, OSError, TypeError, UnicodeError) as error:
        raise ButforError(f"{where} is not a readable YAML mapping.\n{error}") from error
    except ButforError as error:
        raise ButforError(f"In {where}{' or --params' if overrides else ''}:\n{error}") from error
    return StudyRun(root, name, kind, settings, written, overrides)


def _replaced(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {_replaced(k, old, new): _replaced(v, old, new) for k, v in value.items()}
    if isinstance(value, list):
        return [_replaced(each, old, new) for each in value]
    return value.replace(old, new) if isinstance(value, str) else value
