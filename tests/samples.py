"""The library's objects for generated fires."""

import generated
from butfor.kinds.impacts.analysis import analyse, prepare
from butfor.kinds.impacts.comparison import Comparison
from butfor.kinds.impacts.propensity import spline_propensity
from butfor.kinds.impacts.training import train
from butfor.schema import parse
from butfor.study.settings import Settings


def settings_for(study=None, **settings):
    return parse(Settings, {"study": generated.study(**(study or {}))} | generated.SMALL | settings)


def comparison_for(table, settings):
    _, worlds, folds = prepare(table, settings, {})
    return Comparison.of(worlds, folds, spline_propensity(worlds, folds, settings), settings)


def trained(table, settings):
    comparison = comparison_for(table, settings)
    return comparison, *train(comparison, settings)


def findings_for(table, study=None, *, worlds=None, outside=None, **settings):
    return analyse(table, settings_for(study, **settings), worlds or {}, outside or {})
