"""The inbox: reading questions, and answering them."""

from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from decisionpack.errors import InputError, RefusedError
from decisionpack.model import Answer, Entry, Model
from decisionpack.service.completion import failed_packs
from decisionpack.service.precedents import with_precedents
from decisionpack.service.scanning import coverage
from decisionpack.web.rendering import page
from decisionpack.web.sessions import Visit, same

PAGE_SIZE = 30
router = APIRouter(include_in_schema=False)


def _visit(request: Request) -> Visit:
    visit: Visit = request.app.state.sessions.visit(request)
    return visit


Visiting = Annotated[Visit, Depends(_visit)]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]


async def _form(request: Request, visit: Visiting) -> FormData:
    form = await request.form(max_files=0)
    if not same(str(form.get("csrf", "")), visit.csrf):
        raise HTTPException(403, "This form is from another session. Go back, reload the page, and send it again.")
    return form


Submitted = Annotated[FormData, Depends(_form)]


class View(Model):
    """Which part of the queue is shown. Every link and form of the inbox keeps it."""

    severity: str
    module: str
    page: int

    def query(self, **changes: Any) -> str:
        return urlencode({key: value for key, value in (self.model_dump() | changes).items() if value not in ("", 1)})


def _view(severity: str = "", module: str = "", page: PageNumber = 1) -> View:
    return View(severity=severity, module=module.strip(), page=page)


Viewing = Annotated[View, Depends(_view)]


def _queue(visit: Visit, view: View) -> dict[str, Any]:
    position = visit.ledger.position()
    found = visit.ledger.queue(view.severity, view.module, (view.page - 1) * PAGE_SIZE, PAGE_SIZE + 1)
    return {
        "view": view,
        "position": position,
        "queue": found[:PAGE_SIZE],
        "has_more": len(found) > PAGE_SIZE,
        "counts": visit.ledger.open_counts(),
    }


@router.get("/")
def inbox(request: Request, view: Viewing, token: str | None = None, saved: str = "") -> Response:
    if token is not None:
        signed_in: Response = request.app.state.sessions.sign_in(request, token)
        return signed_in
    visit = _visit(request)
    queue = _queue(visit, view)
    first = next((entry for entry in queue["queue"] if not entry.damaged), None)
    return _inbox(
        visit, queue, first, saved=visit.decider.with_contradictions(visit.ledger.get(saved)) if saved else None
    )


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    token = text_of(await request.form(max_files=0), "token")
    signed_in: Response = await run_in_threadpool(request.app.state.sessions.sign_in, request, token)
    return signed_in


@router.get("/questions/{name}")
def question(name: str, visit: Visiting, view: Viewing) -> Response:
    return _inbox(visit, _queue(visit, view), visit.ledger.get(name), is_opened=True)


def unreviewed(visit: Visit) -> str:
    try:
        covered = coverage(visit.project, visit.ledger)
    except InputError as error:
        return str(error)
    return str(covered) if covered.unread_documents else ""


def _inbox(visit: Visit, queue: dict[str, Any], entry: Entry | None, status: int = 200, **more: Any) -> Response:
    entry = entry and with_precedents(visit.project, visit.ledger, entry)
    usual: dict[str, Any] = {"saved": None, "is_opened": False, "problem": "", "sent": {}}
    # Reading the plan takes time, and only an empty inbox could pass for an all-clear.
    usual["unreviewed"] = "" if entry else unreviewed(visit)
    usual["notices"] = failed_packs(visit.project, visit.ledger)
    return page("inbox", status, csrf=visit.csrf, entry=entry, **queue, **usual | more)


@router.get("/live")
def live(visit: Visiting, view: Viewing, position: int, current: str = "", wording: str = "") -> Response:
    """The queue and the open question's state, once anything has changed. The form itself is never replaced."""
    if position == visit.ledger.position():
        return Response(status_code=204)
    return page("live", **_queue(visit, view), entry=visit.ledger.get(current) if current else None, wording=wording)


@router.post("/questions/{name}")
def answer(name: str, visit: Visiting, view: Viewing, form: Submitted) -> Response:
    entry = visit.ledger.get(name)
    try:
        if form.get("action") == "defer":
            visit.decider.defer(entry.uid, text_of(form, "reason"))
        else:
            visit.decider.answer([answer_in(form, entry)])
    except (InputError, RefusedError) as error:
        status = 409 if isinstance(error, RefusedError) else 422
        return _inbox(
            visit, _queue(visit, view), visit.ledger.get(name), status, is_opened=True, problem=str(error), sent=form
        )
    return RedirectResponse(f"/?{view.query(saved=entry.uid)}", 303)


def text_of(form: FormData, name: str) -> str:
    return str(form.get(name, "")).replace("\r\n", "\n").strip()


def answer_in(form: FormData, entry: Entry) -> Answer:
    choice, text = text_of(form, "choice"), text_of(form, "text")
    answer = Answer(question=entry.uid, reason=text_of(form, "reason"), wording=text_of(form, "wording"))
    if choice == "dismiss":
        return answer.but(dismiss=True)
    if choice in ("", "own"):
        return answer.but(text=text)
    needs_text = {str(number): option.asks_for for number, option in enumerate(entry.question.options, 1)}
    if needs_text.get(choice) and not text:
        raise InputError(f"That option needs {needs_text[choice]}. Write it under “Your words”.")
    # Words beside an option that takes none are kept, as part of the note.
    return (
        answer.but(choice=choice, text=text)
        if needs_text.get(choice)
        else answer.but(choice=choice, reason=f"{text}\n{answer.reason}".strip())
    )


@router.get("/review")
def review(visit: Visiting, view: Viewing) -> Response:
    advised = [
        (entry, entry.question.options[advice.option])
        for entry in _queue(visit, view)["queue"]
        if (advice := entry.question.recommendation) and not entry.question.options[advice.option].asks_for
    ]
    return page("review", csrf=visit.csrf, view=view, advised=advised)


@router.post("/review")
def accept(visit: Visiting, view: Viewing, form: Submitted) -> Response:
    ticked = ([*str(value).split("."), "", ""] for value in form.getlist("accept"))
    answers = [Answer(question=uid, choice=choice, wording=wording) for uid, choice, wording, *_ in ticked]
    if not answers:
        raise InputError("Nothing was ticked, so nothing was decided.")
    visit.decider.answer(answers)
    return RedirectResponse(f"/?{view.query(page=1)}", 303)
