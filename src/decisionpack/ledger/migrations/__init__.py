"""Alembic revisions of the ledger. Loaded only when a ledger is behind."""
