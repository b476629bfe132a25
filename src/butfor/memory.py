"""How much memory a run may use: the machine's, or less under a container's or a shell's limit."""

from pathlib import Path

import psutil

GROUPS, OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def total_bytes() -> int:
    limits = [psutil.virtual_memory().total, *_group_limits()]
    if hasattr(psutil, "RLIMIT_AS") and (soft := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) > 0:
        limits.append(soft)
    return int(min(limits))


def available_bytes() -> int:
    unused = total_bytes() - psutil.Process().memory_info().rss
    return int(min(psutil.virtual_memory().available, unused))


def _group_limits() -> list[int]:
    """Of this process's control groups and those above them, in either of Linux's layouts."""
    lines = OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []
    own = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    groups = {each for group in own for each in (group, *group.parents)}
    files = [GROUPS / group / "memory.max" for group in groups]
    files += [GROUPS / "memory" / group / "memory.limit_in_bytes" for group in groups]
    texts = [file.read_text().strip() for file in files if file.exists()]
    return [int(text) for text in texts if text.isdigit()]
