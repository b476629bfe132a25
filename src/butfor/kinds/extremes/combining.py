"""Observations and models together, for each world."""

from collections.abc import Mapping

import pandas as pd

from butfor.errors import ButforError
from butfor.kinds.extremes.answers import pick
from butfor.kinds.extremes.climate import Climate
from butfor.kinds.extremes.climate_models import Ensemble
from butfor.kinds.extremes.model import Link
from butfor.kinds.extremes.observed import Observed
from butfor.kinds.extremes.settings import ExtremesSettings
from butfor.kinds.extremes.synthesis import Scale, synthesise
from butfor.kinds.extremes.wwa_files import read_models, read_observed
from butfor.messages import about, listed


def scales(link: Link) -> dict[str, Scale]:
    return {"intensity_change": "absolute" if link == "shift" else "percent", "risk_ratio": "ratio"}


def published_models(
    tables: Mapping[str, pd.DataFrame], climate: Climate, settings: ExtremesSettings
) -> Ensemble:
    own = {name: table for name, table in tables.items() if name != settings.study.results}
    return read_models(own, climate.published_changes, settings.study.link)


def combine(
    tables: Mapping[str, pd.DataFrame],
    observed: Observed,
    ensemble: Ensemble,
    climate: Climate,
    settings: ExtremesSettings,
) -> pd.DataFrame:
    """The synthesis by `world` and `quantity`. Models alone speak for the future."""
    study, sets = settings.study, observed.answers
    if study.results:
        with about(study.results):
            sets = _with_published(
                sets, read_observed(tables[study.results], climate.published_changes, study.link)
            )
    included = ensemble.models.loc[ensemble.models["included"], "model"]
    models = ensemble.answers[ensemble.answers["model"].isin(included)]
    parts = []
    for world, change in climate.changes.items():
        for quantity, scale in scales(study.link).items():
            seen = pick(sets, quantity, world).rename(columns={"dataset": "name"})
            modelled = pick(models, quantity, world).rename(columns={"model": "name"})
            seen = seen[:0] if study.counts_days or (change > 0 and len(modelled)) else seen
            rows = synthesise(seen, modelled, scale, settings.confidence)
            parts.append(rows.assign(world=world, quantity=quantity))
    return pd.concat(parts, ignore_index=True)


def _with_published(own: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Published results stand in for those of the study's data sets that have their names."""
    same = published[published["dataset"].isin(own["dataset"])]
    if same.empty:
        raise ButforError(
            f"It has results for {listed(published['dataset'].unique())}, but the study's data "
            f"sets are {listed(own['dataset'].unique())}."
        )
    return pd.concat([same, own]).drop_duplicates(["dataset", "quantity", "world"])
