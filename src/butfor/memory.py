"""How much memory a run may use: the machine's, or less under a container's or a shell's limit."""

import gc
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

LEAST_ADDRESS_SPACE = 1.3e9
GROUPS, OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def total_bytes() -> int:
    return int(min(psutil.virtual_memory().total, _address_space(), *_group_limits()))


def require_room_to_start() -> None:
    """With less, the libraries fail as they load, each in its own way."""
    if _address_space() < LEAST_ADDRESS_SPACE:
        sys.exit(
            f"Error: This process may use {_address_space() / 1e9:.1f} GB of memory, and butfor "
            f"needs {LEAST_ADDRESS_SPACE / 1e9} GB to start: raise the limit, as with `ulimit -v`."
        )


def available_bytes() -> int:
    unused = total_bytes() - psutil.Process().memory_info().rss
    return int(min(psutil.virtual_memory().available, unused))


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that makes millions of objects and no cycles, which Python would keep seeking."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _address_space() -> float:
    soft = psutil.Process().rlimit(psutil.RLIMIT_AS)[0] if hasattr(psutil, "RLIMIT_AS") else 0
    return soft if soft > 0 else math.inf


def _group_limits() -> list[int]:
    """Of this process's control groups and those above them, in either of Linux's layouts."""
    lines = OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []
    own = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    groups = {each for group in own for each in (group, *group.parents)}
    files = [GROUPS / group / "memory.max" for group in groups]
    files += [GROUPS / "memory" / group / "memory.limit_in_bytes" for group in groups]
    texts = [file.read_text().strip() for file in files if file.exists()]
    return [int(text) for text in texts if text.isdigit()]
