"""The rule that old and new results never mix."""

import os
from collections.abc import Iterable
from typing import Any

from butfor.errors import ButforError
from butfor.graph.stores import Stored
from butfor.nested import differences
from butfor.record.lineage import Lineage


def require_current(lineage: Lineage, names: Iterable[str]) -> None:
    """Stop unless these datasets, and all that they follow from, are as a run would make them."""
    kind, problems = lineage.kind, dict[str, str]()
    for name in kind.upstream(names):
        if isinstance(lineage.stores.get(name), Stored) and (problem := _problem(lineage, name)):
            problems[name] = problem
    if problems:
        doomed = [n for n in kind.upstream(names) if problems.keys() & kind.upstream([n])]
        stage = kind.stages_of(problems)[0]
        own = [problem for name, problem in problems.items() if kind.stages_of([name]) == [stage]]
        # What has changed says more than the files that are missing for it.
        problem = min(own, key=lambda problem: not problem.startswith("were made"))
        raise ButforError(
            f"The results of `{stage}` {problem}.\n"
            f"Run: {lineage.run.command(kind.stages_of(doomed))}"
        )


def _problem(lineage: Lineage, name: str) -> str | None:
    vouched, spoilt = lineage.vouched(name), lineage.spoilt(name)
    if not vouched:
        return "are missing"
    if changed := differences(vouched.made_from, lineage.made_from(name)):
        if release := changed.get("versions.butfor"):
            return f"were made by butfor {release[0]}"
        roots = [key for key in changed if not key.startswith("results.")] or changed
        causes = dict.fromkeys(_describe(key, *changed[key]) for key in roots)
        return f"were made from {'; '.join(list(causes)[:3])}"
    if spoilt:
        return f"are unfinished or were edited ({os.path.relpath(spoilt[0], lineage.run.root)})"
    return None


def _describe(key: str, before: Any, now: Any) -> str:
    group, _, name = key.partition(".")
    if group == "inputs":
        return f"another {name}"
    if group == "results":
        return f"an earlier `{name}`"
    if name == "source":
        return "another version of butfor's source"
    if name.partition(".")[0] in ("study", "forecast", "settings"):
        return "another version of the study file"
    return f"{name}={before}, not {now}"
