"""Time a command in a new workspace, and find the peak memory of all its processes together."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from butfor.workspace.scaffold import new_workspace

KEDRO = str(Path(sys.executable).with_name("kedro"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.gigabytes:.2f} GB"


@contextlib.contextmanager
def scratch_workspace() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        new_workspace(Path(folder))
        yield Path(folder)


def measure(command: list[str], folder: Path) -> Cost:
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder)
    while process.poll() is None:
        peak = max(peak, _memory(process))
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - start, peak / 1e9)


def _memory(process: psutil.Process) -> int:
    """Resident memory, which counts shared libraries once for each process, so errs high."""
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total
