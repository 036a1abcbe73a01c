"""Connections, the write lock and the schema version."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from decisionpack.errors import LedgerError
from decisionpack.ledger import schema
from decisionpack.ledger.watcher import Watcher
from decisionpack.limits import MAX_RETRIES

LOCK_WAIT_SECONDS = 30.0

_CURES = {
    "SQLITE_BUSY": "Another process has held it for too long. End that process, then try again.",
    "SQLITE_FULL": "The disk is full. Free some space, then try again; nothing was half written.",
    "SQLITE_READONLY": "It is read-only. Allow writing to the file and its folder, or name another place with --db.",
    "SQLITE_CANTOPEN": "Allow reading and writing to the file and its folder, or name another place with --db.",
    "SQLITE_NOTADB": "It is not a ledger, or it is damaged. Check the path, or restore the file from a backup.",
    "SQLITE_CORRUPT": "It is damaged. Keep a copy, and restore the file from a backup.",
    "SQLITE_IOERR": "The disk failed or is full. Check it, then try again; nothing was half written.",
}


class Database:
    """One ledger database. Nothing is created until the first write; until then it reads as empty."""

    def __init__(self, location: str | Path, *, lock_wait: float = LOCK_WAIT_SECONDS) -> None:
        self.path = _sqlite_path(str(location))
        self.name = str(self.path)
        self._engine = _sqlite_engine(self.path, lock_wait)
        self._schema_is_current = False
        self.watcher = Watcher(self.exists, lambda: self.read(one_statement=True))

    def exists(self) -> bool:
        try:
            return self._schema_is_current or self.path.stat().st_size > 0
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            raise self._unusable(error) from error

    def check_writable(self) -> None:
        nearest = next(place for place in self.path.parents if os.path.lexists(place))
        places = [nearest, self.path] if self.exists() else [nearest]
        if not nearest.is_dir() or not all(os.access(place, os.W_OK) for place in places):
            raise self._unusable(PermissionError(0, "it can't be written"))

    def close(self) -> None:
        self.watcher.stop()
        self._engine.dispose()

    @contextmanager
    def read(self, *, one_statement: bool = False) -> Iterator[Connection]:
        """A consistent view. With `one_statement`, each statement sees the latest commit and no lock is kept."""
        if not self.exists():
            with empty_ledger() as connection:
                yield connection
            return
        with self._explained():
            self._upgrade_if_behind()
            with self._engine.connect() as connection:
                if not one_statement:
                    connection.exec_driver_sql("BEGIN")
                yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that holds the write lock from its start, and commits when the block ends without error."""
        with self._explained():
            self._upgrade_if_behind()
            with self._locked() as connection:
                yield connection

    @contextmanager
    def _locked(self) -> Iterator[Connection]:
        with self._engine.connect() as connection:
            for retries_left in reversed(range(MAX_RETRIES + 1)):
                try:
                    # A deferred BEGIN that later writes fails at once under contention, whatever the busy timeout.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                    break
                except DBAPIError as error:
                    if not retries_left or _error_name(error.orig) != "SQLITE_BUSY":
                        raise
            yield connection
            connection.commit()

    def _upgrade_if_behind(self) -> None:
        if self._schema_is_current:
            return
        self._make_folder()
        with self._engine.connect() as connection:
            behind = self._is_behind(connection)
        if behind:
            from alembic import command, config

            with self._locked() as connection:
                # Many agents start at once, and one of them may have migrated while this one waited for the lock.
                if self._is_behind(connection):
                    settings = config.Config(attributes={"connection": connection})
                    settings.set_main_option("script_location", "decisionpack.ledger:migrations")
                    command.upgrade(settings, "head")
        self._schema_is_current = True

    def _is_behind(self, connection: Connection) -> bool:
        if not inspect(connection).has_table(schema.VERSION_TABLE):
            return True
        revision = str(connection.scalar(text(f"SELECT version_num FROM {schema.VERSION_TABLE}")) or "")
        if not revision.isdecimal() or int(revision) > int(schema.REVISION):
            raise LedgerError(
                f"The ledger {self.name} has format {revision or 'unknown'}, newer than this release's "
                f"{schema.REVISION}. Upgrade decisionpack; the ledger was left as it is."
            )
        return revision != schema.REVISION

    def _make_folder(self) -> None:
        folder = self.path.parent
        try:
            if not folder.is_dir():
                folder.mkdir(parents=True, exist_ok=True)
                if folder.name == ".decisionpack":
                    (folder / ".gitignore").write_text("*\n")
        except OSError as error:
            raise self._unusable(error) from error

    def _unusable(self, error: OSError) -> LedgerError:
        return LedgerError(f"The ledger {self.name} can't be used: {error.strerror}. {_CURES['SQLITE_CANTOPEN']}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            cure = _CURES.get(_error_name(cause), _CURES["SQLITE_NOTADB"])
            raise LedgerError(f"The ledger {self.name} can't be used: {cause}. {cure}") from error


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


def _error_name(error: BaseException | None) -> str:
    """SQLite's primary result code, without the extended part."""
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


def _sqlite_path(location: str) -> Path:
    if "://" not in location:
        path = Path(location).expanduser().absolute()
        return path / "ledger.db" if path.is_dir() else path
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise LedgerError("The ledger's URL can't be parsed. Give a file's path, or sqlite:///PATH.") from None
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise LedgerError(f"A ledger can't live at a {url.drivername}:// URL. Give a file's path, or sqlite:///PATH.")
    return Path(str(url.database)).absolute()


def _sqlite_engine(path: Path, lock_wait: float) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"isolation_level": None, "timeout": lock_wait},
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: Any) -> None:
        # A rollback journal, since WAL fails on network disks. Keeping its file spares each commit a folder sync.
        connection.execute("PRAGMA journal_mode=PERSIST")
        connection.execute("PRAGMA journal_size_limit=1000000")
        connection.execute("PRAGMA synchronous=EXTRA")
        # Without this, INSERT OR REPLACE would slip past the append-only triggers.
        connection.execute("PRAGMA recursive_triggers=ON")

    return engine
