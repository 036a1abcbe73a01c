"""The application, and the socket that it listens on."""

import errno
import socket
from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from decisionpack.errors import DecisionPackError, InputError, LedgerError, NotAllowedError, NotFoundError, RefusedError
from decisionpack.mcp.server import build_server
from decisionpack.project import Project
from decisionpack.service.memo import Memo
from decisionpack.web import adopt, api, choices, decisions, group_review, inbox, mends, overview, visits
from decisionpack.web.bearer import OPENAPI, SCOPE_KEY, Bearer
from decisionpack.web.board import Board
from decisionpack.web.guard import Guard
from decisionpack.web.pages import page
from decisionpack.web.sessions import Sessions, remember_the_wanted_page

DEFAULT_PORT = 8347
_STATUSES = {NotFoundError: 404, RefusedError: 409, NotAllowedError: 403, LedgerError: 503}


def create_app(project: Project, sessions: Sessions, hosts: Collection[str], per_minute: int) -> FastAPI:
    # A person's token gives the same tools as an agent's: none answers, and no form is shown.
    tools = build_server(lambda context: context.request.scope[SCOPE_KEY], shows_forms=False)  # type: ignore[union-attr]
    # Stateless, so that any replica can take any request.
    transport = StreamableHTTPSessionManager(tools, json_response=True, stateless=True)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        async with transport.run():
            yield

    app = FastAPI(
        title="decisionpack", version="1", docs_url=None, redoc_url=None, openapi_url=OPENAPI, lifespan=lifespan
    )
    app.state.sessions = sessions
    app.state.boards = defaultdict(Board)
    app.state.memos = defaultdict(Memo)

    @app.get("/health")
    def health() -> dict[str, str]:
        """200 while the database answers, and otherwise 503. It needs no token."""
        try:
            project.as_agent("dpack", "web").position()
        except LedgerError:
            raise HTTPException(503, "The database can't be reached.") from None
        return {"status": "ok"}

    for part in (visits, inbox, group_review, choices, adopt, decisions, mends, overview, api):
        app.include_router(part.router)
    app.router.routes.append(Route("/mcp", StreamableHTTPASGIApp(transport)))
    app.mount("/static", StaticFiles(packages=[("decisionpack.web", "static")]))
    for kind in (DecisionPackError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explained)
    app.add_middleware(Bearer, project=project, per_minute=per_minute)
    app.add_middleware(Guard, hosts=hosts)
    return app


def _explained(request: Request, error: Exception) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)
    message, headers = str(error), None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        message = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:10])
    message = message.encode(errors="replace").decode()
    if request.url.path.startswith(("/api/", "/health")):
        return JSONResponse({"error": message}, status, headers)
    response = page("problem", status, message=message, signed_out=status == 401, person="")
    if status == 401:
        remember_the_wanted_page(request, response)
    return response


def listen(host: str, port: int | None) -> socket.socket:
    """With no port named, take the usual one or else any free one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, DEFAULT_PORT if port is None else port), family=family, backlog=2048)
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE
        if is_taken and port is None:
            return listen(host, 0)
        cure = "Choose another with --port, or leave --port out." if is_taken else "Check --host and --port."
        raise InputError(f"Can't listen on {host}, port {port}: {error.strerror}. {cure}") from None
    # Connections inherit this. Without it, each reply waits 40 ms for an acknowledgement.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
