"""A server's ledger, standing in for a local one. The token alone decides the project, the name and the role."""

import http.client
import json
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlsplit

from decisionpack.errors import DecisionPackError, InputError, LedgerError, NotAllowedError, NotFoundError, RefusedError
from decisionpack.ledger import wire
from decisionpack.ledger.roles import NO_CHECKOUT, Checkout, PersonLedger
from decisionpack.limits import MAX_RETRIES
from decisionpack.model import Actor
from decisionpack.model.versions import FORMAT

_ERRORS: dict[int, type[DecisionPackError]] = {
    403: NotAllowedError,
    404: NotFoundError,
    409: RefusedError,
    413: InputError,
    422: InputError,
}
_PASSING = (429, 502, 503, 504)
_LONG_POLL_SECONDS = 25


class RemoteLedger(PersonLedger):
    """Every write can safely be repeated, so a request whose reply is lost is sent again."""

    def __init__(self, url: str, token: str, actor: Actor, *, checkout: Checkout = NO_CHECKOUT) -> None:
        try:
            self._address = urlsplit(url)
            is_usable = self._address.scheme in ("http", "https") and self._address.hostname and self._address.port != 0
        except ValueError:
            is_usable = False
        if not is_usable or "@" in url or "?" in url:
            raise LedgerError("DECISIONPACK_URL must be the server's plain address, such as https://decisions.example.")
        if not token or not token.isascii() or not token.isprintable():
            raise LedgerError(
                "DECISIONPACK_URL is set, so DECISIONPACK_TOKEN must hold a token from `dpack token create`."
            )
        self._url, self._token, self.actor, self._checkout = url, token, actor, checkout

    @contextmanager
    def subscribe(self, uids: Collection[str], wake: Callable[[], object]) -> Iterator[None]:
        stopped, guard = threading.Event(), threading.Lock()

        def watch(seen: int) -> None:
            while not stopped.is_set():
                try:
                    position = json.loads(self._request(f"changes?after={seen}&wait={_LONG_POLL_SECONDS}"))["position"]
                except DecisionPackError:
                    stopped.wait(1)  # A waiter outlasts a server that is away for a while.
                    continue
                with guard:
                    if position != seen and not stopped.is_set():
                        wake()
                seen = position

        threading.Thread(target=watch, args=(self.position(),), daemon=True).start()
        try:
            yield
        finally:
            with guard:
                stopped.set()

    def _call(self, name: str, /, *positional: Any, **named: Any) -> Any:
        operation = wire.OPERATIONS[name]
        reply = self._request(f"ledger/{name}", operation.write_request(*positional, **named))
        try:
            return operation.read_reply(reply)
        except ValueError:
            raise LedgerError(
                f"{self._url} gave a reply that this release can't read. Check the address and both versions."
            ) from None

    def _request(self, path: str, body: bytes | None = None) -> bytes:
        for attempt in range(MAX_RETRIES + 1):
            time.sleep(0.25 * (2**attempt - 1))
            try:
                status, reply = self._exchange(path, body)
            except (OSError, http.client.HTTPException) as error:
                status, reply = 503, f"it can't be reached ({error})".encode()
            if status == 200:
                return reply
            if status not in _PASSING:
                break
        try:
            raise _ERRORS[status](json.loads(reply)["error"])
        except (LookupError, ValueError, TypeError):
            said = reply.decode(errors="replace").removeprefix('{"error":"').removesuffix('"}')[:300]
            raise LedgerError(
                f"The server {self._url}: {said.rstrip('.')}. No local ledger is used in its place."
            ) from None

    def _exchange(self, path: str, body: bytes | None) -> tuple[int, bytes]:
        """No redirect is followed, since that would hand the token to another address."""
        kind = http.client.HTTPSConnection if self._address.scheme == "https" else http.client.HTTPConnection
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/json",
            "Dpack-Channel": self.actor.channel,
            wire.FORMAT_HEADER: str(FORMAT),
        }
        operation = wire.OPERATIONS.get(path.removeprefix("ledger/"))
        if operation and operation.role == "person" and (branch := self._checkout.branch()):
            headers[wire.BRANCH_HEADER] = json.dumps(branch.plain())
        if operation and operation.gives_aliases and (numbers := self._checkout.highest_numbers(self)):
            headers[wire.NUMBERS_HEADER] = json.dumps(numbers)
        with closing(kind(self._address.netloc, timeout=10)) as connection:
            connection.connect()
            connection.sock.settimeout(130)
            connection.request(
                "GET" if body is None else "POST", f"{self._address.path.rstrip('/')}/api/v1/{path}", body, headers
            )
            response = connection.getresponse()
            return response.status, response.read()


def _forwarding(name: str) -> Callable[..., Any]:
    return lambda self, *positional, **named: self._call(name, *positional, **named)


for _name in wire.OPERATIONS:
    setattr(RemoteLedger, _name, _forwarding(_name))
