"""Reading a line from the person, so that no key counts that wasn't meant for this prompt."""

import importlib
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

_GLANCE_SECONDS = 0.5


class MovedOnError(Exception):
    """What the prompt was about changed while nothing had been typed."""


def is_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def discard_typed_keys() -> None:
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        with suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)


def read_line(prompt: str, moved_on: Callable[[], bool] | None = None) -> str:
    """Raises EOFError at the end of input, and MovedOnError once `moved_on` says so."""
    with _glancing(moved_on):
        if sys.stdout.isatty():
            with suppress(ImportError):
                importlib.import_module("readline")  # Gives input() line editing that knows wide characters.
            return input(prompt).strip()
        sys.stderr.write(prompt)
        sys.stderr.flush()
        return input().strip()


def confirms(prompt: str) -> bool:
    discard_typed_keys()
    return read_line(prompt).casefold() in ("y", "yes")


def chooses(prompt: str, keys: str) -> str:
    """One of `keys`. Nothing is taken for granted, so it asks until it gets one."""
    while True:
        discard_typed_keys()
        if (reply := read_line(prompt).casefold()[:1]) and reply in keys:
            return reply


def read_text(prompt: str) -> str:
    """A line, and any further lines that were pasted with it."""
    lines = [read_line(prompt)]
    while lines[0] and _more_is_waiting():
        lines.append(read_line(""))
    return "\n".join(lines).strip()


def _more_is_waiting() -> bool:
    if sys.platform == "win32":
        return False
    import select

    return bool(select.select([sys.stdin], [], [], 0.02)[0])


@contextmanager
def _glancing(moved_on: Callable[[], bool] | None) -> Iterator[None]:
    if moved_on is None or sys.platform == "win32":
        yield
        return

    def glance(_signal: int, _frame: FrameType | None) -> None:
        readline = sys.modules.get("readline")
        typed = readline.get_line_buffer() if readline else ""
        if (not typed or typed.endswith("\n")) and moved_on():
            raise MovedOnError
        signal.setitimer(signal.ITIMER_REAL, _GLANCE_SECONDS)

    earlier = signal.signal(signal.SIGALRM, glance)
    signal.setitimer(signal.ITIMER_REAL, _GLANCE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
