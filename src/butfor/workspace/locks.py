"""One run of a study at a time."""

from filelock import FileLock, Timeout

from butfor.errors import ButforError
from butfor.workspace.study_run import StudyRun


def lock_study(run: StudyRun) -> FileLock:
    run.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(run.folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise ButforError(
            f"The study '{run.name}' is already running in this workspace.\n"
            "Wait for that run, or stop it. Other studies can run meanwhile."
        ) from None
    return lock
