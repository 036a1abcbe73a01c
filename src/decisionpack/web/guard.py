"""What every request passes first: exact Host and Origin checks, a size limit, and strict response headers."""

import asyncio
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from decisionpack.limits import MAX_FILE_BYTES, MAX_PROMPT_BYTES

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # "no-referrer" would make browsers send our own forms with the Origin "null".
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """`hosts` are exact values of the Host header, so a page that rebinds its own name to this address gets nothing."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app = app
        self._hosts = {host.casefold() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        has_replied = False

        async def with_headers(message: Message) -> None:
            nonlocal has_replied
            if message["type"] == "http.response.start":
                has_replied = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        try:
            await (PlainTextResponse(*refusal) if refusal else self._app)(scope, receive, with_headers)
        except asyncio.CancelledError:
            # A stopping server cancels the waits that it holds. Their clients try again.
            if not has_replied:
                await PlainTextResponse("The server is stopping.", 503)(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> tuple[str, int] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").casefold()
        # A load balancer asks for health by address, and learns nothing.
        if host not in self._hosts and scope["path"] != "/health":
            return "This server doesn't answer to that host name. Start it with --allow-host.", 403
        if headers.get("origin", f"http://{host}").casefold() not in (f"http://{host}", f"https://{host}"):
            return "Requests from other sites are refused.", 403
        if "transfer-encoding" in headers:
            return "Send the body with a Content-Length.", 411
        # A plan's questions and an import come whole, and only after their token has been checked.
        limit = MAX_FILE_BYTES if scope["path"].endswith(("/record_reading", "/import_records")) else MAX_PROMPT_BYTES
        if int(headers.get("content-length") or 0) > limit:
            return f"The request is larger than {limit // 2**20} MiB.", 413
        return None
