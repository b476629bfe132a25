"""The nodes that end every kind's pipeline: from its findings to page, tables and results."""

import gc
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd
from kedro.pipeline import Node

from butfor.graph.brief import briefly
from butfor.graph.files import set_aside
from butfor.graph.stores import CsvFolder, Image, Json, Memory, Origin, Store, Text
from butfor.memory import uncollected
from butfor.report.opening import Opening
from butfor.report.pages import Pages, render
from butfor.report.provenance import Provenance


class Page(Text):
    def save(self, at: Path, data: str) -> None:
        """The PDF of an earlier page would pass for this one's."""
        set_aside(at.with_suffix(".pdf"))
        super().save(at, data)


@dataclass(frozen=True)
class Report:
    folder: str
    prefix: str
    """Of its nodes and datasets."""
    findings: type
    """A dataclass of `settings`, and of the datasets that are named `prefix` + field."""
    results: Callable[[Any], dict[str, Any]]
    """The kind's own part of results.json, with its `rows`."""
    opening: Callable[[Any], Opening]
    """What the first page says. A notebook and the terminal show it alone."""
    context: Callable[[Any], dict[str, Any]]
    """What the kind's own templates get. They lie in this function's package."""
    tables: Callable[[Any], dict[str, pd.DataFrame]]
    figures: Mapping[str, str]
    """By name, the import path of the function that draws it from the findings."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """By field, the datasets that have another name."""
    stamp: Callable[[Any], str] = lambda findings: ""
    """A warning for every figure to carry, since one may be copied out of its report."""

    def __post_init__(self) -> None:
        briefly(self.findings)

    def draw(self, findings: Any) -> dict[str, bytes]:
        """A PNG for every name. Nothing imports matplotlib before this."""
        with uncollected():
            from butfor.report.drawing import png

        stamp = self.stamp(findings)
        gc.freeze()  # or each figure's many small objects set off searches of the whole heap
        try:
            return {n: png(resolve_name(f), findings, stamp=stamp) for n, f in self.figures.items()}
        finally:
            gc.unfreeze()

    def page(self, findings: Any, provenance: Provenance, **figures: bytes) -> Pages:
        package = self.context.__module__.removesuffix(".page")
        opening, context = self.opening(findings), self.context(findings)
        return render(package, opening, findings, provenance, figures, **context)

    def nodes(self, results_of: Callable[..., dict[str, Any]]) -> list[Node]:
        p = self.prefix
        parts = {each.name: p + each.name for each in fields(self.findings)} | dict(self.renamed)
        parts["settings"] = "params:settings"
        figures = {name: f"{p}figure_{name}" for name in self.figures}
        found, folded = f"{p}findings", f"{p}page"  # kedro-viz folds a namespace away
        cited = {"findings": found, "provenance": f"{p}provenance"}
        pages = [f"{p}report", f"{p}annex"]
        drawing = Node(self.draw, found, figures or f"{p}figures", name="draw", namespace=folded)
        return [
            Node(self.findings, parts, found, name=f"gather_{found}"),
            *([drawing] if figures else []),
            Node(self.tables, found, f"{p}tables", name=f"export_{p}tables"),
            Node(results_of, cited, f"{p}results", name=f"collect_{p}results"),
            Node(self.page, cited | figures, pages, name="write_report", namespace=folded),
        ]

    def layers(self) -> dict[str, dict[str, Store]]:
        p, folder = self.prefix, self.folder
        return {
            "findings": {f"{p}findings": Memory(), f"{p}provenance": Origin()},
            "report": {
                **{f"{p}figure_{n}": Image(f"{folder}/figures/{n}.png") for n in self.figures},
                f"{p}tables": CsvFolder(f"{folder}/tables"),
                f"{p}results": Json(f"{folder}/results.json"),
                f"{p}report": Page(f"{folder}/report.html"),
                f"{p}annex": Page(f"{folder}/annex.html"),
            },
        }
