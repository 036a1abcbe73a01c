"""Templates. Everything is escaped, and no text from an agent or a plan becomes HTML or a link."""

from datetime import datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from decisionpack.formats import listing
from decisionpack.language.words import counted, duration, joined, shortened
from decisionpack.model import SEVERITIES, now, timestamp
from decisionpack.service.health import STATES, WAYS
from decisionpack.web.prose import prose


def _ago(moment: datetime) -> str:
    seconds = (now() - moment).total_seconds()
    return duration(seconds) if seconds >= 60 else "under a minute"


_TEMPLATES = Environment(
    loader=PackageLoader("decisionpack.web"), autoescape=True, undefined=StrictUndefined, auto_reload=False
)
_TEMPLATES.filters |= {name: function for name, function in vars(listing).items() if name.startswith("describe_")}
_TEMPLATES.filters.update(
    ago=_ago, counted=counted, joined=joined, prose=prose, shortened=shortened, timestamp=timestamp
)
_TEMPLATES.globals |= {"STATES": STATES, "WAYS": WAYS}
_TEMPLATES.globals |= {"SEVERITIES": SEVERITIES, "LAYERS": {"fe": "Front end", "be": "Back end", "db": "Database"}}


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(f"{template}.html").render(values), status)
