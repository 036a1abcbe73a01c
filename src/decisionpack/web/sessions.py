"""Signing a person in: a token is exchanged for an HttpOnly cookie, and every form carries proof of that cookie."""

import hmac
import secrets
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from decisionpack.ledger import Ledger
from decisionpack.ledger.tokens import Tokens
from decisionpack.project import Project
from decisionpack.service.deciding import Decider


@dataclass(frozen=True)
class Visit:
    project: Project
    decider: Decider
    csrf: str

    @property
    def ledger(self) -> Ledger:
        return self.decider.ledger


class Sessions:
    """`token` is this process's own, for whoever started it. A person's stored token works on every replica."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.token = secrets.token_urlsafe(32)
        self._session = secrets.token_urlsafe(32)

    def sign_in(self, request: Request, token: str) -> Response:
        session = self._session if same(token, self.token) else token
        self._project_of(session)
        response = RedirectResponse("/", 303)
        is_secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
        response.set_cookie(_cookie(request), session, httponly=True, samesite="lax", secure=is_secure)
        return response

    def visit(self, request: Request) -> Visit:
        session = request.cookies.get(_cookie(request), "")
        project = self._project_of(session)
        return Visit(project, Decider(project, "web"), hmac.new(session.encode(), b"csrf", "sha256").hexdigest())

    def _project_of(self, session: str) -> Project:
        if same(session, self._session):
            return self._project
        token = Tokens(self._project.database).holder(session) if session else None
        if token and token.role == "person":
            return self._project.for_token(token)
        raise HTTPException(401, "Open the address that `dpack serve` printed, or sign in with a person's token.")


def _cookie(request: Request) -> str:
    """Browsers share cookies between ports. This is the port that the browser sees, the same for all replicas."""
    return f"dpack_{request.url.port or 0}"


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
