"""The pages of docs/reference/ that follow from the code. `make reference` writes them again."""

import ast
import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from butfor import api
from butfor.climate.builtin import regions
from butfor.commands import main as commands
from butfor.kinds import every_kind
from butfor.kinds.deaths.settings import DeathsStudy
from butfor.kinds.extremes.settings import DEFAULTS, ExtremesStudy
from butfor.report.terms import TERMS, terms_in
from study_keys import added_keys, keys_of

FOLDER = Path(__file__).parents[1] / "docs/reference"
NOTICE = "<!-- Generated from the code by `make reference`. Do not edit. -->"

# The manual's own words. Those that a report uses are defined in `butfor.report.terms`.
MANUAL_TERMS = {
    "bundle": "One archive of a study's inputs and results, which anyone can verify.",
    "effective events": "How many separate events the evidence is worth. Events of one cluster "
    "count for less, and so do amounts that a few rows dominate.",
    "effort": "How hard a run works: `quick`, `standard` or `paper`.",
    "event": "In a study of impacts or a forecast, a row that meets the study's condition, such as "
    "a fire above 200 hectares. In a study of extremes, the spell of weather in question.",
    "kind": "The sort of question that a study asks: `impacts`, `deaths`, `extremes`, "
    "`forecast` or `precursors`.",
    "outcome": "A count or an amount that each row has, such as deaths or hectares.",
    "panel": "Daily values of several variables at many places.",
    "pipeline": "A step of a run, whose results are stored, and which can be run again alone.",
    "pre-industrial": "Of the climate of 1850-1900, which stands for no human-induced warming.",
    "scenario": "A world under one assumption about its humidity and the size of its warming.",
    "study": "One question and its data, as stated in the file `conf/<study>/parameters.yml`.",
    "verdict": "How far an answer can be trusted: `supported`, `caution` or `unsupported`. It is "
    "the worst status among the answer's checks.",
    "workspace": "A folder of studies, with their data and results. `butfor new` makes one.",
    "world": "A climate, warmer or cooler, that the observed one is compared with.",
}


def pages() -> dict[str, str]:
    """By file name."""
    settings = {kind.name: kind.settings for kind in every_kind()}
    bodies = {
        "study-impacts": _study("impacts and forecasts", keys_of(settings["impacts"])),
        "study-deaths": _study(
            "deaths",
            "These come on top of [the keys of impacts](study-impacts.md).",
            added_keys(DeathsStudy),
        ),
        "study-extremes": _study("extremes", keys_of(settings["extremes"]), *_hazards()),
        "study-precursors": _study("precursors", keys_of(settings["precursors"])),
        "api": _api(),
        "commands": _commands(),
        "regions": _regions(),
        "glossary": _glossary(),
    }
    return {
        f"{name}.md": "\n\n".join(part.strip() for part in [title, NOTICE, *parts]) + "\n"
        for name, (title, *parts) in bodies.items()
    }


def _prose(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


def _table(header: list[str], rows: Iterator[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def _study(kinds: str, *sections: str) -> Iterator[str]:
    yield f"# Keys of {kinds}"
    yield "Each heading is a place in the [study file](study-file.md)."
    yield from sections


def _hazards() -> Iterator[str]:
    def row(hazard: str) -> list[str]:
        variable = {"column": "x", "units": "mm" if hazard == "precipitation" else "degC"}
        study = ExtremesStudy(hazard=hazard, time="date", variable=variable, event={"year": 2000})
        values = hazard, study.index.take, study.distribution, study.link, study.tail
        return [f"`{value}`" for value in values]

    yield "## Defaults by hazard"
    yield _table(
        ["Hazard", "`index.take`", "`distribution`", "`link`", "`tail`"], map(row, DEFAULTS)
    )


def _api() -> Iterator[str]:
    yield "# butfor.api"
    yield api.__doc__
    yield "[Work in Python](../how-to/python.md) has examples."
    public = [
        node
        for node in ast.parse(inspect.getsource(api)).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_")
    ]
    for node in sorted(public, key=lambda node: isinstance(node, ast.ClassDef)):
        yield from _documented(node, "##", "")


def _documented(node: ast.FunctionDef | ast.ClassDef, level: str, owner: str) -> Iterator[str]:
    if not (docstring := ast.get_docstring(node)):
        raise LookupError(f"api.{owner}{node.name} needs a docstring.")
    yield f"{level} {owner}{node.name}"
    if isinstance(node, ast.FunctionDef) and not node.decorator_list:
        lines = inspect.getsource(api).splitlines()[node.lineno - 1 : node.body[0].lineno - 1]
        yield "```python\n" + textwrap.dedent("\n".join(lines)) + " ...\n```"
    yield docstring
    for member in node.body if isinstance(node, ast.ClassDef) else []:
        if isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
            yield from _documented(member, "###", f"{node.name}.")


def _commands() -> Iterator[str]:
    yield "# Commands"
    yield _prose(
        "[`kedro run`](../how-to/run.md) runs a study, and the command `butfor` does the rest. "
        "Each subcommand has `--help`. `--env`, or `-e`, names the study: `alberta` by default."
    )
    for name, command in commands.commands.items():
        context = click.Context(command, info_name=f"butfor {name}", terminal_width=80)
        text = re.sub(r"\n  --help .*|\nOptions:|^Usage: ", "", command.get_help(context))
        yield f"## {name}"
        yield "```text\n{}\n```".format(re.sub(r"-e, (--env) .*", r"\1", text))


def _regions() -> Iterator[str]:
    yield "# Regions"
    yield _prose(
        "The [built-in warming](../explanation/worlds.md#the-built-in-warming) is known for these "
        "reference regions of the IPCC. A study's `region` takes the acronym or the name. They are "
        "large: `NWN`, which holds Alberta, also holds Alaska and the Arctic coast."
    )
    rows = ([f"`{acronym}`", name] for acronym, name in regions().items())
    yield _table(["Acronym", "Name"], rows)


def _glossary() -> Iterator[str]:
    yield "# Glossary"
    yield "The terms that recur in this manual. A report defines each term where it first uses it."
    written = (page.read_text(encoding="utf-8") for page in FOLDER.parent.rglob("*.md"))
    uses = Counter(term for text in written if NOTICE not in text for term in terms_in(text))
    terms = MANUAL_TERMS | {term: TERMS[term] for term, count in uses.items() if count > 1}
    for term in sorted(terms, key=str.casefold):
        yield f"## {term}"
        yield _prose(terms[term])


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
