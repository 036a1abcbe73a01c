"""Templates. Everything is escaped, and no text from an agent or a plan becomes a link or Markdown."""

from datetime import datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from decisionpack.formats.listing import (
    describe_effect,
    describe_event,
    describe_hint,
    describe_rules,
    describe_standing,
)
from decisionpack.language.words import counted, duration, joined, shortened
from decisionpack.model import SEVERITIES, now, timestamp


def _ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    return duration(seconds) if seconds >= 60 else "under a minute"


_TEMPLATES = Environment(
    loader=PackageLoader("decisionpack.web"), autoescape=True, undefined=StrictUndefined, auto_reload=False
)
_TEMPLATES.filters |= {
    one.__name__: one
    for one in (
        counted,
        joined,
        shortened,
        timestamp,
        describe_effect,
        describe_event,
        describe_hint,
        describe_rules,
        describe_standing,
    )
}
_TEMPLATES.filters["ago"] = _ago
_TEMPLATES.globals |= {"SEVERITIES": SEVERITIES, "LAYERS": {"fe": "Front end", "be": "Back end", "db": "Database"}}


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status)
