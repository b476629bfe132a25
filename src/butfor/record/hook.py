"""The one Kedro hook. It guards a run, and records it from the parent process."""

import atexit
from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog, DatasetError
from kedro.pipeline import Node, Pipeline
from rich.console import Console

from butfor.errors import ButforError, plain_errors
from butfor.learning.registry import learner_named
from butfor.record.manifest import record, require_current
from butfor.record.recorder import Recorder
from butfor.tracking.job import job_of
from butfor.workspace.datasets import Stored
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
        self._catalog = catalog
        self._results: dict[str, dict[str, Any]] = {}
        tags = {tag for node in pipeline.nodes for tag in node.tags}
        self._stages = [stage for stage in DEPENDS_ON if stage in tags]
        with plain_errors():
            _check_runner(run_params["runner"])
            for stage in self._stages:
                job_of(stage).check(self._run.settings)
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
    def after_dataset_saved(self, dataset_name: str, data: Any, node: Node) -> None:
        assert self._recorder
        (stage,) = node.tags
        # First, so that no result is ever accepted which the ledger does not know.
        self._recorder.log(job_of(stage), dataset_name, data)
        if files := self._files(dataset_name):
            record(self._run, files)
        if dataset_name == job_of(stage).results:
            self._results[stage] = data

    @hook_impl
    def after_pipeline_run(self) -> None:
        self._end("finished")
        console = Console(highlight=False)
        for stage, results in self._results.items():
            console.print(job_of(stage).summary(results))
            report = self._run.folder / stage / "report.html"
            console.print(f"Report: {report}", markup=False, soft_wrap=True)
        if not self._results:
            folder = self._run.folder / self._stages[-1]
            console.print(f"Results: {folder}", markup=False, soft_wrap=True)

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
    if runner != "None" and "SequentialRunner" not in runner:
        raise ButforError(
            "butfor runs its nodes in order, and its fits in parallel.\n"
            "Leave --runner out, and set --params workers=N or scheduler=tcp://HOST:PORT."
        )
