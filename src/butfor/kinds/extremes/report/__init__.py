"""The report of a study of extremes."""

FIGURES = {
    name: f"{__name__}.figures:{name}"
    for name in ("series", "return_levels", "synthesis", "specifications")
} | {
    "map": f"{__name__}.maps:place_map",
    "seasonal_cycles": f"{__name__}.evaluation:seasonal_cycles",
    "spatial_patterns": f"{__name__}.evaluation:spatial_patterns",
}
