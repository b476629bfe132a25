"""The process that keeps MLflow's record, so that a run neither loads MLflow nor waits for it."""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any

_turn = threading.Lock()


@cache
def start() -> "subprocess.Popen[bytes]":
    """It serves every run of this process. Ctrl-C must not reach it, since it closes the run."""
    pipe, command = subprocess.PIPE, [sys.executable, "-P", "-m", __name__]
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
    atexit.register(process.wait)
    atexit.register(process.kill)
    return process


def ask(task: str, *arguments: Any) -> Any:
    """What the function of that name in `tracking.writing` returns or raises."""
    request = pickle.dumps((dict(os.environ), os.getcwd(), task, arguments))  # noqa: PTH109
    with _turn:
        process = start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (BrokenPipeError, EOFError):  # it was killed, so the next request starts another
            start.cache_clear()
            raise ConnectionError("The process that writes to MLflow has stopped.") from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve() -> None:
    """Until the run's process ends, however it does."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.disable()
    from butfor.tracking.writing import answer

    gc.freeze()
    gc.enable()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            environment, folder, task, arguments = pickle.load(sys.stdin.buffer)
            if environment != os.environ:  # a notebook may name another server
                os.environ.clear()
                os.environ.update(environment)
            os.chdir(folder)
            answers.write(pickle.dumps(answer(task, arguments)))
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
