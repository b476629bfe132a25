"""Kedro wiring. The work itself is in the library."""
