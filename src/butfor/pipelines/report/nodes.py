from typing import Any

from butfor.attribution.findings import Findings
from butfor.inputs.settings import Settings


def gather(settings: Settings, **parts: Any) -> Findings:
    return Findings(settings, **parts)
