"""Kedro's project settings."""

import warnings

from kedro import KedroDeprecationWarning

from butfor.tracking.hook import RunHook
from butfor.workspace.config import StudyConfigLoader, StudyContext

# Kedro deprecates `--pipeline` for `--pipelines`. We keep both, and cap Kedro's version.
warnings.filterwarnings("ignore", "Option '--pipeline'", KedroDeprecationWarning)

HOOKS = (RunHook(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONTEXT_CLASS = StudyContext
CONFIG_LOADER_CLASS = StudyConfigLoader
CONFIG_LOADER_ARGS: dict[str, str] = {}
