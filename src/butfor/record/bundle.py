"""One archive with a study's inputs and its report. Whatever else it holds is refused."""

import os
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, is_zipfile
from zipfile import Path as ZipPath

import pandas as pd
from pydantic import BaseModel

from butfor.errors import ButforError
from butfor.graph.files import replacing, set_aside, sha256
from butfor.nested import flatten
from butfor.record.code import code_files
from butfor.record.content import storable
from butfor.record.history import on_table
from butfor.record.installing import REQUIREMENTS, requirement_faults, requirements, steps
from butfor.record.ledger import PATH
from butfor.record.manifest import NAME, Manifest
from butfor.record.stored import StoredRun, finished_runs
from butfor.workspace.config import study_file

FORMAT = 2
INDEX, README = "bundle.json", "README.txt"
MOST_BYTES, MOST_FILES = 8 * 2**30, 100_000


class Index(BaseModel, extra="forbid"):
    format: int = FORMAT
    study: str
    kinds: list[str]
    given: dict[str, str | dict[str, str] | None]
    """By source, the members that hold the data frames which Python passed."""


def write_bundle(runs: list[StoredRun], path: Path) -> str:
    """The runs are of one study. Returns the archive's SHA-256."""
    if path.exists() and not (is_zipfile(path) and ZipPath(path, INDEX).exists()):
        raise ButforError(f"{path} exists, and is not a bundle. Choose another name.")
    first, members = runs[0], dict[str, Path | bytes]()
    chain = [each for stored in runs for each in stored.chain()]
    for stored in chain:
        stored.require(stored.report_faults() or stored.ledger_faults())
        members |= {stored.shown(file): file for file in files_of(stored)}
    given = {name: _enclose(data, members) for name, data in first.lineage.given.items()}
    kinds = [each.lineage.kind.name for each in runs]
    index = Index(study=first.lineage.run.name, kinds=kinds, given=given)
    members |= {INDEX: index.model_dump_json(indent=1).encode(), PATH: _ledger_extract(chain)}
    members |= {README: _readme(first), REQUIREMENTS: requirements(first.making.software).encode()}
    _check_size([len(m) if isinstance(m, bytes) else m.stat().st_size for m in members.values()])
    set_aside(path)  # its digest may have been lodged
    with (
        replacing(path) as partial,
        ZipFile(partial, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name, member in sorted(members.items()):
            if isinstance(member, bytes):
                archive.writestr(name, member)
            else:
                archive.write(member, name)
    return sha256(path)


@contextmanager
def opened_bundle(path: Path) -> Iterator[tuple[list[StoredRun], list[str]]]:
    """Its runs, in a folder that is removed afterwards, and remarks on what cannot be checked."""
    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        index, given = _unpack(path, root)
        runs = finished_runs(root, index.study, None, given=given, is_extract=True)
        yield runs, _inspect(index, runs)


def _inspect(index: Index, runs: list[StoredRun]) -> list[str]:
    first, root = runs[0], runs[0].root
    known = {file for stored in runs for each in stored.chain() for file in files_of(each)}
    known |= {root / n for n in [INDEX, PATH, REQUIREMENTS, *flatten(index.given).values()] if n}
    stages = _stages(first) - known if index.format == 1 else set()
    if (root / README).is_file() and (root / README).read_bytes() == _readme(first):
        known.add(root / README)
    held = {path for path in root.rglob("*") if path.is_file()}
    faults = [f"{first.shown(p)} is not as butfor packs it." for p in sorted(held - known - stages)]
    pins = (root / REQUIREMENTS).read_text(errors="replace") if root / REQUIREMENTS in held else ""
    wrong, added = requirement_faults(pins, first.making.software)
    if faults := faults + wrong:
        raise ButforError("\n  ".join(["The bundle is refused:", *faults[:10]]))
    remarks = []
    if added:
        remarks.append(
            f"{REQUIREMENTS} names packages that this butfor does not need: {', '.join(added)}. "
            "Give it to pip only as --constraint, which installs none of them."
        )
    if stages:
        remarks.append("The bundle's stored fits are neither used nor vouched for.")
    return remarks


def _readme(stored: StoredRun) -> bytes:
    """Verification compares it with this text, so another text needs another `FORMAT`."""
    study = stored.lineage.run.name
    return f"""\
This is a study of how warming changed an extreme event, packed by butfor.

  conf/{study}/parameters.yml   the question, which names the files of data
  data/{study}/   the sender's report: open report.html in its folder
  {PATH}   the sender's record of every analysis of these data

To check it, install butfor from its makers, and run: butfor verify BUNDLE

That works out the answers again from the data, says whether they are the report's, and writes
its own copy of the report. It runs no code of the sender's. It cannot show that the data are
authentic, or that nothing else was tried.

If your release answers differently, install the one that made this bundle:

{steps(stored)}
""".encode()


def files_of(stored: StoredRun) -> list[Path]:
    lineage, root = stored.lineage, stored.root
    inputs = {w: p for name in lineage.kind.sources for w, p in lineage.input_files(name).items()}
    if outside := [written for written in inputs if not _stays_inside(written)]:
        raise ButforError(
            f"The study names {outside[0]}, but a bundle holds only files inside the "
            "workspace. Put the file in data/raw/, name it so, and run the study again."
        )
    named = inputs | code_files(lineage.run.settings.own_code, root)
    own = [path for written, path in named.items() if path == root / written]  # not butfor's
    report = [stored.folder / NAME, *stored.report_files().values()]
    return [study_file(root, lineage.run.name), *own, *report]


def _stages(stored: StoredRun) -> set[Path]:
    """Format 1 also held every stored table and model."""
    manifests = list(stored.folder.parent.rglob(NAME))
    return set(manifests) | {
        path.parent / name
        for path in manifests
        for each in Manifest.read(path.parent).datasets.values()
        for name in each.files
        if name.endswith((".parquet", "models.zip"))
    }


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name.replace("\\", "/"))
    return not (path.is_absolute() or ".." in path.parts or os.path.splitdrive(name)[0])


def _enclose(data: Any, members: dict[str, Path | bytes]) -> Any:
    if isinstance(data, Mapping):
        return {name: _enclose(table, members) for name, table in data.items()}
    if data is None:
        return None
    members[name := f"given/{len(members)}.parquet"] = storable(data).to_parquet()
    return name


def _given(member: Any, archive: ZipFile) -> Any:
    if isinstance(member, Mapping):
        return {name: _given(each, archive) for name, each in member.items()}
    return member and pd.read_parquet(archive.open(member))


def _ledger_extract(runs: list[StoredRun]) -> bytes:
    ledger = runs[0].ledger
    entries, ours = ledger.entries(), {stored.making.run for stored in runs}
    linked = [on_table(entries, entry) for entry in entries if entry.run in ours]
    return ledger.extract({entry.run for each in linked for entry in each})


def _check_size(sizes: list[int]) -> None:
    if sum(sizes) > MOST_BYTES or len(sizes) > MOST_FILES:
        raise ButforError(
            f"A bundle holds at most {MOST_BYTES // 2**30} GiB in {MOST_FILES:,} files, unpacked."
        )


def _unpack(path: Path, root: Path) -> tuple[Index, dict[str, Any]]:
    try:
        with ZipFile(path) as archive:
            _check_size([member.file_size for member in archive.infolist()])
            names = archive.namelist()
            if stray := [name for name in names if not _stays_inside(name)]:
                raise ButforError(f"{path.name} would unpack {stray[0]!r} outside its folder.")
            if len({PurePosixPath(name.casefold()) for name in names}) < len(names):
                raise ButforError(f"{path.name} holds two files of one name.")
            index = Index.model_validate_json(archive.read(INDEX))
            if index.format > FORMAT or not index.kinds:
                raise ButforError(f"{path.name} needs a later butfor: see the {README} in it.")
            archive.extractall(root)
            return index, _given(index.given, archive)
    except (BadZipFile, KeyError, ValueError, RuntimeError, zlib.error) as error:
        raise ButforError(f"{path.name} is not a butfor bundle, or it is damaged.") from error
