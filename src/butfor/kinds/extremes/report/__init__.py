"""The report of a study of extremes."""

FIGURES = {
    name: f"{__name__}.figures:{name}"
    for name in ("series", "return_levels", "synthesis", "specifications", "seasonal_cycles")
} | {"map": f"{__name__}.maps:place_map", "spatial_patterns": f"{__name__}.maps:spatial_patterns"}
