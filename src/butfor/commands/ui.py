import socket
import threading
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
    from butfor.tracking.server import serve
    from butfor.tracking.store import server_uri, tracking_uri

    uri = tracking_uri(current_workspace())
    links = pages(uri, study)
    if server_uri() and uri.startswith("http"):
        _show(uri.rstrip("/"), links)
        return
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        raise ButforError(f"Port {port} is in use. Choose another with --port.") from None
    _show(f"http://{LOOPBACK}:{port}", links)
    click.echo("Press Ctrl-C to stop.")
    serve(uri, listener)


def _show(address: str, links: dict[str, str]) -> None:
    for title, link in links.items():
        click.echo(f"{title}: {address}{link}")
    # A browser in a terminal would wait for its user before the server starts.
    threading.Thread(target=webbrowser.open, args=[address + [*links.values()][-1]]).start()
