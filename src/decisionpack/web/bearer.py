"""Bearer tokens and rate limits, checked before a request's body is read."""

import time

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from decisionpack.errors import LedgerError
from decisionpack.project import Project
from decisionpack.service.team import Token, Tokens

OPENAPI = "/api/v1/openapi.json"
# Where a request's own view of the project is kept.
SCOPE_KEY = "dpack.project"


class Bearer:
    def __init__(self, app: ASGIApp, project: Project, per_minute: int) -> None:
        self._app = app
        self._project = project
        self._per_minute = per_minute
        self._buckets: dict[Token, tuple[float, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_guarded = (
            scope["type"] == "http" and scope["path"].startswith(("/api/", "/mcp")) and scope["path"] != OPENAPI
        )
        refusal = await self._refusal(scope) if is_guarded else None
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, scope: Scope) -> JSONResponse | None:
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        try:
            token = await run_in_threadpool(Tokens(self._project.database).holder, secret.strip())
        except LedgerError:
            return JSONResponse({"error": "The server can't reach its database. Try again shortly."}, 503)
        if not token or scheme.casefold() != "bearer":
            message = "The token is missing, wrong or revoked. `dpack token create` makes one."
            return JSONResponse({"error": message}, 401, {"WWW-Authenticate": "Bearer"})
        left, then = self._buckets.get(token, (self._per_minute, time.monotonic()))
        left = min(left + ((now := time.monotonic()) - then) * self._per_minute / 60, self._per_minute)
        self._buckets[token] = left - (left >= 1), now
        if left < 1:
            return JSONResponse(
                {"error": f"Over {self._per_minute} requests a minute. Slow down."}, 429, {"Retry-After": "1"}
            )
        scope[SCOPE_KEY] = self._project.for_token(token)
        return None
