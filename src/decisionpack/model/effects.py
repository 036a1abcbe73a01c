"""What choosing an option does."""

import re
from typing import Literal

from decisionpack.model.origins import Origin

Effect = Literal["choose", "drop", "accept_risk", "accept_record", "reject_record", "supersede_record"]
# The status that each effect gives to a decision record.
RECORD_STATUS: dict[Effect, str] = {
    "accept_record": "Accepted",
    "reject_record": "Rejected",
    "supersede_record": "Superseded",
}

_RECORD_VERBS: dict[str, Effect] = {"Accept": "accept_record", "Reject": "reject_record", "Mark": "supersede_record"}
_QUOTED_VALUE = re.compile(r"(?:Go with|Adopt|Specify) “(.*?)” in ")


def implied_by(label: str, origin: Origin) -> tuple[Effect, str]:
    """The effect and value of a finding's option in format 1, which had only labels. These rules must never change."""
    if origin is Origin.UNDECIDED_RECORD:
        return _RECORD_VERBS.get(label.partition(" ")[0], "choose"), ""
    if label.startswith(("Drop ", "Leave ")):
        return "drop", ""
    if label.startswith("Accept the risk"):
        return "accept_risk", ""
    quoted = _QUOTED_VALUE.match(label) if origin is Origin.OPEN_QUESTION else None
    return "choose", quoted[1] if quoted else ""
