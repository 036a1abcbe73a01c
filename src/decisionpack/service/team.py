"""Running a ledger for a team: its tokens, its notifications, and its upkeep. All of it needs the database itself."""

from contextlib import closing

from decisionpack.ledger import Database, upkeep
from decisionpack.ledger.notices import MOST_TRIES, Notice, Notices
from decisionpack.ledger.tokens import SESSION_LASTS, Role, Token, Tokens
from decisionpack.ledger.upkeep import verify
from decisionpack.project import Project

__all__ = ["MOST_TRIES", "SESSION_LASTS", "Notice", "Notices", "Role", "Token", "Tokens", "copy_to", "verify"]


def copy_to(project: Project, location: str) -> tuple[int, str]:
    """Returns the number of events, and the new ledger's name."""
    with closing(Database(location)) as target:
        return upkeep.copy(project.database, target), target.name
