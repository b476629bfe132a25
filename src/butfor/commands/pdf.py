from pathlib import Path

import click

from butfor.commands.options import current_workspace, kind_option, study_option


@click.command()
@click.argument(
    "page", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@study_option
@kind_option
def pdf(page: Path | None, study: str, kind: str | None) -> None:
    """Write report.pdf and annex.pdf beside the study's pages, or a PDF of the one PAGE."""
    from butfor.errors import ButforError
    from butfor.graph.files import set_aside, write_whole
    from butfor.report.pdf import printed

    if page and page.suffix.lower() != ".html":
        raise ButforError(f"{page} is not a report.html. To name a study, use --env.")
    for each in [page] if page else _current_pages(study, kind):
        file, content = each.with_suffix(".pdf"), printed(each.read_text(encoding="utf-8"))
        set_aside(file)
        write_whole(file, content)
        click.echo(file)


def _current_pages(study: str, kind: str | None) -> list[Path]:
    """An exhibit must be the page that the run wrote, from the study as it stands."""
    from butfor.record.stored import finished_runs

    pages = []
    for stored in finished_runs(current_workspace(), study, kind):
        stored.require(stored.report_faults())
        pages += [path for path in stored.report_files().values() if path.suffix == ".html"]
    return pages
