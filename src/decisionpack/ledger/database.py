"""Transactions, the write lock and the schema version."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, StaticPool, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from decisionpack.errors import LedgerError
from decisionpack.ledger import schema
from decisionpack.ledger.backends import backend_for
from decisionpack.ledger.watcher import Watcher

LOCK_WAIT_SECONDS = 30.0


class Database:
    """One ledger database. A file is not created until the first write; until then it reads as empty."""

    def __init__(self, location: str | Path, *, lock_wait: float = LOCK_WAIT_SECONDS) -> None:
        self._backend = backend_for(str(location), lock_wait)
        self.name, self.path = self._backend.name, self._backend.path
        self._revision = ""
        # By project: a position, and the ids of the decisions at it.
        self.decision_ids: dict[str, tuple[int, list[str]]] = {}
        self.watcher = Watcher(self.exists, lambda: self.read(one_statement=True), self._backend.await_commit)

    def exists(self) -> bool:
        return bool(self._revision) or self._backend.exists()

    def check_writable(self) -> None:
        self._backend.check_writable()

    def close(self) -> None:
        self.watcher.stop()
        self._backend.engine.dispose()

    @contextmanager
    def read(self, *, one_statement: bool = False) -> Iterator[Connection]:
        """A consistent view. With `one_statement`, each statement sees the latest commit and no lock is kept."""
        if not self.exists():
            with empty_ledger() as connection:
                yield connection
            return
        with self._explained():
            self._upgrade_unless_at(schema.REVISION, *schema.READABLE)
            with self._backend.engine.connect() as connection:
                if not one_statement:
                    connection.exec_driver_sql(self._backend.begin_reading)
                yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that holds the write lock from its start, and commits when the block ends without error."""
        with self._explained():
            self._upgrade_unless_at(schema.REVISION)
            with self._locked() as connection:
                yield connection

    @contextmanager
    def _locked(self) -> Iterator[Connection]:
        with self._backend.engine.connect() as connection:
            self._backend.lock(connection)
            yield connection
            connection.commit()

    def _upgrade_unless_at(self, *usable: str) -> None:
        if self._revision in usable:
            return
        self._backend.make_room()
        with self._backend.engine.connect() as connection:
            revision = self._revision_in(connection)
        if revision not in usable:
            from alembic import command, config

            with self._locked() as connection:
                # Many agents start at once, and one of them may have migrated while this one waited for the lock.
                if self._revision_in(connection) != schema.REVISION:
                    settings = config.Config(attributes={"connection": connection})
                    settings.set_main_option("script_location", "decisionpack.ledger:migrations")
                    command.upgrade(settings, "head")
            revision = schema.REVISION
        self._revision = revision

    def _revision_in(self, connection: Connection) -> str:
        if not inspect(connection).has_table(schema.VERSION_TABLE):
            return ""
        revision = str(connection.scalar(text(f"SELECT version_num FROM {schema.VERSION_TABLE}")) or "")
        if not revision.isdecimal() or int(revision) > int(schema.REVISION):
            raise LedgerError(
                f"The ledger {self.name} has format {revision or 'unknown'}, newer than this release's "
                f"{schema.REVISION}. Upgrade decisionpack; the ledger was left as it is."
            )
        return revision

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, PoolTimeoutError, self._backend.driver_error) as error:
            # The cause is not chained, since a driver's own message may hold the password.
            raise self._backend.explain(error.orig if isinstance(error, DBAPIError) else error) from None


@contextmanager
def empty_ledger() -> Iterator[Connection]:
    """A throwaway ledger in memory."""
    engine = create_engine("sqlite://", poolclass=StaticPool)
    try:
        with engine.connect() as connection:
            schema.metadata.create_all(connection, checkfirst=False)
            yield connection
    finally:
        engine.dispose()
