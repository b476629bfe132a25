from contextlib import ExitStack
from pathlib import Path

import click

from butfor.commands.options import current_workspace, kind_option, study_option, trust_option
from butfor.errors import ButforError

OTHER_ANSWERS = 3


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@study_option
@kind_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write its own copy of the report. [default: FILE-verified, or in the study's "
    "folder]",
)
@click.option("--refit", is_flag=True, hidden=True, expose_value=False)  # it always does
@trust_option
def verify(
    file: Path | None, study: str, kind: str | None, out: Path | None, trust_code: bool
) -> None:
    """Run the bundle FILE, or the study, again. Exit with 0 only if it gives the same answers."""
    from butfor.graph.files import sha256
    from butfor.kinds import kind_named
    from butfor.record import verification
    from butfor.record.bundle import opened_bundle
    from butfor.record.stored import finished_runs
    from butfor.report.console import plain

    with ExitStack() as stack:
        if file:
            click.echo(f"{file.name}: SHA-256 {sha256(file)}")
            runs, remarks = stack.enter_context(opened_bundle(file))
            out = out or Path(f"{file.stem}-verified")
        else:
            runs, remarks = finished_runs(current_workspace(), study, kind), []
            out = out or runs[0].folder.with_name("verified")
        chosen = [s for s in runs if not kind or s.folder.name == kind_named(kind).report.folder]
        if not chosen:
            raise ButforError(f"{file} holds no report of the kind `{kind}`.")
        remarks += [f"Its {s.lineage.kind.name} is not checked." for s in runs if s not in chosen]
        for remark in remarks:
            click.echo(remark)
        try:
            for stored in chosen:
                stored.allow_code(trusted=trust_code)
                for line in verification.verify(stored, out / stored.folder.name):
                    click.echo(plain(line).plain)
        except verification.OtherAnswersError as error:
            click.echo(plain(str(error)).plain, err=True)
            raise SystemExit(OTHER_ANSWERS) from None
