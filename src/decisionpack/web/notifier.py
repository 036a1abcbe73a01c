"""Notifications through Apprise. Each service follows the ledger from its own thread, so none holds back another."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from decisionpack.errors import InputError, LedgerError, missing_extra
from decisionpack.language.words import counted, shortened
from decisionpack.model import Entry, digest
from decisionpack.project import Project
from decisionpack.service.team import MOST_TRIES, Notice, Notices

_BATCH_SECONDS = 1.0
_LISTED = 5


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
        lines = [
            line
            for entry in notice.entries[:_LISTED]
            for line in (_summary(entry), f"{self._address}questions/{entry.uid}")
        ]
        if len(notice.entries) > _LISTED:
            lines.append(f"… and {len(notice.entries) - _LISTED} more: {self._address}")
        if notice.completes_a_pack:
            lines.append(f"A plan's questions are all answered: {self._address}decisions")
        # A full-width @ pings nobody.
        body = "\n".join(lines).replace("@", "＠")
        is_sent = bool(self._service.notify(body, f"decisionpack: {_title(notice)}", body_format="text"))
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


def _summary(entry: Entry) -> str:
    return f"{entry.id} ({entry.question.severity}): {shortened(entry.question.headline, 160)}"
