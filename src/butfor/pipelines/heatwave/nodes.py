from typing import Any

from butfor.kinds.precursors.findings import HeatwaveFindings
from butfor.kinds.precursors.settings import HeatwaveSettings


def gather(settings: HeatwaveSettings, **parts: Any) -> HeatwaveFindings:
    return HeatwaveFindings(settings, **parts)
