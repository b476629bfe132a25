"""The library's objects for generated fires."""

import generated
from butfor.graph.running import InMemory
from butfor.kinds import kind_named
from butfor.kinds.impacts.comparison import Comparison
from butfor.schema import parse
from butfor.study.settings import Settings


def settings_for(study=None, **settings):
    return settings_of(generated.study(**(study or {})), **settings)


def settings_of(study, **settings):
    return parse(Settings, {"study": study} | generated.SMALL | settings)


def made(kind, table, settings, *datasets, **sources):
    """These datasets of a kind's pipeline, or else its findings."""
    declared = kind_named(kind)
    declared.check(settings)
    absent = {"world_tables": {}, "outside_predictions": {}, "heatwave_second_table": None}
    absent |= {"forecast_outside": {}, "linked": {}}
    run = InMemory(declared, settings, absent | sources | {declared.table: table})
    run.make(*datasets or [declared.named("findings")])
    return [run.values[name] for name in datasets] or run.values[declared.named("findings")]


def comparison_for(table, settings):
    return Comparison.of(*made("impacts", table, settings, "worlds", "folds"), settings)


def findings_for(table, study=None, *, worlds=None, outside=None, **settings):
    sources = {"world_tables": worlds or {}, "outside_predictions": outside or {}}
    return made("impacts", table, settings_for(study, **settings), **sources)
