"""Signing a person in: a token is exchanged for a session's HttpOnly cookie, and every form carries proof of it."""

import hmac
import re
import secrets
from urllib.parse import quote, unquote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from decisionpack.project import Project
from decisionpack.service.team import SESSION_LASTS, Tokens

_WANTED = "dpack_wanted"
_OUR_PAGE = re.compile(r"/(?:questions|choices|decisions|overview|review)\b[!-~]*")
_HOW = "Open the address that `dpack serve` printed, or sign in with a person's token."


class Sessions:
    """`token` is this process's own, for whoever started it. A person's stored token works on every replica."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.token = secrets.token_urlsafe(32)
        self._own_sessions: set[str] = set()

    def sign_in(self, request: Request, token: str) -> Response:
        wanted = unquote(request.cookies.get(_WANTED, ""))
        response = RedirectResponse(wanted if _OUR_PAGE.fullmatch(wanted) else "/", 303)
        response.delete_cookie(_WANTED)
        is_secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
        seconds = int(SESSION_LASTS.total_seconds())
        response.set_cookie(
            _cookie(request), self._open(token), seconds, httponly=True, samesite="lax", secure=is_secure
        )
        return response

    def sign_out(self, request: Request) -> Response:
        session = session_of(request)
        if session in self._own_sessions:
            self._own_sessions.discard(session)
        else:
            Tokens(self._project.database).close_session(session)
        response = RedirectResponse("/", 303)
        response.delete_cookie(_cookie(request))
        return response

    def project_of(self, session: str) -> Project:
        if session in self._own_sessions:
            return self._project
        if token := session and Tokens(self._project.database).holder_of_session(session):
            return self._project.for_token(token)
        why = (
            "Your sign-in has ended: it ran out, its token was revoked, or the server was restarted. "
            if session
            else ""
        )
        raise HTTPException(401, why + _HOW)

    def _open(self, secret: str) -> str:
        if same(secret, self.token):
            self._own_sessions.add(session := secrets.token_urlsafe(32))
            return session
        tokens = Tokens(self._project.database)
        token = tokens.holder(secret, even_if_revoked=True)
        if not token:
            why = "This server doesn't know that token. The one in its printed address changes at each start."
        elif token.revoked_at:
            why = f"That token was revoked at {token.revoked_at}. `dpack token create` makes a new one."
        elif token.role != "person":
            why = "That is an agent's token, and only a person can sign in. Make one with `--role person`."
        else:
            return tokens.open_session(token)
        raise HTTPException(401, why)


def remember_the_wanted_page(request: Request, response: Response) -> None:
    """A cookie, so that it also works when the person then opens the printed address."""
    # Each form is sent to the address of its own page.
    if _OUR_PAGE.fullmatch(wanted := f"{request.url.path}?{request.url.query}".rstrip("?")):
        response.set_cookie(_WANTED, quote(wanted, safe=""), 3600, httponly=True, samesite="lax")


def session_of(request: Request) -> str:
    return request.cookies.get(_cookie(request), "")


def _cookie(request: Request) -> str:
    """Browsers share cookies between ports. This is the port that the browser sees, the same for all replicas."""
    return f"dpack_{request.url.port or 0}"


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
