from pathlib import Path

import click


@click.command()
def upgrade() -> None:
    """Migrate a workspace that an earlier butfor made. It is harmless to repeat."""
    from butfor.migrations.format_1 import migrate
    from butfor.workspace.config import find_workspace

    for change in migrate(find_workspace(Path.cwd())):
        click.echo(change)
    click.echo("The workspace is up to date.")
