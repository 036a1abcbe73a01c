"""Which questions are an agent's token's own. The history says who asked, so those of every release are known."""

from sqlalchemy import select

from decisionpack.errors import NotAllowedError
from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.raisings import Raiser
from decisionpack.ledger.schema import raisings
from decisionpack.model import Entry

BY_TOKEN = ", by token"
# Earlier releases didn't note that a call of a tool came with a token.
_UNMARKED = "mcp"


def require_own(queries: Queries, entry: Entry, token: str, *, alters: bool) -> None:
    """Any token can ask the same again, so that lets it respond, but only the first asker withdraws or rewords."""
    if not token:
        return
    askers = _askers(queries, entry)
    if askers[:1] == [token] or (not alters and (token in askers or _raises(queries, entry, token))):
        return
    raise NotAllowedError(
        f"{entry.id} was asked by someone else, and an agent's token may only withdraw, reword or respond on its own "
        "questions. Leave it to the one that asked, or to a person."
    )


def joining(queries: Queries, entry: Entry, token: str) -> list[Change]:
    """Two tokens may give the same name for their agents."""
    if not entry.is_open or token in _askers(queries, entry):
        return []
    return [Change("joined", entry.uid, {"agents": list(entry.agents)})]


def _askers(queries: Queries, entry: Entry) -> list[str]:
    """The tokens' names in order, and an empty one for whoever had none. A withdrawn question is free again."""
    names: list[str] = []
    for event in queries.events(entry.uid, None):
        had_a_token = event.actor.channel.endswith(BY_TOKEN) or event.actor.channel == _UNMARKED
        name = event.actor.name if had_a_token else ""
        if event.type in ("asked", "joined") or (event.type == "reopened" and not names):
            names.append(name)
        elif event.type == "withdrawn" and not entry.question.only_if:
            names = []
    return names


def _raises(queries: Queries, entry: Entry, token: str) -> bool:
    """Whether a plan that this token ran holds the question."""
    raisers = select(raisings.c.checkout).filter_by(project=queries.project, question=entry.uid, active=True)
    return any(Raiser.parse(stored).owner == token for stored in queries.connection.scalars(raisers))
