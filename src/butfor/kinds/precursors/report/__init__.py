"""The heat-wave report."""
