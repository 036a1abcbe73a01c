"""What happens around a question while it is open. None of it decides anything."""

from datetime import datetime
from typing import Literal

from decisionpack.model.base import Model


class Message(Model):
    by: str
    text: str
    from_person: bool
    at: datetime


class Assumption(Model):
    """`agent` could not wait, and went on with the option that has this label."""

    agent: str
    label: str


class Condition(Model):
    """A question matters only if the one with this fingerprint gets the option with this label."""

    fingerprint: str
    label: str
    # The ledger keeps these two up to date.
    id: str = ""
    state: Literal["waiting", "met", "moot"] = "waiting"
