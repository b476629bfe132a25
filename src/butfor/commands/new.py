import re
from pathlib import Path

import click

from butfor.kinds import DEFAULT, KINDS


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--table",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Copy this table in, and draft a study file from its columns.",
)
@click.option(
    "--kind", type=click.Choice(list(KINDS)), help=f"The kind to draft; {DEFAULT} if none."
)
@click.option("--sheet", help="The table's sheet, in a workbook that has several.")
@click.option("--encoding", help="The table's encoding, such as cp1252, if it is not UTF-8.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The table's decimal mark.")
def new(folder: Path, table: Path | None, kind: str | None, **read: str | None) -> None:
    """Make a workspace with the example studies. No existing file is changed."""
    from butfor.errors import ButforError
    from butfor.migrations import refuse_outdated
    from butfor.schema import parse
    from butfor.tables.reading import ReadOptions
    from butfor.workspace.scaffold import new_workspace

    refuse_outdated(folder)
    given = {key: value for key, value in read.items() if value is not None}
    if (given or kind) and not table:
        raise click.UsageError(f"--{next(iter(given), 'kind')} needs --table.")
    try:
        study = new_workspace(folder, table, parse(ReadOptions, given), kind or DEFAULT)
    except ButforError as error:
        # There is no study yet in which to set `read`.
        raise ButforError(re.sub(r"`read: \{(\w+): (.+?)\}`", r"`--\1 \2`", str(error))) from None
    click.echo(f"The workspace {folder} is ready.")
    if study:
        click.echo(f"Replace the FILL_IN marks in {folder / 'conf' / study / 'parameters.yml'}.")
    choice = f" --env {study}" if study else ""
    click.echo(f"Then, in {folder}:  kedro run{choice} --params effort=quick")
