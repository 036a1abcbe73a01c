"""All that differs between SQLite and PostgreSQL. Drivers never begin a transaction by themselves; we do."""

import os
import sqlite3
import threading
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from decisionpack.errors import DecisionPackError, InputError, LedgerError, missing_extra
from decisionpack.limits import MAX_RETRIES

_FORMS = "Give a file's path, sqlite:///PATH or postgresql://USER@HOST/DATABASE."


class Backend(Protocol):
    """`name` is safe to show. `path` is None for a server."""

    name: str
    path: Path | None
    engine: Engine
    driver_error: type[Exception]
    begin_reading: str

    def exists(self) -> bool: ...
    def make_room(self) -> None: ...
    def check_writable(self) -> None: ...
    def lock(self, connection: Connection) -> None: ...
    def await_commit(self, connection: Connection, stopped: threading.Event) -> None: ...
    def explain(self, error: BaseException | None) -> DecisionPackError: ...


def backend_for(location: str, lock_wait: float) -> Backend:
    if "://" not in location:
        if "password=" in location:
            raise LedgerError(f"The ledger's place is neither a path nor a URL. {_FORMS}")
        path = Path(location).expanduser().absolute()
        return _Sqlite(path / "ledger.db" if path.is_dir() else path, lock_wait)
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise LedgerError(f"The ledger's URL can't be parsed. {_FORMS}") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _Postgres(url, lock_wait)
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise LedgerError(f"A ledger can't live at a {url.drivername}:// URL. {_FORMS}")
    return _Sqlite(Path(str(url.database)).absolute(), lock_wait)


class _Sqlite:
    driver_error: type[Exception] = sqlite3.Error
    begin_reading = "BEGIN"
    _POLL_SECONDS = 0.04
    _NO_ACCESS = "Allow reading and writing to the file and its folder, or name another place with --db."

    def __init__(self, file: Path, lock_wait: float) -> None:
        self._file = file
        self.path: Path | None = file
        self.name = str(file)
        options = {"isolation_level": None, "timeout": lock_wait}
        self.engine = create_engine(URL.create("sqlite", database=str(file)), connect_args=options, max_overflow=-1)
        event.listen(self.engine, "connect", self._configure)

    @staticmethod
    def _configure(connection: sqlite3.Connection, _record: Any) -> None:
        # A rollback journal, since WAL fails on network disks. Keeping its file spares each commit a folder sync.
        connection.execute("PRAGMA journal_mode=PERSIST")
        connection.execute("PRAGMA journal_size_limit=1000000")
        connection.execute("PRAGMA synchronous=EXTRA")
        # Without this, INSERT OR REPLACE would slip past the append-only triggers.
        connection.execute("PRAGMA recursive_triggers=ON")

    def exists(self) -> bool:
        try:
            return self._file.stat().st_size > 0
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError as error:
            raise self._unusable(error.strerror, self._NO_ACCESS) from error

    def make_room(self) -> None:
        folder = self._file.parent
        try:
            if not folder.is_dir():
                folder.mkdir(parents=True, exist_ok=True)
                if folder.name == ".decisionpack":
                    (folder / ".gitignore").write_text("*\n")
        except OSError as error:
            raise self._unusable(error.strerror, self._NO_ACCESS) from error

    def check_writable(self) -> None:
        nearest = next(place for place in self._file.parents if os.path.lexists(place))
        places = [nearest, self._file] if self.exists() else [nearest]
        if not nearest.is_dir() or not all(os.access(place, os.W_OK) for place in places):
            raise self._unusable("it can't be written", self._NO_ACCESS)

    def lock(self, connection: Connection) -> None:
        for retries_left in reversed(range(MAX_RETRIES + 1)):
            try:
                # A deferred BEGIN that later writes fails at once under contention, whatever the busy timeout.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                return
            except DBAPIError as error:
                if not retries_left or self._code(error.orig) != "BUSY":
                    raise

    def await_commit(self, connection: Connection, stopped: threading.Event) -> None:
        stopped.wait(self._POLL_SECONDS)

    def explain(self, error: BaseException | None) -> DecisionPackError:
        cures = {
            "BUSY": "Another process has held it for too long. End that process, then try again.",
            "FULL": "The disk is full. Free some space, then try again; nothing was half written.",
            "IOERR": "The disk failed or is full. Check it, then try again; nothing was half written.",
            "READONLY": f"It is read-only. {self._NO_ACCESS}",
            "CANTOPEN": self._NO_ACCESS,
        }
        damaged = (
            "It is damaged, or it is not a ledger. Keep a copy, and restore it from a backup or with `dpack import`."
        )
        return self._unusable(error, cures.get(self._code(error), damaged))

    def _unusable(self, cause: object, cure: str) -> LedgerError:
        return LedgerError(f"The ledger {self.name} can't be used: {cause}. {cure}")

    @staticmethod
    def _code(error: BaseException | None) -> str:
        """The primary result code, without the extended part."""
        return f"{getattr(error, 'sqlite_errorname', '')}_".split("_")[1]


class _Postgres:
    begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    path: Path | None = None
    # Polling stands behind LISTEN, which a connection pooler may not pass on.
    _POLL_SECONDS = 0.5
    _LOCK = 0x647061636B

    def __init__(self, url: URL, lock_wait: float) -> None:
        try:
            import psycopg
        except ImportError:
            raise missing_extra("postgres") from None
        if "@" in f"{url.host}{url.database}":
            raise LedgerError("The ledger's URL has an @ too many. Write one in a password as %40.")
        self.driver_error: type[Exception] = psycopg.Error
        self._bad_data = psycopg.DataError
        self._secrets = [str(secret) for secret in (url.password, url.query.get("password")) if secret]
        self._lock_wait_ms = int(lock_wait * (MAX_RETRIES + 1) * 1000)
        self.name = URL.create("postgresql", url.username, None, url.host, url.port, url.database).render_as_string()
        self.engine = create_engine(
            url.set(
                drivername="postgresql+psycopg", query={"connect_timeout": "10", "client_encoding": "utf8", **url.query}
            ),
            isolation_level="AUTOCOMMIT",
            pool_pre_ping=True,
            pool_size=10,
            max_overflow=0,
            pool_timeout=lock_wait * (MAX_RETRIES + 1),
        )

    def exists(self) -> bool:
        return True

    def make_room(self) -> None:
        """The database is the administrator's to create."""

    def check_writable(self) -> None:
        """Connecting shows that, and every use does."""

    def lock(self, connection: Connection) -> None:
        # One lock for all writers, released at commit, is what makes event order equal commit order.
        connection.exec_driver_sql(
            f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {self._lock_wait_ms}; "
            f"SELECT pg_advisory_xact_lock({self._LOCK}); NOTIFY dpack"
        )

    def await_commit(self, connection: Connection, stopped: threading.Event) -> None:
        driver: Any = connection.connection.dbapi_connection
        if connection.connection.is_detached:
            list(driver.notifies(timeout=self._POLL_SECONDS, stop_after=1))
        else:
            # It must not go back to the pool, where notifications would pile up.
            connection.detach()
            driver.execute("LISTEN dpack")

    def explain(self, error: BaseException | None) -> DecisionPackError:
        cause = " ".join(str(error).split())[:300]
        for secret in self._secrets:
            cause = cause.replace(secret, "***")
        if isinstance(error, self._bad_data):
            return InputError(f"The ledger can't store that: {cause}.")
        cure = "Check that the server runs and has free space, and that the user may write to the database."
        return LedgerError(f"The ledger {self.name} can't be used: {cause}. {cure}")
