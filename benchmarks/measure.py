"""Time a command in a new workspace, and find the peak memory of all its processes together."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil

from butfor.workspace.scaffold import new_workspace

KEDRO, BUTFOR = (str(Path(sys.executable).with_name(name)) for name in ("kedro", "butfor"))


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.{int(self.seconds < 20)}f} s, {self.gigabytes:.2f} GB"


@contextlib.contextmanager
def scratch_workspace() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        new_workspace(Path(folder))
        yield Path(folder)


def measure(command: list[str], folder: Path, *, quiet: bool = False) -> Cost:
    start, peak = time.perf_counter(), 0
    with TemporaryFile() as said:
        kept = said if quiet else None
        process = subprocess.Popen(command, cwd=folder, stdout=kept, stderr=kept)
        while process.returncode is None:
            peak = max(peak, _memory(psutil.Process(process.pid)))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        if process.returncode:
            said.seek(0)
            sys.exit(f"{command} failed.\n{said.read().decode()}")
    return Cost(time.perf_counter() - start, peak / 1e9)


def _memory(process: psutil.Process) -> int:
    """Resident memory, which counts shared libraries once for each process, so errs high."""
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total
