from typing import Any

from butfor.kinds.impacts.findings import Findings
from butfor.study.settings import Settings


def gather(settings: Settings, **parts: Any) -> Findings:
    return Findings(settings, **parts)
