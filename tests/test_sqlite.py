"""What is particular to the ledger on SQLite."""

import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from decisionpack.errors import LedgerError
from decisionpack.ledger import Database, schema
from tests.support import dpack, write

LEDGER = ".decisionpack/ledger.db"


def test_migrations_build_exactly_the_schema(database):
    with database.write() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM dpack_events",
        "UPDATE dpack_events SET actor = 'x'",
        "UPDATE dpack_decisions SET body = ''",
        "INSERT OR REPLACE INTO dpack_events SELECT * FROM dpack_events",
    ],
)
def test_history_is_append_only(example, statement):
    dpack("run", "--answers", "answers.json", code=0)
    with (
        closing(Database(LEDGER)) as database,
        pytest.raises(LedgerError, match="append-only"),
        database.write() as connection,
    ):
        connection.exec_driver_sql(statement)


def test_a_newer_ledger_is_refused(example):
    dpack("run")
    with closing(sqlite3.connect(LEDGER, isolation_level=None)) as connection:
        connection.execute("UPDATE dpack_version SET version_num = '9000'")
    assert "Upgrade decisionpack" in dpack("run", code=2).err


def test_a_damaged_ledger_is_named(example):
    write(LEDGER, "not a database " * 100)
    assert "damaged" in dpack("list", code=2).err


def test_a_held_lock_ends_in_a_clear_error(database):
    other = Database(database.path, lock_wait=0.01)
    with database.write(), closing(other), pytest.raises(LedgerError, match="Another process"), other.write():
        pass
