"""Pages from templates. Every value is escaped, so users' text stays text."""

import base64
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from butfor.report import names, numbers


def render(package: str, template: str, /, **context: Any) -> str:
    """Fill a template from the package's `templates` folder. The shared ones are in reach too."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("butfor.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": numbers.number,
        "count": numbers.count,
        "counted": numbers.counted,
        "percent": numbers.percent,
        "ratio": numbers.ratio,
        "label": names.label_of,
        "data_uri": _data_uri,
    }
    return environment.get_template(template).render(context)


def _data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()
