"""Observations and models together, for each world."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from butfor.errors import ButforError
from butfor.frames import Frames
from butfor.kinds.extremes.answers import Ensemble, Observed, interval_of, pick
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.physics import OWN, Prior, stray_of, usual_prior
from butfor.kinds.extremes.settings import ExtremesSettings, ExtremesStudy
from butfor.kinds.extremes.synthesis import Scale, synthesise, to_additive
from butfor.kinds.extremes.wwa_files import read_observed
from butfor.messages import about, listed


def scales(study: ExtremesStudy) -> dict[str, Scale]:
    return {"intensity_change": study.change_scale, "risk_ratio": "ratio"}


def combine(
    tables: Frames,
    observed: Observed,
    ensemble: Ensemble,
    climate: Climate,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """WWA's synthesis by `world` and `quantity`. Models alone speak for the future."""
    study, sets = settings.study, observed.answers
    if study.results:
        table, changes = tables[study.results], climate.published_changes
        with about(study.results):
            sets = _with_published(sets, read_observed(table, changes, study.plain_link))
    included = ensemble.models.loc[ensemble.models["included"], "model"]
    models = ensemble.answers[ensemble.answers["model"].isin(included)]
    parts = []
    for world, change in climate.changes.items():
        for quantity, scale in scales(study).items():
            seen = pick(sets, quantity, world).rename(columns={"dataset": "name"})
            modelled = pick(models, quantity, world).rename(columns={"model": "name"})
            seen = seen[:0] if study.counts_days or (change > 0 and len(modelled)) else seen
            rows = synthesise(seen, modelled, scale, settings.confidence)
            parts.append(rows.assign(world=world, quantity=quantity))
    return pd.concat(parts, ignore_index=True)


def choose_priors(
    series: pd.DataFrame,
    climate: Climate,
    observed: Observed,
    synthesis: pd.DataFrame,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """By `world`, what the models expect, if anything. The study's own replace those built in."""
    study, event = settings.study, observed.fits["event"].iloc[0]
    usual = None if study.is_synthesised else usual_prior(series, event, study)
    own = {}
    groups = synthesis.query("group == 'models' and quantity == 'intensity_change'")
    for world, rows in groups.groupby("world", sort=False):
        if change := abs(climate.changes[world]):
            response = to_additive(np.array(interval_of(rows)), study.change_scale) / change
            spread = np.ptp(response) / 2 / ndtri((1 + settings.confidence) / 2)
            own[world] = Prior(response[0], spread, stray_of(study, event), OWN)
    rows = [
        (change.world, *prior)
        for change in climate.compared()
        if change.warming and not change.is_local
        if (prior := own.get(change.world) or next(iter(own.values()), usual))
    ]
    table = pd.DataFrame(rows, columns=["world", *Prior._fields])
    return table.assign(is_applied=not study.is_synthesised)


def _with_published(own: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Published results stand in for those of the study's data sets that have their names."""
    same = published[published["dataset"].isin(own["dataset"])]
    if same.empty:
        raise ButforError(
            f"It has results for {listed(published['dataset'].unique())}, but the study's data "
            f"sets are {listed(own['dataset'].unique())}."
        )
    return pd.concat([same, own]).drop_duplicates(["dataset", "quantity", "world"])
