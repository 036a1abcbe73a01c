"""Waiting for a person. Running out of time returns the questions as they stand, and decides nothing."""

import asyncio
import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress

from decisionpack.errors import InputError
from decisionpack.ledger.roles import Ledger
from decisionpack.model import Entry

_LONGEST_SLEEP = 3600.0


def wait(ledger: Ledger, names: Sequence[str], timeout: float | None, agent: str = "") -> list[Entry]:
    """Wait until each is answered, withdrawn or deferred, or a person remarks on one. None waits without limit."""
    entries = before = ledger.collect(names, agent)
    uids = [entry.uid for entry in before]
    if _goes_on(before, before, timeout):
        for _ in changes(ledger, timeout, uids):
            entries = ledger.collect(uids, agent)
            if not _goes_on(before, entries, timeout):
                break
    return entries


async def wait_async(
    ledger: Ledger, names: Sequence[str], timeout: float | None, agent: str = "", *, collects: bool = True
) -> list[Entry]:
    """`wait` for an event loop. It holds no thread while it sleeps. Unless it `collects`, no agent counts as told."""

    def read(names: Sequence[str]) -> list[Entry]:
        return ledger.collect(names, agent) if collects else list(map(ledger.get, names))

    deadline = _deadline(timeout)
    entries = before = await asyncio.to_thread(read, names)
    uids = [entry.uid for entry in before]
    loop, woken = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        loop.call_soon_threadsafe(woken.set)

    with ExitStack() as subscription:
        if _goes_on(before, before, timeout):
            subscription.enter_context(ledger.subscribe(uids, wake))
            woken.set()
        while _goes_on(before, entries, timeout) and (left := deadline - time.monotonic()) > 0:
            with suppress(TimeoutError):
                # Not `wait_for`: on Python 3.11, it loses a cancellation that comes together with the event.
                async with asyncio.timeout(min(left, _LONGEST_SLEEP)):
                    await woken.wait()
                woken.clear()
                entries = await asyncio.to_thread(read, uids)
    return entries


def changes(ledger: Ledger, timeout: float | None, uids: Sequence[str] = ()) -> Iterator[None]:
    """Yield at once, and again after each write to these questions (or to any), until the time is up."""
    deadline = _deadline(timeout)
    woken = threading.Event()
    with ledger.subscribe(uids, woken.set):
        yield
        while (left := deadline - time.monotonic()) > 0:
            if woken.wait(min(left, _LONGEST_SLEEP)):
                woken.clear()
                yield


def _deadline(timeout: float | None) -> float:
    if timeout is not None and not timeout >= 0:
        raise InputError(f"A time to wait must be 0 seconds or more, not {timeout}.")
    return math.inf if timeout is None else time.monotonic() + timeout


def _goes_on(before: list[Entry], entries: list[Entry], timeout: float | None) -> bool:
    """A question that was deferred already is waited for only within a limit: its answer may be days away."""
    pairs = list(zip(before, entries, strict=True))
    # Another process may have collected the remark under the same name.
    if any(entry.has_news or (entry.is_open and _remarks(entry) > _remarks(earlier)) for earlier, entry in pairs):
        return False
    return timeout != 0 and any(
        entry.status == "pending" or (entry.status == earlier.status == "deferred" and timeout is not None)
        for earlier, entry in pairs
    )


def _remarks(entry: Entry) -> int:
    return sum(message.from_person for message in entry.question.thread)
