from typing import Any

from butfor.heatwaves.findings import HeatwaveFindings
from butfor.inputs.heatwave import HeatwaveSettings


def gather(settings: HeatwaveSettings, **parts: Any) -> HeatwaveFindings:
    return HeatwaveFindings(settings, **parts)
