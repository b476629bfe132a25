"""Do a study's inputs give its answers? It is run again from them, and its report is compared."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from butfor.answers.table import Answers
from butfor.errors import ButforError
from butfor.graph.running import InMemory
from butfor.nested import differences
from butfor.record.code import drawing_versions, software
from butfor.record.comparing import Mismatch, mismatches
from butfor.record.history import on_table, provenance_of
from butfor.record.installing import plain_word, steps
from butfor.record.ledger import now
from butfor.record.links import supported
from butfor.record.manifest import NAME
from butfor.record.stored import StoredRun
from butfor.report.console import summary
from butfor.report.numbers import counted
from butfor.report.provenance import hash_of, versions

MOST_SHOWN = 5


class OtherAnswersError(ButforError):
    """Other software answers differently, so nothing is known of the sender's honesty."""


def verify(stored: StoredRun, copy: Path) -> Generator[str, None, Answers]:
    """What a reader should know, line by line. It raises an error unless the answers agree."""
    theirs = {}
    for study, source in stored.linked().items():  # worked out again, and never taken as stored
        theirs[study] = supported((yield from verify(source, copy / "linked" / study)), study)
    lineage = stored.lineage
    taken = {
        name: {each: theirs[each] for each in lineage.linked(name)} for name in lineage.kind.links
    }
    other = _other_software(stored)
    yield from _remarks(stored, other)
    _fail(stored, _faults(stored))
    is_ours = other.keys() <= drawing_versions().keys()
    try:
        found, findings = _run_again(stored, taken, copy)
    except ButforError as error:
        raise error if is_ours else _other_answers(stored, [str(error)]) from None
    answer = summary(lineage.kind.report.opening(findings), findings.settings.study.title)
    yield f"\n{answer}\n\nbutfor's own copy of the report: {copy / 'report.html'}"
    given = {name: path.read_bytes() for name, path in stored.report_files().items()}
    excused = {"picture": bool(other), "wording": "source" in other, "answer": False}
    unlike = sorted(mismatches(given, found), key=lambda each: each.of != "answer")
    if faults := [_told(stored, each) for each in unlike if not excused[each.of]]:
        if not is_ours and unlike[0].of == "answer":
            raise _other_answers(stored, faults)
        _fail(stored, faults)
    yield f"The inputs of {_subject(stored)} give the same answers, to the digits that it prints."
    if unchecked := sorted({each.file for each in unlike} & given.keys()):
        yield (
            "This software words or draws these files in another way, so it cannot vouch for "
            f"them: {', '.join(unchecked)}. Use its own copies."
        )
    yield "No comparison can vouch for every pixel, so take any picture from butfor's own copy."
    return cast(Answers, findings.answers)


def _other_software(stored: StoredRun) -> dict[str, tuple[str | None, str | None]]:
    """With any installed module that the study names."""
    then, here = (
        {name: digest for name, digest in code.items() if not name.endswith(".py")}
        for code in (stored.making.code, stored.lineage.code)
    )
    return differences(stored.making.software | then, software() | drawing_versions() | here)


def _remarks(stored: StoredRun, other: dict[str, tuple[str | None, str | None]]) -> Iterator[str]:
    told = [
        f"{plain_word(name)} {plain_word(then)[:12]} (here {plain_word(here)[:12]})"
        for name, (then, here) in other.items()
        if then or name not in drawing_versions()
    ]
    if other:
        yield f"The run used other software: {', '.join(told) or 'unrecorded'}."
    if stored.lineage.given:
        yield "The table was passed from Python, so the study names no file for it."
    ledger, own = stored.ledger, stored.entry()
    if lines := ledger.withheld_lines():
        yield (
            f"The ledger withholds {counted(lines, 'line')}, which the sender says are of runs on "
            "other tables. Only the sender's whole data/ledger.jsonl can show that."
        )
    if own and (later := ledger.runs() - ledger.runs(own.run)):
        here = later & {entry.run for entry in on_table(ledger.entries(), own)}
        yield (
            f"The report does not count {counted(len(later), 'later run')}, "
            f"{len(here)} of them on its table."
        )


def _faults(stored: StoredRun) -> list[str]:
    """Those that show without a run. Another release has other defaults, so its run must tell."""
    faults = stored.study_faults() if stored.is_by_this_source else []
    faults += stored.input_faults()
    for manifest in sorted(stored.folder.parent.rglob(NAME)):
        faults += stored.file_faults(manifest.parent)
    return faults or stored.ledger_faults()


def _run_again(
    stored: StoredRun, taken: dict[str, Any], copy: Path
) -> tuple[dict[str, bytes], Any]:
    """The files as the sender's run should have written them, and the findings."""
    lineage, making, kind = stored.lineage, stored.making, stored.lineage.kind
    # The sender's scheduler is never contacted: it could answer with code.
    settings = lineage.run.settings.model_copy(update={"scheduler": None})
    given = taken | {name: lineage.load(name) for name in kind.sources}
    run = InMemory(kind, settings, given, keep=False)
    run.make(kind.named("findings"))
    findings = run.values[kind.named("findings")]
    here = provenance_of(lineage, stored.ledger)
    theirs = replace(
        here,
        inputs=making.inputs,
        study_hash=hash_of(making.settings.get("study")),
        code={"butfor": making.software.get("source", "")} | making.code,
    )
    with TemporaryDirectory() as folder:
        run.write_report(Path(folder), theirs)
        paths = [path for path in Path(folder).rglob("*") if path.is_file()]
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    run.write_report(copy, replace(here, run=None, time=now(), versions=versions(), commits={}))
    return files, findings


def _subject(stored: StoredRun) -> str:
    return f"'{stored.lineage.run.name}' ({stored.lineage.kind.name})"


def _told(stored: StoredRun, mismatch: Mismatch) -> str:
    return f"{stored.shown(stored.folder / mismatch.file)} {mismatch.told}."


def _fail(stored: StoredRun, faults: list[str]) -> None:
    if faults:
        heading = f"The results of {_subject(stored)} do not verify:"
        raise ButforError("\n  ".join([heading, *faults[:MOST_SHOWN]]))


def _other_answers(stored: StoredRun, faults: list[str]) -> OtherAnswersError:
    listed = "".join(f"  {fault}\n" for fault in faults[:MOST_SHOWN])
    return OtherAnswersError(
        f"The results of {_subject(stored)} are not verified. This release answers differently:\n"
        f"{listed}Other software can cause that, and so can an edit. To tell which, install the "
        f"release that made them.\n{steps(stored)}"
    )
