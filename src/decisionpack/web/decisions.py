"""Decisions: finding them, recording one, their history, and changing one."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse, Response

from decisionpack.errors import InputError, RefusedError
from decisionpack.formats.prompt import parse_statement
from decisionpack.model import Entry
from decisionpack.service.aftermath import aftermath
from decisionpack.service.completion import failed_packs
from decisionpack.service.inbox import strays
from decisionpack.service.objections import Objection
from decisionpack.service.previews import Preview, keys_of
from decisionpack.web import answer_form
from decisionpack.web.visits import PAGE_SIZE, PageNumber, Submitted, Visit, Visiting, text_of

router = APIRouter(include_in_schema=False)


@router.get("/decisions")
def decisions(visit: Visiting, q: str = "", module: str = "", layer: str = "", page: PageNumber = 1) -> Response:
    return _decisions(visit, q, module, layer, page)


def _decisions(
    visit: Visit, q: str = "", module: str = "", layer: str = "", page: int = 1, status: int = 200, **more: Any
) -> Response:
    found = visit.ledger.find(q, module, layer, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE)
    is_loose = not found and page == 1 and not (module or layer)
    asked = {"q": q, "module": module, "layer": layer}
    return visit.page(
        "decisions",
        status,
        # With no decision that has every word, those that share some.
        found=visit.ledger.search(q, PAGE_SIZE) if is_loose else found[:PAGE_SIZE],
        has_more=len(found) > PAGE_SIZE,
        number=page,
        query=urlencode(asked),
        **asked | {"problem": "", "typed": {}, "warned": ""} | more,
    )


@router.post("/decisions")
def record(visit: Visiting, form: Submitted) -> Response:
    def listed(name: str) -> list[str]:
        return text_of(form, name).replace(",", " ").split()

    written = {name: text_of(form, name) for name in ("text", "reason", "modules")} | {
        "paths": text_of(form, "paths").split()
    }
    rules = [{kind: listed(kind)} for kind in ("forbid_dependency", "forbid_import") if listed(kind)]
    try:
        return _saved(answer_form.submit(visit, parse_statement(written | {"rules": rules}), form))
    except (InputError, RefusedError) as error:
        warned = answer_form.keys_seen(form, answer_form.objections_in(error))
        return _decisions(visit, status=answer_form.status_of(error), problem=str(error), typed=form, warned=warned)


@router.get("/decisions/{name}")
def decision(name: str, visit: Visiting, saved: str = "", change: bool = False) -> Response:
    return _decision(visit, visit.ledger.get(name), 200, None, problem="", is_saved=bool(saved), is_changing=change)


def _decision(
    visit: Visit, entry: Entry, status: int, sent: FormData | None, objections: Sequence[Objection] = (), **more: Any
) -> Response:
    rules = entry.decision.rules if entry.decision else ()
    preview = Preview(visit.project.root, rules)
    return visit.page(
        "decision",
        status,
        history=visit.ledger.events(entry.uid),
        stale=visit.ledger.stale(entry.uid),
        notices=[
            *aftermath(visit.ledger, [entry] if more["is_saved"] else []),
            *failed_packs(visit.project, visit.ledger),
        ],
        stray=strays(visit.project.root, [entry]).get(entry.uid),
        today=preview.of(rules),
        shown=" ".join(keys_of(preview.places(rules))),
        can_accept=bool(entry.decision and preview.unaccepted(entry.decision)),
        **answer_form.shown(visit, entry, sent, objections) | more,
    )


@router.post("/decisions/{name}")
def change(name: str, visit: Visiting, form: Submitted) -> Response:
    entry, action = visit.ledger.get(name), form.get("action")
    try:
        if not entry.decision or entry.decision.id != text_of(form, "standing"):
            if _is_a_second_click(visit, entry, form):
                return _saved(entry)
            raise RefusedError("The decision changed after you opened this page. Read it again; your words are kept.")
        if action == "revoke":
            visit.decider.revoke(entry.uid, text_of(form, "why"))
        elif action == "accept":
            visit.decider.accept(entry.uid, text_of(form, "shown").split() if "shown" in form else None)
        elif action == "keep":
            visit.decider.keep(entry.uid)
        else:
            words = answer_form.keep_words(visit, entry, form)
            answer_form.submit(visit, answer_form.submission_in(form, entry, supersedes=True), form)
            words.clear()
    except (InputError, RefusedError) as error:
        shown: dict[str, Any] = {"problem": str(error), "is_saved": False, "is_changing": action in (None, "answer")}
        return _decision(
            visit, visit.ledger.get(name), answer_form.status_of(error), form, answer_form.objections_in(error), **shown
        )
    return _saved(entry)


def _is_a_second_click(visit: Visit, entry: Entry, form: FormData) -> bool:
    made = entry.decision
    if not made or made.saved_by != visit.ledger.actor.name or form.get("standing") not in made.supersedes:
        return False
    if form.get("action") == "revoke":
        return made.revokes
    choices = [str(index + 1) for index in made.chosen] or ["dismiss" if made.dismissed else "own"]
    return form.getlist("choice") == choices and (choices != ["own"] or text_of(form, "text") == made.text)


def _saved(entry: Entry) -> Response:
    return RedirectResponse(f"/decisions/{entry.uid}?saved={entry.uid}", 303)
