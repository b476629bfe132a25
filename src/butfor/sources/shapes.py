"""Borders, coasts and other outlines, from GeoJSON or a shapefile."""

import json
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import shapely
from shapely.affinity import translate

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.messages import nearest, shown
from butfor.sources.gridded import library

Shape: TypeAlias = shapely.Geometry

_NAME_KEYS = ("admin", "name", "name_long")


def read_area(path: Path, name: str | None = None) -> Shape:
    """The polygons of the features with this name, or of all, as one shape."""
    parts = shapely.make_valid([_unbroken(part) for part in _parts(path, name)])
    area = shapely.union_all(parts[shapely.area(parts) > 0]) if len(parts) else shapely.Polygon()
    if area.is_empty:
        raise ButforError(f"{path.name} must hold polygons.")
    if area.bounds[2] <= 180:
        return area
    return shapely.union(area, translate(area, -360)) & shapely.box(-180, -90, 180, 90)


def _unbroken(part: Shape) -> Shape:
    """With longitudes from -180 or from 0, whichever lets each edge take the short way round."""

    def has_jumps(shape: Shape) -> bool:
        east = shapely.get_coordinates(shapely.get_exterior_ring(shape))[:, 0]
        jumps = np.abs(np.diff(east))
        # An edge that ends on the seam was cut there on purpose.
        is_cut = (np.abs(east[1:]) == 180) | (np.abs(east[:-1]) == 180)
        return bool(((jumps > np.where(is_cut, 270, 180)) & (jumps < 360)).any())

    def from_(west: float) -> Shape:
        return shapely.transform(part, lambda xy: np.c_[(xy[:, 0] - west) % 360 + west, xy[:, 1]])

    return next((way for way in (part, from_(0), from_(-180)) if not has_jumps(way)), part)


def with_companions(path: Path) -> list[Path]:
    """A shapefile is several files."""
    others = (path.with_suffix(end) for end in (".shx", ".dbf") if path.suffix.lower() == ".shp")
    return [path, *filter(Path.is_file, others)]


def read_lines(path: Path) -> list[Floats]:
    """Every line and every polygon's rings, as arrays of (longitude, latitude)."""
    parts = _parts(path, None)
    lines = [*parts[shapely.get_dimensions(parts) == 1], *shapely.get_rings(parts)]
    if not lines:
        raise ButforError(f"{path.name} must hold lines or polygons.")
    return [shapely.get_coordinates(line) for line in lines]


def _parts(path: Path, name: str | None) -> np.ndarray:
    try:
        is_shapefile = path.suffix.lower() in (".shp", ".zip")
        content = _shapefile(path) if is_shapefile else json.loads(path.read_bytes())
        features = content.get("features", [content])
        names = [_names(feature.get("properties") or {}) for feature in features]
        shapes = [
            shapely.from_geojson(json.dumps(geometry))
            for feature, known in zip(features, names, strict=True)
            if (geometry := feature.get("geometry", feature))
            and (not name or name.casefold() in known)
        ]
    except (ValueError, AttributeError, TypeError, shapely.GEOSException):
        raise ButforError(f"{path.name} is not GeoJSON.") from None
    if name and not shapes:
        known = sorted(set().union(*names))
        raise ButforError(f"{path.name} has no {shown(name)}. {nearest(name, known)}")
    parts: np.ndarray = shapely.get_parts(shapely.get_parts(np.array(shapes, dtype=object)))
    if (np.abs(shapely.get_coordinates(parts) - (90, 0)) > (270.1, 90.1)).any():
        raise ButforError(f"{path.name} must give its positions in degrees, as EPSG:4326 does.")
    return parts


def _shapefile(path: Path) -> Any:
    reader = library("shapefile").Reader
    try:
        with reader(path, encodingErrors="replace") as file:
            return file.__geo_interface__
    except Exception:  # it passes on whatever its parser meets
        raise ButforError(f"{path.name} is not a whole shapefile, with its .dbf.") from None


def _names(properties: dict[str, object]) -> set[str]:
    return {str(value).casefold() for key, value in properties.items() if key.lower() in _NAME_KEYS}
