"""Alembic runs this file. The caller already holds the write lock on the connection that it passes."""

from alembic import context

from decisionpack.ledger.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
