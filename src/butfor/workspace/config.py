"""A study is a Kedro environment: `conf/<study>/parameters.yml`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from kedro.utils import find_kedro_project
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from butfor.errors import ButforError
from butfor.workspace.asking import parse_settings
from butfor.workspace.study_run import StudyRun

RESERVED_NAMES = ("raw", "base")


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


def load_study(root: Path, name: str, overrides: Mapping[str, Any]) -> StudyRun:
    path = study_file(root, name)
    where = path.relative_to(root).as_posix()
    if not path.exists():
        known = sorted(found.parent.name for found in root.glob("conf/*/parameters.yml"))
        raise ButforError(f"There is no study file {where}. The studies are: {', '.join(known)}.")
    try:
        # Left unresolved, so that `${...}` in a title stays text.
        file = OmegaConf.load(path)
        merged = OmegaConf.merge(file, overrides)
        written, given = map(OmegaConf.to_container, (file, merged))
        kind, settings = parse_settings(given)
    except (YAMLError, OmegaConfBaseException, OSError, TypeError, UnicodeError) as error:
        raise ButforError(f"{where} is not a readable YAML mapping.\n{error}") from error
    except ButforError as error:
        raise ButforError(f"In {where}{' or --params' if overrides else ''}:\n{error}") from error
    return StudyRun(root, name, kind, settings, cast(dict[str, Any], written), overrides)
