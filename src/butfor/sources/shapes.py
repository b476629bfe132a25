"""Borders, coasts and other outlines from GeoJSON."""

import json
from pathlib import Path
from typing import TypeAlias

import numpy as np
import shapely

from butfor.arrays import Floats
from butfor.errors import ButforError
from butfor.messages import nearest, shown

Shape: TypeAlias = shapely.Geometry

_NAME_KEYS = ("admin", "name", "name_long")


def read_area(path: Path, name: str | None = None) -> Shape:
    """The polygons of the features with this name, or of all, as one shape."""
    parts = shapely.make_valid(_parts(path, name))
    area = shapely.union_all(parts[shapely.area(parts) > 0])
    if area.is_empty:
        raise ButforError(f"{path.name} must hold polygons.")
    return area


def read_lines(path: Path) -> list[Floats]:
    """Every line and every polygon's rings, as arrays of (longitude, latitude)."""
    parts = _parts(path, None)
    lines = [*parts[shapely.get_dimensions(parts) == 1], *shapely.get_rings(parts)]
    if not lines:
        raise ButforError(f"{path.name} must hold lines or polygons.")
    return [shapely.get_coordinates(line) for line in lines]


def _parts(path: Path, name: str | None) -> np.ndarray:
    try:
        content = json.loads(path.read_bytes())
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
    if (np.abs(shapely.get_coordinates(parts)) > (180.1, 90.1)).any():
        raise ButforError(f"{path.name} must give its positions in degrees.")
    return parts


def _names(properties: dict[str, object]) -> set[str]:
    return {str(value).casefold() for key, value in properties.items() if key.lower() in _NAME_KEYS}
