"""Notifications through Apprise. They follow the ledger from their own thread, so no ask waits for one."""

import time
from collections.abc import Callable, Sequence

from decisionpack.errors import InputError, LedgerError, missing_extra
from decisionpack.language.words import counted, shortened
from decisionpack.ledger.notices import Notice, Notices

_BATCH_SECONDS = 1.0
_LONGEST_PAUSE = 300.0
_LISTED = 5


class Notifier:
    """`address` is where the inbox is, without any token."""

    def __init__(
        self, notices: Notices, urls: Sequence[str], address: str, remind_after: float, warn: Callable[[str], None]
    ) -> None:
        try:
            import apprise
        except ImportError:
            raise missing_extra("notify") from None
        self._services = apprise.Apprise()
        for number, url in enumerate(urls, 1):
            if not self._services.add(url):
                # The URL itself is a secret.
                raise InputError(f"Notification URL number {number} is not one that Apprise knows. Check its form.")
        self._notices, self._address, self._remind_after, self._warn = notices, address, remind_after, warn

    def run(self) -> None:
        pause = _BATCH_SECONDS
        while True:
            time.sleep(pause)
            try:
                delivered = all([self._send(notice) for notice in self._notices.claim(self._remind_after)])  # noqa: C419 - try every one
            except LedgerError:
                delivered = False
            pause = _BATCH_SECONDS if delivered else min(pause * 2, _LONGEST_PAUSE)

    def _send(self, notice: Notice) -> bool:
        count = len(notice.entries)
        title = (
            f"{counted(count, 'critical question')} still waiting"
            if notice.kind == "reminder"
            else counted(count, "new question")
        )
        lines = [
            f"{one.id} ({one.question.severity}): {shortened(one.question.headline, 160)}"
            for one in notice.entries[:_LISTED]
        ]
        lines += [f"… and {count - _LISTED} more"] * (count > _LISTED) + [
            "A plan's questions are all answered."
        ] * notice.completes_a_pack
        # A full-width @ pings nobody.
        body = "\n".join([*lines, self._address]).replace("@", "＠")
        if self._services.notify(body, f"decisionpack: {title if count else 'all answered'}", body_format="text"):
            return True
        self._notices.release(notice)
        self._warn("Warning: a notification could not be sent. It will be tried again.")
        return False
