"""Decisions: finding them, recording one, their history, and changing one."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Depends
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse, Response

from decisionpack.errors import InputError, RefusedError
from decisionpack.formats.prompt import parse_statement
from decisionpack.model import Entry
from decisionpack.service.aftermath import aftermath
from decisionpack.service.census import Wanted, applies_to, examined
from decisionpack.service.completion import failed_packs
from decisionpack.service.inbox import strays
from decisionpack.service.objections import Objection
from decisionpack.service.previews import Preview, keys_of
from decisionpack.web import answer_form
from decisionpack.web.visits import PAGE_SIZE, PageNumber, Submitted, Visit, Visiting, text_of

router = APIRouter(include_in_schema=False)


def _wanted(q: str = "", module: str = "", layer: str = "", path: str = "", area: str = "", health: str = "") -> Wanted:
    return Wanted(q=q, module=module, layer=layer, path=path.strip(), area=area, health=health)


@router.get("/decisions")
def decisions(visit: Visiting, wanted: Annotated[Wanted, Depends(_wanted)], page: PageNumber = 1) -> Response:
    return _decisions(visit, wanted, page)


def _decisions(visit: Visit, wanted: Wanted, page: int = 1, status: int = 200, **more: Any) -> Response:
    census = visit.census()
    rows, counts = census.find(wanted)
    found = rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    if not rows and page == 1 and wanted.q and wanted == Wanted(q=wanted.q):
        # With no decision that has every word, those that share some.
        found = list(map(census.row_of, visit.ledger.search(wanted.q, PAGE_SIZE)))
    return visit.page(
        "decisions",
        status,
        census=census,
        found=found,
        counts=counts,
        wanted=wanted,
        has_more=len(rows) > page * PAGE_SIZE,
        number=page,
        **{"problem": "", "typed": {}, "warned": ""} | more,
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
        return _decisions(
            visit, Wanted(), status=answer_form.status_of(error), problem=str(error), typed=form, warned=warned
        )


@router.get("/decisions/{name}")
def decision(name: str, visit: Visiting, saved: str = "", change: bool = False, path: str = "") -> Response:
    entry, path = visit.ledger.get(name), path.strip()
    applies = bool(path and applies_to(visit.project, entry, path))
    return _decision(
        visit, entry, 200, None, problem="", is_saved=bool(saved), is_changing=change, path=path, applies=applies
    )


def _decision(
    visit: Visit, entry: Entry, status: int, sent: FormData | None, objections: Sequence[Objection] = (), **more: Any
) -> Response:
    health, why_unknown = examined(visit.project, visit.ledger, [entry])
    rules = entry.decision.rules if entry.decision and health else ()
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
        health=health.get(entry.uid),
        why_unknown=why_unknown,
        today=preview.of(rules),
        shown=" ".join(keys_of(preview.places(rules))),
        can_accept=bool(entry.decision and preview.unaccepted(entry.decision)),
        **answer_form.shown(visit, entry, sent, objections) | {"path": ""} | more,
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
        elif action == "back":
            visit.decider.go_back(entry.uid)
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
