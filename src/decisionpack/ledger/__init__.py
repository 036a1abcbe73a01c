"""The only code that touches a database."""

from decisionpack.ledger.database import Database
from decisionpack.ledger.roles import Ledger, PersonLedger
from decisionpack.ledger.waiting import changes, wait, wait_async

__all__ = ["Database", "Ledger", "PersonLedger", "changes", "wait", "wait_async"]
