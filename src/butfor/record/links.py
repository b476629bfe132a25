"""The other studies of a workspace whose answers a study takes up."""

from contextlib import AbstractContextManager

from butfor.answers.table import Answers
from butfor.errors import ButforError
from butfor.graph.stores import Linked
from butfor.messages import about
from butfor.record.lineage import Lineage
from butfor.record.staleness import require_current
from butfor.record.stored import StoredRun
from butfor.report.provenance import hash_of
from butfor.workspace.config import load_study


def linked_runs(lineage: Lineage, link: Linked) -> dict[str, StoredRun]:
    """By name, each as the run that made its report had it."""
    root, runs = lineage.run.root, {}
    for name in link.studies(lineage.run.settings):
        with _about(name):
            if (kind := load_study(root, name, {}).kind).name != link.kind:
                raise ButforError(f"It is of the kind `{kind.name}`, and must be of `{link.kind}`.")
            runs[name] = StoredRun(root, name, kind, kind.named("report"))
    return runs


def follows_from(source: StoredRun) -> str:
    """The hash of its inputs and settings, which is the same under any software."""
    found = source.lineage.made_from(source.lineage.kind.named("answers"), deep=True)
    return hash_of({key: found[key] for key in found if not key.startswith("versions.")})


def stored_answers(source: StoredRun) -> Answers:
    lineage, dataset = source.lineage, source.lineage.kind.named("answers")
    with _about(lineage.run.name):
        source.require(source.report_faults())
        require_current(lineage, [dataset])
    return supported(lineage.load(dataset), lineage.run.name)


def supported(answers: Answers, study: str) -> Answers:
    """A `caution` is for the study that takes them up to pass on."""
    with _about(study):
        if next(iter(answers.headlines.values())).withheld:
            raise ButforError(
                "Its verdict is `unsupported`, so nothing may be built on its answer."
            )
    return answers


def _about(study: str) -> AbstractContextManager[None]:
    return about(f"The study '{study}', whose answers this one takes up")
