"""The map of places, and those of the models' patterns."""

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from butfor.kinds.extremes.findings import ExtremesFindings
from butfor.kinds.extremes.report.figures import by_model
from butfor.kinds.extremes.report.wording import Words
from butfor.report.drawing import NARROW, key, legend, new_figure, notice, panels
from butfor.report.maps import aspect_of, frame_map, squares
from butfor.report.names import GREY, INK
from butfor.report.words import degrees
from butfor.tables.coordinates import together

COLOURS = {"precipitation": "BrBG", "drought": "BrBG"}
SMALLEST_MARGIN = 2  # degrees


def place_map(findings: ExtremesFindings) -> Figure:
    """The change of intensity in the study's first world: by each record, and as answered."""
    study, places = findings.study, findings.places.dropna(subset=["latitude", "longitude"])
    changes = findings.shown(places, "intensity_change", next(iter(study.worlds)))
    titles = {"record_estimate": "Each record alone", "estimate": "With neighbours and any models"}
    places = places.drop_duplicates("place").set_index("place")
    places[list(titles)] = changes.set_index("place")[list(titles)]
    if places["estimate"].isna().all():
        return notice("A map needs a grid, or stations with coordinates.")
    if study.method == "wwa":
        del titles["estimate"]
    places["longitude"] = together(places["longitude"])
    across, up = _extent(places["longitude"]), np.clip(_extent(places["latitude"]), -90, 90)
    height = 0.8 * NARROW * aspect_of(tuple(up)) * np.ptp(up) / np.ptp(across)
    figure = new_figure(len(titles) * (float(np.clip(height, 1.3, 2.4)) + 0.3) + 1.2, NARROW)
    figure.set_layout_engine("compressed")
    grid = figure.subplots(len(titles), squeeze=False, sharex=True)[:, 0]
    largest = np.nanquantile(places[list(titles)].abs(), 0.98) or 1
    shades = ScalarMappable(Normalize(-largest, largest), COLOURS.get(study.hazard, "RdBu_r"))
    size = float(np.clip(4000 / len(places), 4, 50))
    for axes, (column, title) in zip(grid, titles.items(), strict=True):
        own = places.dropna(subset=column)
        colours, spots = shades.to_rgba(own[column].to_numpy()), (own["longitude"], own["latitude"])
        if study.is_grid and all(each.duplicated().any() for each in spots):
            sides = np.array([np.median(np.diff(np.unique(x))) if np.ptp(x) else 1 for x in spots])
            corners = np.column_stack(spots) - sides / 2
            axes.add_collection(squares(corners, sides, facecolors=colours, edgecolors="face"))
        else:
            axes.scatter(*spots, size, colours, edgecolors=GREY, linewidths=0.4, zorder=3)
        axes.set_title(title)
        axes.locator_params(nbins=4)
        frame_map(axes, across, tuple(up))
    marks = {
        "Stands out from chance": (places["is_discovery"], INK, ".", size / 3),
        "Odd among its neighbours": (places["is_odd"], INK, "+", 2 * size),
        "Not fitted": (places["estimate"].isna(), GREY, "x", size / 2),
    }
    keys = {}
    for name, (is_marked, colour, marker, area) in marks.items():
        if len(own := places[is_marked]):
            spots = own["longitude"], own["latitude"]
            grid[0].scatter(*spots, area, colour, marker=marker, linewidths=0.7, zorder=4)
            keys[name] = key(colour, marker=marker)
    label = Words(findings).label("Change of intensity", "intensity_change")
    figure.colorbar(shades, ax=grid, label=label, extend="both", shrink=0.8, location="bottom")
    if keys:
        legend(figure, keys)
    return figure


def spatial_patterns(findings: ExtremesFindings) -> Figure:
    """Departures from the area's mean: the observed ones first, on the finest model's cells."""
    if not (models := by_model(findings, "spatial_pattern")):
        return notice("Patterns are compared where nine of a model's cells have observations.")
    finest = max(models.values(), key=len)
    maps = {"Observed": finest.assign(modelled=finest["observed"]), **models}
    figure, grid = panels(maps, height=1.8, columns=4, sharex=True, sharey=True)
    departures = [rows["modelled"] - rows["modelled"].mean() for rows in maps.values()]
    largest = pd.concat(departures).abs().quantile(0.98)
    shades = ScalarMappable(Normalize(-largest, largest), "RdBu_r")
    for axes, rows, values in zip(grid, maps.values(), departures, strict=True):
        size, colours = np.clip(5500 / len(rows), 1, 400), shades.to_rgba(values.to_numpy())
        spots = together(rows["longitude"]), rows["latitude"]
        axes.scatter(*spots, size, colours, marker="s", edgecolors=GREY, linewidths=size / 1000)
        axes.set_aspect(aspect_of((finest["latitude"].min(), finest["latitude"].max())))
        axes.margins(0.6 / np.sqrt(len(rows)))
        axes.grid(False)
    label = f"Departure from the area's mean, {degrees(findings.study.units)}".strip(", ")
    figure.colorbar(shades, ax=grid, label=label, location="bottom", shrink=0.5, aspect=30)
    return figure


def _extent(axis: pd.Series) -> tuple[float, float]:
    margin = max(SMALLEST_MARGIN, 0.05 * np.ptp(axis))
    return axis.min() - margin, axis.max() + margin
