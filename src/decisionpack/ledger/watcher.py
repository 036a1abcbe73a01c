"""One thread that notices commits, for all of a process's waiters."""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection, bindparam, select

from decisionpack.errors import LedgerError
from decisionpack.ledger.history import last_sequence
from decisionpack.ledger.schema import events

_POLL_SECONDS = 0.04
_RETRY_SECONDS = 0.5
_SINCE = select(events.c.sequence, events.c.question).where(events.c.sequence > bindparam("seen"))


class Watcher:
    def __init__(
        self,
        exists: Callable[[], bool],
        connect: Callable[[], AbstractContextManager[Connection]],
        await_commit: Callable[[Connection, threading.Event], None],
    ) -> None:
        self._exists = exists
        self._connect = connect
        self._await_commit = await_commit
        self._lock = threading.Lock()
        self._waiters: dict[object, tuple[frozenset[str], Callable[[], object]]] = {}
        self._running: tuple[threading.Thread, threading.Event] | None = None

    @contextmanager
    def subscribe(self, uids: Collection[str], wake: Callable[[], object]) -> Iterator[None]:
        """A waiter reads the state after subscribing, so it misses nothing."""
        token = object()
        with self._lock:
            if not self._running:
                with self._connect() as connection:
                    seen = last_sequence(connection)
                stopped = threading.Event()
                self._running = threading.Thread(target=self._watch, args=(seen, stopped), daemon=True), stopped
                self._running[0].start()
            self._waiters[token] = frozenset(uids), wake
        try:
            yield
        finally:
            with self._lock:
                del self._waiters[token]

    def stop(self) -> None:
        with self._lock:
            running, self._running = self._running, None
        if running:
            running[1].set()
            running[0].join()

    def _watch(self, seen: int, stopped: threading.Event) -> None:
        while not stopped.is_set():
            try:
                if not self._exists():
                    stopped.wait(_POLL_SECONDS)
                    continue
                with self._connect() as connection:
                    while not stopped.is_set():
                        rows = connection.execute(_SINCE, {"seen": seen}).all()
                        seen = max((sequence for sequence, _ in rows), default=seen)
                        if not self._wake({question for _, question in rows}, stopped):
                            return
                        self._await_commit(connection, stopped)
            except LedgerError:
                # A waiter outlasts a ledger that is away for a while; the events are there when it returns.
                stopped.wait(_RETRY_SECONDS)

    def _wake(self, changed: set[str | None], stopped: threading.Event) -> bool:
        """False once nobody waits, which ends the thread."""
        with self._lock:
            if not self._waiters and not stopped.is_set():
                self._running = None
            for uids, wake in self._waiters.values() if changed else ():
                if not uids or not uids.isdisjoint(changed):
                    wake()
            return bool(self._waiters)
