"""The one Kedro hook. It guards a run, and records it from the parent process."""

import atexit
from contextlib import ExitStack
from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog, DatasetError
from kedro.pipeline import Node, Pipeline
from rich.console import Console

from butfor.errors import ButforError, in_plain_words, plain_errors
from butfor.graph.kind import Kind
from butfor.kinds import every_kind
from butfor.progress import progress_bar
from butfor.record.ledger import Ledger
from butfor.record.lineage import Lineages
from butfor.record.recorder import Recorder
from butfor.record.replacements import note_replacements
from butfor.record.staleness import require_current
from butfor.report.console import summary
from butfor.workspace.asking import check_answerable
from butfor.workspace.locks import lock_study
from butfor.workspace.study_run import StudyRun


class RunHook:
    def __init__(self) -> None:
        self._recorders: list[Recorder] = []
        self._held = ExitStack()
        # Ctrl-C fires no hook.
        atexit.register(self._end, "killed")

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        self._lineages: Lineages = context.config_loader.lineages  # type: ignore[attr-defined]

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        self._end("killed")
        run, made = self._lineages.run, pipeline.all_outputs()
        loaded = [run.kind] if made <= run.kind.producers.keys() else every_kind()
        kinds = [kind for kind in loaded if made & kind.producers.keys()]
        try:
            _check_runner(run_params["runner"])
            _check_study(run, kinds)
            self._held.callback(lock_study(run).release)
            killed = _close_killed(run)
            for kind in kinds:
                lineage = self._lineages.of(kind)
                note_replacements(lineage, self._lineages.served, catalog, pipeline)
                stages = kind.stages_of(made & kind.producers.keys())
                ours = set(pipeline.nodes) & set(kind.pipeline.nodes)
                is_part = ours != set(kind.pipeline.only_nodes_with_tags(*stages).nodes)
                command = run.command(stages, sorted(n.name for n in ours if is_part))
                self._recorders.append(recorder := Recorder(lineage, stages, command))
                for each in killed:
                    recorder.open().end(each, "KILLED")
                # Else at its first result: a refused table leaves nothing in MLflow.
                if kind.pipeline.nodes[0] not in ours:
                    recorder.open()
                require_current(lineage, pipeline.inputs())
            self._bar = self._held.enter_context(progress_bar("", len(pipeline.nodes), stays=False))
        except Exception as error:
            self.on_pipeline_error(error)
            raise

    @hook_impl
    def after_node_run(self) -> None:
        self._bar.advance()

    @hook_impl
    def before_dataset_loaded(self, dataset_name: str, node: Node) -> None:
        """Again, since `--only-missing-outputs` skips a node whose stale outputs exist."""
        self._bar.rename(node.name.rpartition(".")[2].replace("_", " ").capitalize())
        for recorder in self._recorders:
            if not recorder.made.issuperset(recorder.lineage.kind.upstream([dataset_name])):
                require_current(recorder.lineage, [dataset_name])
            recorder.loading(dataset_name)

    @hook_impl
    def after_dataset_loaded(self, dataset_name: str, data: Any) -> None:
        for recorder in self._recorders:
            recorder.loaded(dataset_name, data)

    @hook_impl
    def before_dataset_saved(self, dataset_name: str, data: Any) -> None:
        """Before, so that no result is ever stored which the ledger does not know."""
        for recorder in self._recorders:
            recorder.saving(dataset_name, data)

    @hook_impl
    def after_pipeline_run(self) -> None:
        recorders, console = self._recorders, Console(highlight=False)
        with plain_errors():
            self._end("finished")
        for recorder in recorders:
            kind, folder = recorder.lineage.kind, recorder.lineage.run.folder
            where = f"Results: {folder}"
            if findings := recorder.findings:
                console.print(summary(kind.report.opening(findings), findings.settings.study.title))
                where = f"Report: {folder / kind.report.folder / 'report.html'}"
            console.print(where, markup=False, soft_wrap=True)

    @hook_impl
    def on_pipeline_error(self, error: Exception) -> None:
        cause = cause_of(error)
        with plain_errors():
            self._end("failed", in_plain_words(cause) or str(cause))
            if in_plain_words(cause):
                raise cause

    def _end(self, status: str, reason: str = "") -> None:
        recorders, self._recorders = self._recorders, []
        with self._held:
            for recorder in recorders:
                recorder.end(status, reason)


def cause_of(error: BaseException) -> BaseException:
    """Kedro wraps whatever a dataset raises, and more than once."""
    while isinstance(error, DatasetError) and error.__cause__:
        error = error.__cause__
    return error


def _close_killed(run: StudyRun) -> list[str]:
    """We hold the study's lock, so any run of it that has not ended was killed."""
    ledger = Ledger(run.root)
    killed = [e.run for e in ledger.entries() if (e.study, e.status) == (run.name, "unfinished")]
    for each in killed:
        ledger.append(each, status="killed")
    return killed


def _check_study(run: StudyRun, kinds: list[Kind]) -> None:
    for kind in kinds:
        if not isinstance(run.settings, kind.settings):
            raise ButforError(
                f"That pipeline is for the kind `{kind.name}`, and this study is of the kind "
                f"`{run.kind.name}`.\nRun: {run.command(run.kind.stages)}"
            )
    check_answerable(kinds, run.settings, written=run.written, passed=run.overrides)
    for learner in run.settings.learner_names:
        from butfor.learning.registry import check_fittable  # with Optuna

        check_fittable(learner)


def _check_runner(runner: str) -> None:
    if runner != "None" and "SequentialRunner" not in runner:
        raise ButforError(
            "butfor runs its nodes in order, and its fits in parallel.\n"
            "Leave --runner out, and set --params workers=N or scheduler=tcp://HOST:PORT."
        )
