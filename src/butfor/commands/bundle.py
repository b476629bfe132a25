from pathlib import Path

import click

from butfor.commands.options import current_workspace, kind_option, study_option


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@study_option
@kind_option
def bundle(file: Path | None, study: str, kind: str | None) -> None:
    """Write the study's inputs and results to FILE (STUDY.zip), for anyone to verify."""
    from butfor.record.bundle import write_bundle
    from butfor.record.stored import finished_runs

    runs, file = finished_runs(current_workspace(), study, kind), file or Path(f"{study}.zip")
    click.echo(f"{file}: SHA-256 {write_bundle(runs, file)}")
    click.echo(f"Lodge that digest with a third party. To check the file: butfor verify {file}")
