"""Notifications through Apprise. Each service follows the ledger from its own thread, so none holds back another."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

from decisionpack.errors import InputError, LedgerError, missing_extra
from decisionpack.formats.text import printable_line
from decisionpack.language.words import counted, shortened
from decisionpack.model import Entry, digest, letter
from decisionpack.project import Project
from decisionpack.service.team import MOST_TRIES, Notice, Notices

_BATCH_SECONDS = 1.0
_LISTED = 5
# The most characters of an option. The question gets twice as many.
_WIDTHS = (150, 60, 30, 15, 8)
_AROUND_A_TITLE = 16


def start_notifying(
    project: Project, urls: Sequence[str], address: str, remind_after: float, warn: Callable[[str], None]
) -> None:
    """`address` is where the inbox is, without any token."""
    notifiers = [_Notifier(project, number, url, address, warn) for number, url in enumerate(urls, 1)]
    for notifier in notifiers:
        threading.Thread(target=notifier.run, args=(remind_after,), daemon=True).start()


class _Notifier:
    def __init__(self, project: Project, number: int, url: str, address: str, warn: Callable[[str], None]) -> None:
        try:
            import apprise
        except ImportError:
            raise missing_extra("notify") from None
        # The URL itself is a secret.
        self._name = f"Notification URL number {number}"
        self._service = apprise.Apprise()
        if not self._service.add(url):
            raise InputError(f"{self._name} is not one that Apprise knows. Check its form.")
        self._notices = Notices(project.database, project.settings.project, digest(url)[:16])
        self._address, self._warn = address, warn

    def run(self, remind_after: float) -> None:
        while True:
            time.sleep(_BATCH_SECONDS)
            with suppress(LedgerError):
                if notice := self._notices.claim(remind_after):
                    self._send(notice)

    def _send(self, notice: Notice) -> None:
        title = f"decisionpack: {_title(notice)}"
        body = _fitted(_bodies(notice, self._address), title, self._service[0])
        is_sent = bool(self._service.notify(body, title, body_format="text"))
        if self._notices.settle(notice, is_sent=is_sent):
            self._warn(f"Warning: {self._name} could not be reached. It will be tried again.")
        elif not is_sent:
            self._warn(f"Warning: {self._name} failed {MOST_TRIES} times, so that message is dropped.")


def _title(notice: Notice) -> str:
    count = len(notice.entries)
    if notice.kind == "reminder":
        return f"{counted(count, 'critical question')} still waiting"
    is_a_response = all(entry.question.thread for entry in notice.entries)
    return counted(count, "response" if is_a_response else "new question") if count else "all answered"


def _fitted(bodies: Iterable[list[str]], title: str, service: Any) -> str:
    """The first that the service takes whole, after Apprise has escaped it."""
    from apprise.conversion import convert_between

    room = service.body_maxlen
    if service.title_maxlen <= 0 or getattr(service, "overflow_amalgamate_title", False):
        room -= len(title) + _AROUND_A_TITLE
    # Newer releases of Apprise list several forms, the usual one first.
    form = service.notify_format if isinstance(service.notify_format, str) else service.notify_format[0]
    separator = " · " if service.body_max_line_count else "\n"
    for body in map(separator.join, bodies):
        if len(convert_between("text", form, body).encode()) <= room:  # type: ignore[no-untyped-call]
            return body
    return shortened(body, max(room, _WIDTHS[-1]))


def _bodies(notice: Notice, address: str) -> Iterator[list[str]]:
    """Ever shorter: first with fewer questions, then with fewer words, and at last without links."""
    for base, width, listed in product((address, ""), _WIDTHS, range(_LISTED, 0, -1)):
        lines = []
        for entry in notice.entries[:listed]:
            lines += [*_described(entry, width), base and f"{base}questions/{entry.uid}"]
        if len(notice.entries) > listed:
            lines.append(f"… and {len(notice.entries) - listed} more {base}".strip())
        if notice.completes_a_pack:
            lines += ["A plan's questions are all answered.", base and f"{base}decisions"]
        yield list(filter(None, lines))


def _described(entry: Entry, width: int) -> Iterator[str]:
    question, advice = entry.question, entry.question.recommendation
    is_roomy = width == _WIDTHS[0]
    severity = f" ({question.severity})" if is_roomy else ""
    yield f"{entry.id}{severity}: {_plain(question.headline, 2 * width)}"
    for index, option in enumerate(question.options):
        yield f"{letter(index)}. {_plain(option.label, width)}"
    if advice:
        reason = _plain(advice.reason, width) if is_roomy else ""
        yield f"Recommended: {letter(advice.option)}. {reason}".strip()


def _plain(text: str, width: int) -> str:
    """Chats read markup even in plain text. With full-width signs, it pings nobody and disguises no link."""
    return shortened(printable_line(text), width).replace("@", "＠").replace("<", "＜").replace("](", "]（")
