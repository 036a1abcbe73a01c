"""The only code that touches a database."""

from decisionpack.ledger.database import Database
from decisionpack.ledger.roles import Ledger, PersonLedger

__all__ = ["Database", "Ledger", "PersonLedger"]
