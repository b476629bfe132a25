"""Kedro's project settings. A study is an environment: `conf/<study>/parameters.yml`."""

# ruff: noqa: E402

import atexit
import gc
import warnings
from pathlib import Path
from typing import Any

from butfor.tracking import clerk

clerk.start()  # first, so that MLflow loads on another core while the rest does on this one
gc.disable()  # as in `memory.uncollected`

from kedro import KedroDeprecationWarning
from kedro.config import OmegaConfigLoader
from kedro.framework.context import KedroContext
from omegaconf import OmegaConf

from butfor import pipeline_registry
from butfor.errors import plain_errors
from butfor.migrations import refuse_outdated
from butfor.record.hook import RunHook
from butfor.record.lineage import Lineages
from butfor.workspace import DEFAULT_STUDY
from butfor.workspace.config import load_study
from butfor.workspace.viz import point_viz_at

gc.freeze()
gc.enable()
atexit.register(gc.freeze)  # or Python would spend a second on garbage as it leaves

# Kedro deprecates `--pipeline` for `--pipelines`. We keep both, and cap Kedro's version.
warnings.filterwarnings("ignore", "Option '--pipeline'", KedroDeprecationWarning)
# It also calls a function that OmegaConf has since renamed.
warnings.filterwarnings("ignore", r"register_new_resolver\(\) is deprecated")
# And kedro-viz uses a class that FastAPI has deprecated.
warnings.filterwarnings("ignore", "ORJSONResponse is deprecated")


class StudyConfigLoader(OmegaConfigLoader):
    """Validates the study, and lets the catalog see it: as `${globals:folder}` and `${study:}`."""

    def __init__(
        self, conf_source: str, env: str | None = None, runtime_params: dict[str, Any] | None = None
    ) -> None:
        root = Path(conf_source).resolve().parent
        with plain_errors():
            refuse_outdated(root)
            run = load_study(root, env or DEFAULT_STUDY, runtime_params or {})
        super().__init__(conf_source, run.name, runtime_params, base_env="base")
        self.lineages = Lineages(run)
        self["globals"] = {"folder": run.folder.as_posix()}
        self["parameters"] = run.settings.parameters()
        point_viz_at(run)
        pipeline_registry.PIPELINES.own = run.kind

    def __getitem__(self, key: str) -> dict[str, Any]:
        # Resolvers are global, and one process may open several studies.
        OmegaConf.register_resolver("study", lambda: self.lineages, replace=True)
        return super().__getitem__(key)


class StudyContext(KedroContext):
    @property
    def params(self) -> dict[str, Any]:
        """Already validated. Kedro would check them against every pipeline, other kinds' too."""
        return self.config_loader["parameters"]  # type: ignore[no-any-return]


HOOKS = (RunHook(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONTEXT_CLASS = StudyContext
CONFIG_LOADER_CLASS = StudyConfigLoader
CONFIG_LOADER_ARGS: dict[str, str] = {}
