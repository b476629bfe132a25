"""kedro-viz keeps one record of row counts and status for a project. Each study gets its own."""

import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from butfor.graph.files import write_whole
from butfor.workspace.study_run import StudyRun


def point_viz_at(run: StudyRun) -> None:
    """For this process, be it a run or the viewer. It has no setting, so its version is capped."""
    from kedro_viz import constants
    from kedro_viz.integrations.kedro import hooks_utils, run_hooks

    folder = constants.VIZ_METADATA_ARGS["path"] = f".viz/{run.name}"
    vars(run_hooks)["write_events"] = partial(hooks_utils.write_events, events_dir=folder)
    for module in (constants, sys.modules.get("kedro_viz.api.rest.responses.run_events")):
        if module:
            vars(module)["PIPELINE_EVENT_FULL_PATH"] = Path(folder, hooks_utils.EVENTS_FILE)
    with suppress(OSError):  # most projects have none
        styles = (run.root / ".viz/styles.json").read_bytes()
        write_whole(run.root / folder / "styles.json", styles)
