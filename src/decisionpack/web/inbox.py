"""The inbox: reading questions, and answering them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse, Response

from decisionpack.errors import InputError, RefusedError
from decisionpack.model import Entry
from decisionpack.service.aftermath import aftermath
from decisionpack.service.choices import keep_up
from decisionpack.service.completion import failed_packs
from decisionpack.service.dialogs import offer_for
from decisionpack.service.drafts import turn_of
from decisionpack.service.inbox import edition_of_plans, read_plans
from decisionpack.service.objections import Objection
from decisionpack.service.precedents import with_contradictions
from decisionpack.service.submissions import Submission
from decisionpack.web import answer_form
from decisionpack.web.board import Card, Queue, View
from decisionpack.web.visits import PAGE_SIZE, PageNumber, Submitted, Visit, Visiting, sessions_of, text_of, visit_of

router = APIRouter(include_in_schema=False)


def _view(severity: str = "", module: str = "", state: str = "", q: str = "", page: PageNumber = 1) -> View:
    return View(severity=severity, module=module.strip(), state=state, q=q.strip()[:200], page=page)


Viewing = Annotated[View, Depends(_view)]


def _listing(visit: Visit, queue: Queue, view: View, entry: Entry | None) -> dict[str, Any]:
    """The page of the list that holds `entry`, if the view has it."""
    before, place, after = queue.around(entry.uid, view) if entry else (None, None, None)
    view = view if place is None else view.but(page=place // PAGE_SIZE + 1)
    counts = queue.counts(view)
    return {
        "view": view,
        "position": queue.position,
        "queue": visit.ledger.by_uid([card.uid for card in _page_of(queue, view)]),
        "has_more": counts.shown > view.page * PAGE_SIZE,
        "counts": counts,
        "choices": queue.choices,
        "neighbours": {"previous": before, "next": after},
    }


def _page_of(queue: Queue, view: View) -> list[Card]:
    return list(islice(queue.shown(view), (view.page - 1) * PAGE_SIZE, view.page * PAGE_SIZE))


def follow_the_files(visit: Visit) -> None:
    """The plan and the code may have been edited since the last page."""
    edition = visit.kept("edition", lambda: edition_of_plans(visit.project, visit.ledger))
    if edition != visit.board.edition:
        read_plans(visit.project)
        visit.board.edition = edition
    if visit.board.current(visit.ledger).choices:
        keep_up(visit.project.as_agent("dpack", "web"))


@router.get("/")
def inbox(request: Request, view: Viewing, token: str | None = None, saved: str = "") -> Response:
    if token is not None:
        return sessions_of(request).sign_in(request, token)
    visit = visit_of(request)
    visit.decider.catch_up()
    follow_the_files(visit)
    # Reading the plan takes time, and only an empty inbox could pass for an all-clear.
    notices = [] if visit.board.current(visit.ledger).cards else visit.plan_notices()
    queue = visit.board.current(visit.ledger)
    view = view if _page_of(queue, view) else view.but(page=1)
    first = next((card for card in _page_of(queue, view) if card.can_be_answered), None)
    return _inbox(visit, view, visit.ledger.get(first.uid) if first else None, saved=saved, about_the_plan=notices)


@router.get("/questions/{name}")
def question(name: str, visit: Visiting, view: Viewing, saved: str = "") -> Response:
    follow_the_files(visit)
    entry = visit.ledger.get(name)
    if entry.is_open and entry.question.is_a_choice:
        return RedirectResponse(f"/choices#{entry.uid}", 303)
    # A notification may be opened after the answer.
    if entry.decision and not saved and not visit.draft(entry).words():
        return RedirectResponse(f"/decisions/{entry.uid}", 303)
    return _inbox(visit, view, entry, saved=saved)


def _inbox(
    visit: Visit,
    view: View,
    entry: Entry | None,
    status: int = 200,
    *,
    saved: str = "",
    sent: FormData | None = None,
    objections: Sequence[Objection] = (),
    **more: Any,
) -> Response:
    values: dict[str, Any] = {"entry": None, "problem": "", "about_the_plan": [], **more}
    entry = entry and _with_its_reason(visit, entry)
    values |= _listing(visit, visit.board.current(visit.ledger), view, entry)
    values |= answer_form.shown(visit, entry, sent, objections) if entry else {}
    values["saved"] = with_contradictions(visit.project, visit.ledger, visit.ledger.get(saved)) if saved else None
    notices = aftermath(visit.ledger, [values["saved"]]) if saved else []
    return visit.page("inbox", status, notices=[*notices, *failed_packs(visit.project, visit.ledger)], **values)


def _with_its_reason(visit: Visit, entry: Entry) -> Entry:
    if entry.status not in ("deferred", "withdrawn"):
        return entry
    reasons = [event.data.get("reason", "") for event in visit.ledger.events(entry.uid) if event.type == entry.status]
    return entry.but(remark="".join(reasons[-1:]))


@router.get("/live")
def live(visit: Visiting, view: Viewing, position: int, current: str = "", wording: str = "") -> Response:
    """The queue and the open question's state, once anything has changed. The form itself is never replaced."""
    if position == visit.ledger.position():
        return Response(status_code=204)
    queue = visit.board.current(visit.ledger)
    entry = _with_its_reason(visit, visit.ledger.get(current)) if current else None
    return visit.page("live", **_listing(visit, queue, view, entry), entry=entry, wording=wording)


@router.post("/drafts/{name}")
def draft(name: str, visit: Visiting, form: Submitted) -> Response:
    entry = visit.ledger.get(name)
    if form.get("turn") != turn_of(entry):
        return Response(status_code=409)
    visit.draft(entry).update(form)
    return Response(status_code=204)


@router.post("/questions/{name}")
def answer(name: str, visit: Visiting, view: Viewing, form: Submitted) -> Response:
    entry = visit.ledger.get(name)
    _, place, _ = visit.board.current(visit.ledger).around(entry.uid, view)
    words = answer_form.keep_words(visit, entry, form)
    try:
        if form.get("action") == "defer":
            visit.decider.defer(entry.uid, text_of(form, "reason"))
            words.clear("reason")
        elif note := text_of(form, "offer"):
            offer = offer_for(visit.ledger, entry)
            if not offer or offer.note.uid != note:
                raise RefusedError("Nothing was saved, since that answer is no longer on offer.")
            offer = replace(offer, answer=offer.answer.but(wording=text_of(form, "wording")))
            answer_form.submit(visit, offer.submission, form)
        else:
            submission = answer_form.submission_in(form, entry)
            answer_form.submit(visit, submission, form)
            words.clear(*_boxes_used_by(submission))
            if submission.remark:
                return RedirectResponse(f"/questions/{entry.uid}?{view.query(saved=entry.uid)}", 303)
    except (InputError, RefusedError) as error:
        status, objections = answer_form.status_of(error), answer_form.objections_in(error)
        return _inbox(visit, view, visit.ledger.get(name), status, problem=str(error), sent=form, objections=objections)
    return RedirectResponse(f"{_next_after(visit, view, entry, place)}?{view.query(saved=entry.uid)}", 303)


def _boxes_used_by(submission: Submission) -> tuple[str, ...]:
    """What is no part of the answer is kept. None at all stands for every box."""
    if submission.remark:
        return ("text",)
    if submission.typed.dismiss:
        return ("reason",)
    return () if submission.typed.choice else ("text", "reason")


def _next_after(visit: Visit, view: View, entry: Entry, place: int | None) -> str:
    """The question that has moved up into its place in the list. Past the end, the first again."""
    cards = list(visit.board.current(visit.ledger).shown(view))
    start = (view.page - 1) * PAGE_SIZE if place is None else place
    others = [card for card in (*cards[start:], *cards[:start]) if card.uid != entry.uid and card.can_be_answered]
    following = next((card for card in others if card.kind.state == "pending"), next(iter(others), None))
    return f"/questions/{following.uid}" if following else "/"
