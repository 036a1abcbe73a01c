"""What every page of a signed-in person starts from, and signing in and out."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.responses import Response

from decisionpack.model import Entry
from decisionpack.project import LedgerView, Project
from decisionpack.service.census import Census
from decisionpack.service.completion import Notice
from decisionpack.service.decider import Decider
from decisionpack.service.drafts import Draft
from decisionpack.service.inbox import read_plans
from decisionpack.service.memo import Memo, state_of_the_files
from decisionpack.web.board import Board
from decisionpack.web.pages import page
from decisionpack.web.sessions import Sessions, same, session_of

_Result = TypeVar("_Result")
PAGE_SIZE = 30
router = APIRouter(include_in_schema=False)
PageNumber = Annotated[int, Query(ge=1, le=10**6)]


@dataclass(frozen=True)
class Visit:
    project: Project
    decider: Decider
    csrf: str
    board: Board
    memo: Memo

    @property
    def ledger(self) -> LedgerView:
        return self.decider.ledger

    @cached_property
    def _files(self) -> str:
        return state_of_the_files(self.project, self.ledger)

    def kept(self, name: str, work_out: Callable[[], _Result]) -> _Result:
        return self.memo.of(name, work_out, self.ledger, self._files)

    def census(self) -> Census:
        return self.kept("census", lambda: Census(self.project, self.ledger))

    def plan_notices(self) -> list[Notice]:
        return self.kept("plan notices", lambda: read_plans(self.project))

    def draft(self, entry: Entry) -> Draft:
        return Draft(self.ledger.actor.name, entry)

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        return page(template, status, csrf=self.csrf, person=self.ledger.actor.name, **values)


def sessions_of(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.sessions
    return sessions


def visit_of(request: Request) -> Visit:
    session = session_of(request)
    project = sessions_of(request).project_of(session)
    csrf = hmac.new(session.encode(), b"csrf", "sha256").hexdigest()
    state, name = request.app.state, project.settings.project
    return Visit(project, Decider(project, "web"), csrf, state.boards[name], state.memos[name])


Visiting = Annotated[Visit, Depends(visit_of)]


async def _form(request: Request, visit: Visiting) -> FormData:
    form = await request.form(max_files=0, max_fields=20_000)
    if not same(str(form.get("csrf", "")), visit.csrf):
        raise HTTPException(403, "This form is from another session. Go back, reload the page, and send it again.")
    return form


Submitted = Annotated[FormData, Depends(_form)]


def text_of(form: FormData, name: str) -> str:
    return str(form.get(name, "")).replace("\r\n", "\n").strip()


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    token = text_of(await request.form(max_files=0), "token")
    return await run_in_threadpool(sessions_of(request).sign_in, request, token)


@router.post("/sign-out")
def sign_out(request: Request, _form: Submitted) -> Response:
    return sessions_of(request).sign_out(request)
