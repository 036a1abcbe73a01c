"""The only code that touches a database."""

from decisionpack.ledger.database import Database
from decisionpack.ledger.roles import Checkout, Ledger, PersonLedger
from decisionpack.ledger.waits import changes, wait, wait_async

__all__ = ["Checkout", "Database", "Ledger", "PersonLedger", "changes", "wait", "wait_async"]
