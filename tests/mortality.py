"""Studies of deaths, and the references' data."""

import pandas as pd

from butfor.graph.running import InMemory
from butfor.workspace.asking import parse_settings
from public import public_file


def study(deaths="deaths", temperature="temperature", **changes):
    """As little as a study can say."""
    return {
        "hazard": "heat",
        "time": "date",
        "outcome": {"column": deaths, "kind": "count"},
        "weather": {"temperature": {"column": temperature, "units": "degC"}},
        "worlds": {"past": {"warming": -1}},
    } | changes


def made(table, study, *datasets, tables=None, curves=None, links=None, **settings):
    kind, settings = parse_settings({"study": study, "workers": 1, "effort": "quick", **settings})
    given = {"study_table": table, "world_tables": tables or {}, "published_curves": curves}
    given["deaths_linked"] = links or {}
    run, names = InMemory(kind, settings, given), [f"deaths_{each}" for each in datasets]
    run.make(*names)
    return [run.values[name] for name in names]


def answers(table, study, **more):
    return made(table, study, "estimates", **more)[0]


def london(name="london.csv", **options):
    return pd.read_csv(public_file(f"mortality/{name}"), parse_dates=["date"], **options)
