"""What hooks need of the ledger and the records, as plain data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from decisionpack.binding.cards import Card


class Word(NamedTuple):
    """What a person has last said on a question. `version` changes when they say more."""

    id: str
    kind: Literal["answer", "remark", "deferral"]
    version: str
    text: str
    # Whether the agents that asked have yet to collect it.
    is_unheard: bool
    # The key of the card that it gives, if it is a decision.
    card: str = ""


class Snapshot(NamedTuple):
    cards: Sequence[Card] = ()
    words: Sequence[Word] = ()
    # The ids of agents' open questions.
    waiting: Sequence[str] = ()
    # By fingerprint: what to say of a decision that has ended.
    revoked: dict[str, str] = {}  # noqa: RUF012 - nothing changes it
    unreadable: int = 0
    # Whether a plan was ever run or reviewed, and whether a plan's statement could contradict a decision.
    knows_a_plan: bool = False
    binds_a_plan: bool = False
    is_on_branches: bool = False
    # The ids of the open choices, the files of those and of redos, and the pieces that were read for choices.
    choices: Sequence[str] = ()
    files_of_choices: Sequence[str] = ()
    read_for_choices: Sequence[str] = ()
    # Whether a review ever reported a mend that was not turned down.
    knows_a_mend: bool = False
