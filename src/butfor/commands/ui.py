import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser

import click

from butfor.commands.options import current_workspace, study_option
from butfor.errors import ButforError

LOOPBACK = "127.0.0.1"


@click.command()
@study_option
@click.option("--port", default=5000, show_default=True)
def ui(study: str, port: int) -> None:
    """Open MLflow on the study's last full comparison of candidates."""
    from butfor.tracking.links import pages
    from butfor.tracking.store import server_uri, tracking_uri

    uri = tracking_uri(current_workspace())
    links = pages(uri, study)
    if server_uri() and uri.startswith("http"):
        _show(uri.rstrip("/"), links)
        return
    if _is_listening(port):
        raise ButforError(f"Port {port} is in use. Choose another with --port.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _start_server(uri, port) as server:
        try:
            while not _is_listening(port):
                if server.poll() is not None:
                    raise ButforError("MLflow's server did not start.")
                time.sleep(0.2)
            _show(f"http://{LOOPBACK}:{port}", links)
            click.echo("Press Ctrl-C to stop.")
            server.wait()
        finally:
            server.terminate()


def _start_server(uri: str, port: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", uri]
    command += ["--host", LOOPBACK, "--port", str(port), "--workers", "1"]
    command += ["--uvicorn-opts", "--log-level warning"]
    # MLflow's job runners serve features that butfor does not use, and take gigabytes.
    settings = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    settings |= {"MLFLOW_LOGGING_LEVEL": "WARNING", "PYTHONWARNINGS": "ignore"}
    return subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _show(address: str, links: dict[str, str]) -> None:
    for title, link in links.items():
        click.echo(f"{title}: {address}{link}")
    webbrowser.open(address + [*links.values()][-1])
