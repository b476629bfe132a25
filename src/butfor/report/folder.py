"""A report as files, laid out as a pipeline leaves them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def write_report(
    folder: Path,
    *,
    page: str,
    results: Mapping[str, Any],
    tables: Mapping[str, str],
    figures: Mapping[str, bytes],
) -> Path:
    """Write report.html, results.json, tables/ and figures/, and return the page's path."""
    files = {
        **{f"tables/{name}.csv": text.encode() for name, text in tables.items()},
        **{f"figures/{name}.png": image for name, image in figures.items()},
        "results.json": json.dumps(results, indent=2, allow_nan=False).encode(),
        "report.html": page.encode(),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / "report.html"
