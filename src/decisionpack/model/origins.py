"""Where a question came from, and all that follows from that."""

from enum import Enum, auto
from typing import Literal, NamedTuple

StoredKind = Literal["gap", "finding", "agent", "note", "log", "contest"]


class Origin(Enum):
    # A plan raises these.
    GAP = auto()
    FINDING = auto()
    OPEN_QUESTION = auto()
    UNDECIDED_RECORD = auto()
    CONFLICT = auto()
    REVIEW = auto()
    # An agent asked, here or in an SDP log, which keeps no descriptions.
    AGENT = auto()
    LOG = auto()
    # An agent settled it by itself, in a change.
    CHOICE = auto()
    # A person answered in a host's own dialog.
    NOTE = auto()
    # Nobody asked: a person stated the decision, or adopted it from a document.
    STATED = auto()
    ADOPTED = auto()
    # About other decisions: which of two clones' answers stands, whether one gets rules, which of two gives way, and
    # whether what an agent offers becomes one.
    CONTEST = auto()
    PROPOSAL = auto()
    CLASH = auto()
    OFFER = auto()

    @property
    def is_from_a_plan(self) -> bool:
        return ORIGINS[self].kind in ("gap", "finding")

    @property
    def is_a_finding(self) -> bool:
        return ORIGINS[self].kind == "finding"

    @property
    def is_an_agents(self) -> bool:
        return ORIGINS[self].kind == "agent"

    @property
    def is_unasked(self) -> bool:
        return self in (Origin.STATED, Origin.ADOPTED)

    @property
    def is_about_decisions(self) -> bool:
        """Its own answer binds nothing, and doesn't travel."""
        return ORIGINS[self].kind == "contest"


class Row(NamedTuple):
    """`series` begins its alias, unless the asker chooses one. The rest is how a `Source` stores it."""

    series: str
    kind: StoredKind
    found_as: str = ""
    type: str = ""


# The first release knew six kinds, and must still read what later ones store. So later origins are variants of those.
ORIGINS = {
    Origin.GAP: Row("GQ", "gap"),
    Origin.FINDING: Row("CQ", "finding"),
    Origin.OPEN_QUESTION: Row("CQ", "finding", found_as="open_question"),
    Origin.UNDECIDED_RECORD: Row("CQ", "finding", found_as="undecided"),
    Origin.CONFLICT: Row("CQ", "finding", found_as="conflict"),
    Origin.REVIEW: Row("CQ", "finding", found_as="review"),
    Origin.AGENT: Row("", "agent"),
    Origin.CHOICE: Row("", "agent", found_as="choice"),
    Origin.LOG: Row("", "log"),
    Origin.NOTE: Row("N", "note"),
    Origin.STATED: Row("DEC", "note", found_as="stated"),
    Origin.ADOPTED: Row("DEC", "note", found_as="adopted"),
    Origin.CONTEST: Row("CQ", "contest"),
    Origin.PROPOSAL: Row("CQ", "contest", type="rules"),
    Origin.CLASH: Row("CQ", "contest", type="clash"),
    Origin.OFFER: Row("CQ", "contest", type="decision"),
}
_STORED_AS = {(row.kind, row.found_as or row.type): origin for origin, row in ORIGINS.items()}


def origin_stored_as(kind: StoredKind, variant: str) -> Origin:
    return _STORED_AS.get((kind, variant)) or _STORED_AS[kind, ""]
