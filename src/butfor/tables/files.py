"""Finding the files that a path or a glob names, and reading several as one table."""

import glob
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from butfor.errors import ButforError
from butfor.messages import shown
from butfor.tables.headers import has_column
from butfor.tables.reading import ReadOptions, read_table, stack_tables


def read_tables(
    files: Mapping[str, Path], *, options: ReadOptions, columns: Sequence[str]
) -> pd.DataFrame:
    """Several files as one table. Each of `columns` must be in all of them, or in none."""
    tables = {
        written: read_table(path, options=options, expect=columns)
        for written, path in files.items()
    }
    # Otherwise a header that one file spells differently would pass as that file's gaps.
    for name in columns:
        lacking = [written for written, table in tables.items() if not has_column(table, name)]
        if 0 < len(lacking) < len(tables):
            raise ButforError(f"{lacking[0]} has no column {shown(name)}, unlike the other files.")
    return stack_tables(tables)


def matching_files(
    patterns: Iterable[str], root: Path, *, source: str | None = None
) -> dict[str, Path]:
    """The files that paths or globs name, each once. `source` says where to get a missing one."""
    files: dict[str, Path] = {}
    for pattern in patterns:
        # Path.glob refuses absolute patterns.
        matches = sorted(glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
        for written in [pattern] if (root / pattern).is_file() or not matches else matches:
            path = existing(written, root, source=source)
            if not any(path.samefile(other) for other in files.values()):
                files[Path(written).as_posix()] = path
    return files


def existing(written: str, root: Path, *, source: str | None = None) -> Path:
    if not (root / written).is_file():
        advice = f"\nWhere to get it: {source}" if source else ""
        raise ButforError(f"There is no file {written} in {root}.{advice}")
    return root / written
