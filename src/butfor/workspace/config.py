"""A study is a Kedro environment: `conf/<study>/parameters.yml`."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader
from kedro.utils import find_kedro_project
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from butfor.errors import ButforError, plain_errors
from butfor.kinds.precursors.settings import HeatwaveSettings
from butfor.schema import parse
from butfor.study.run import RunSettings
from butfor.study.settings import Settings
from butfor.workspace import DEFAULT_STUDY
from butfor.workspace.study_run import StudyRun

RESERVED_NAMES = ("raw", "base")

# Kedro calls a function that OmegaConf has since renamed.
warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")


def find_workspace(start: Path) -> Path:
    if root := find_kedro_project(start.resolve()):
        return Path(root)
    raise ButforError(f"{start} is in no butfor workspace. Go to one, or run: butfor new DIR")


def study_file(root: Path, name: str) -> Path:
    """Also refuses any name that could lead outside `conf/` or `data/`."""
    if not re.fullmatch(r"\w[\w-]*", name) or name.lower() in RESERVED_NAMES:
        raise ButforError(
            f"'{name}' cannot name a study. Use letters, digits, - and _, "
            f"and neither {' nor '.join(RESERVED_NAMES)}."
        )
    return root / "conf" / name / "parameters.yml"


def settings_model(written: Any) -> type[RunSettings]:
    study = written.get("study") if isinstance(written, dict) else None
    return HeatwaveSettings if isinstance(study, dict) and "panel" in study else Settings


def load_study(root: Path, name: str, overrides: Mapping[str, Any]) -> StudyRun:
    path = study_file(root, name)
    where = path.relative_to(root).as_posix()
    if not path.exists():
        known = sorted(found.parent.name for found in root.glob("conf/*/parameters.yml"))
        raise ButforError(f"There is no study file {where}. The studies are: {', '.join(known)}.")
    try:
        # Left unresolved, so that `${...}` in a title stays text.
        written = OmegaConf.to_container(OmegaConf.merge(OmegaConf.load(path), overrides))
        settings = parse(settings_model(written), written)
    except (YAMLError, OmegaConfBaseException, OSError, TypeError, UnicodeError) as error:
        raise ButforError(f"{where} is not a readable YAML mapping.\n{error}") from error
    except ButforError as error:
        raise ButforError(f"In {where}{' or --params' if overrides else ''}:\n{error}") from error
    return StudyRun(root, name, settings, overrides)


class StudyConfigLoader(OmegaConfigLoader):
    """Validates the study, and lets the catalog see it: as `${globals:folder}` and `${study:}`."""

    def __init__(
        self, conf_source: str, env: str | None = None, runtime_params: dict[str, Any] | None = None
    ) -> None:
        root = Path(conf_source).resolve().parent
        with plain_errors():
            self.run = load_study(root, env or DEFAULT_STUDY, runtime_params or {})
        super().__init__(conf_source, self.run.name, runtime_params, base_env="base")
        self["globals"] = {"folder": self.run.folder.as_posix()}
        self["parameters"] = {"settings": self.run.settings}

    def __getitem__(self, key: str) -> dict[str, Any]:
        # Resolvers are global, and one process may open several studies.
        OmegaConf.register_resolver("study", lambda: self.run, replace=True)
        return super().__getitem__(key)
