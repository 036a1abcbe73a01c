"""An edit that a decision owes to the plan."""

from dataclasses import dataclass
from typing import Literal

from decisionpack.model import Entry, Location


@dataclass(frozen=True)
class Owed:
    """A place that `entry` answers or overrules. Its path is relative to the project's root."""

    kind: Literal["answers", "overrules"]
    entry: Entry
    place: Location
