"""Kedro's project settings."""

import warnings
from typing import Any

from kedro import KedroDeprecationWarning
from kedro.framework.context import KedroContext

from butfor.record.hook import RunHook
from butfor.workspace.config import StudyConfigLoader

# Kedro deprecates `--pipeline` for `--pipelines`. We keep both, and cap Kedro's version.
warnings.filterwarnings("ignore", "Option '--pipeline'", KedroDeprecationWarning)


class StudyContext(KedroContext):
    @property
    def params(self) -> dict[str, Any]:
        """Already validated. Kedro would check them against every pipeline, other jobs' too."""
        return self.config_loader["parameters"]  # type: ignore[no-any-return]


HOOKS = (RunHook(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONTEXT_CLASS = StudyContext
CONFIG_LOADER_CLASS = StudyConfigLoader
CONFIG_LOADER_ARGS: dict[str, str] = {}
