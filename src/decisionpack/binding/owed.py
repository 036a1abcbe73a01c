"""An edit that a decision owes to the plan."""

from dataclasses import dataclass
from typing import Literal

from decisionpack.model import Entry, Location


@dataclass(frozen=True)
class Owed:
    """A place that `entry` answers, overrules or outdates. Its path is relative to the project's root."""

    kind: Literal["answers", "overrules", "outdates"]
    entry: Entry
    place: Location
    # What is outdated: the question with the decision that was written there, and the place as it was then.
    earlier: tuple[Entry, Location] | None = None
