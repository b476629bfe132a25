"""A study file for a daily panel of places."""

from butfor.inputs.run import RunSettings


class HeatwaveSettings(RunSettings):
    pass
