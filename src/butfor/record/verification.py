"""Do a study's stored results follow from its inputs?"""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from butfor.kinds.impacts import estimators
from butfor.kinds.impacts.analysis import analyse, prepare
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.estimators import headline
from butfor.kinds.impacts.findings import Findings
from butfor.kinds.impacts.report.results import results_of
from butfor.record.stored import StoredReport
from butfor.report.provenance import Provenance
from butfor.workspace.study_run import differences

# Another processor may sum in another order.
TOLERANCE = 1e-6
MOST_SHOWN = 5


def find_faults(root: Path, name: str, *, refit: bool) -> list[str]:
    """Each fault names its file. Later checks rest on earlier ones, so they wait for those."""
    stored = StoredReport.open(root, name)
    faults = [*_study_faults(stored), *_input_faults(stored), *stored.output_faults()]
    faults = faults or _compare(stored, _with_headline_recomputed(stored), "the stored predictions")
    if refit and not faults:
        table, worlds, outside = map(
            stored.catalog.load, ("study_table", "world_tables", "outside_predictions")
        )
        faults = _compare(stored, analyse(table, stored.settings, worlds, outside), "a refit")
    return faults


def _study_faults(stored: StoredReport) -> list[str]:
    run = stored.run
    then = stored.settings.model_dump(mode="json", include=set(run.stored_settings) - {"forecast"})
    changed = differences(then, {key: run.stored_settings[key] for key in then})
    return [f"conf/{run.name}/parameters.yml was changed: {', '.join(changed)}."] if changed else []


def _input_faults(stored: StoredReport) -> list[str]:
    made_from, paths = stored.manifest.made_from, stored.settings.study.predictions
    then = made_from["inputs"] | {paths[name]: h for name, h in made_from["predictions"].items()}
    return [f"{path} was changed." for path in differences(then, stored.run.input_hashes)]


def _with_headline_recomputed(stored: StoredReport) -> Findings:
    """Rows, worlds and folds come afresh from the inputs; only the predictions are trusted."""
    findings, load = stored.findings(), stored.catalog.load
    found, worlds, folds = prepare(load("study_table"), findings.settings, load("world_tables"))
    comparison = Comparison.of(worlds, folds, load("propensity"), findings.settings)
    estimates = estimators.estimate_each(
        comparison, findings.training.predictions, estimators.targeted
    )
    attribution = replace(findings.attribution, headline=headline(estimates, comparison.is_warmer))
    return replace(
        findings, observations=found, worlds=worlds, folds=folds, attribution=attribution
    )


def _compare(stored: StoredReport, findings: Findings, source: str) -> list[str]:
    reported, file = stored.catalog.load("results"), f"data/{stored.run.name}/report/results.json"
    expected = results_of(findings, Provenance(stored.run.name, {}, "", {}, "", None))
    mismatches = [
        f"{file} has {path} = {given}; by {source} it is {found}."
        for key in expected
        if key not in ("provenance", "history")
        for path, given, found in _mismatches(reported.get(key), expected[key], key)
    ]
    return mismatches[:MOST_SHOWN]


def _mismatches(given: Any, found: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(given, dict) and isinstance(found, dict):
        for key in given | found:
            yield from _mismatches(given.get(key), found.get(key), f"{path}.{key}")
    elif isinstance(given, list) and isinstance(found, list) and len(given) == len(found):
        for position, pair in enumerate(zip(given, found, strict=True)):
            yield from _mismatches(*pair, f"{path}.{position}")
    elif isinstance(given, float) and isinstance(found, float):
        if not math.isclose(given, found, rel_tol=TOLERANCE, abs_tol=1e-12):
            yield path, given, found
    elif given != found:
        yield path, given, found
