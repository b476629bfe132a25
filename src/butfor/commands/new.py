from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--table",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Copy this table in, and draft a study file from its columns.",
)
def new(folder: Path, table: Path | None) -> None:
    """Make a workspace with the example studies. No existing file is changed."""
    from butfor.workspace.scaffold import new_workspace

    study = new_workspace(folder, table)
    click.echo(f"The workspace {folder} is ready.")
    if study:
        click.echo(f"Replace the FILL_IN marks in {folder / 'conf' / study / 'parameters.yml'}.")
    choice = f" --env {study}" if study else ""
    click.echo(f"Then, in {folder}:  kedro run{choice} --params effort=quick")
