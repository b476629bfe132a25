"""Real servers, on loopback only."""

import contextlib
import socket
import subprocess
import time

import psutil

from workspaces import BIN


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, **options):
    """A program of this environment, which is ended with all that it started."""
    program, *arguments = map(str, command)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([BIN / program, *arguments], **quiet | options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        member.kill()


@contextlib.contextmanager
def serving(command, port, **options):
    with running(command, **options) as process:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, f"{command} ended at once"
        yield process
    wait_until(lambda: not is_listening(port))  # its killed children hold the port for a moment
