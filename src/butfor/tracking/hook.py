"""The one Kedro hook. It guards a run, and records it from the parent process."""

import atexit
from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog, DatasetError
from kedro.pipeline import Pipeline
from rich.console import Console

from butfor.errors import ButforError
from butfor.inputs.scope import check_attributable
from butfor.learning.registry import learner_named
from butfor.reporting.terminal import findings_summary
from butfor.tracking.recorder import Recorder
from butfor.workspace.config import plain_errors
from butfor.workspace.datasets import Stored
from butfor.workspace.manifest import record, require_current
from butfor.workspace.study_run import DEPENDS_ON, StudyRun


class RunHook:
    def __init__(self) -> None:
        self._recorder: Recorder | None = None
        # Ctrl-C fires no hook.
        atexit.register(self._end, "killed")

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        self._run: StudyRun = context.config_loader.run  # type: ignore[attr-defined]

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        self._end("killed")
        self._catalog, self._results = catalog, None
        tags = {tag for node in pipeline.nodes for tag in node.tags}
        self._stages = [stage for stage in DEPENDS_ON if stage in tags]
        with plain_errors():
            _check_runner(run_params["runner"])
            check_attributable(self._run.settings.study)
            for learner in self._run.settings.learners:
                learner_named(learner)
            self._recorder = Recorder(self._run, self._stages)
        try:
            require_current(self._run, (p for name in pipeline.inputs() for p in self._files(name)))
        except ButforError as error:
            self.on_pipeline_error(error)

    @hook_impl
    def before_dataset_loaded(self, dataset_name: str) -> None:
        """Again, since `--only-missing-outputs` skips a node whose stale outputs exist."""
        require_current(self._run, self._files(dataset_name))

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, data: Any) -> None:
        assert self._recorder
        # First, so that no result is ever accepted which the ledger does not know.
        self._recorder.log(dataset_name, data)
        if files := self._files(dataset_name):
            record(self._run, files)
        if dataset_name == "results":
            self._results = data

    @hook_impl
    def after_pipeline_run(self) -> None:
        self._end("finished")
        console, folder = Console(), self._run.folder / self._stages[-1]
        if self._results:
            console.print(findings_summary(self._results))
        ending = f"Report: {folder / 'report.html'}" if self._results else f"Results: {folder}"
        console.print(ending, markup=False, highlight=False, soft_wrap=True)

    @hook_impl
    def on_pipeline_error(self, error: Exception) -> None:
        cause = error.__cause__ if isinstance(error, DatasetError) and error.__cause__ else error
        self._end("failed", str(cause))
        if isinstance(cause, ButforError):
            with plain_errors():
                raise cause

    def _files(self, dataset_name: str) -> list[Any]:
        dataset = self._catalog.get(dataset_name)
        return dataset.files() if isinstance(dataset, Stored) else []

    def _end(self, status: str, reason: str = "") -> None:
        recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.end(status, reason)


def _check_runner(runner: str) -> None:
    if "SequentialRunner" not in runner:
        raise ButforError(
            "butfor runs its nodes in order, and its fits in parallel.\n"
            "Leave --runner out, and set --params workers=N or scheduler=tcp://HOST:PORT."
        )
