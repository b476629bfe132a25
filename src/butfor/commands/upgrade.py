from pathlib import Path

import click

from butfor.commands.options import trust_option


@click.command()
@trust_option
def upgrade(trust_code: bool) -> None:
    """Migrate a workspace that an earlier butfor made. It is harmless to repeat."""
    from butfor.migrations.format_1 import migrate
    from butfor.workspace.config import find_workspace

    for change in migrate(find_workspace(Path.cwd()), trusted=trust_code):
        click.echo(change)
    click.echo("The workspace is up to date.")
