"""Decisions: searching them, their history, and changing one."""

from urllib.parse import urlencode

from fastapi import APIRouter
from starlette.responses import RedirectResponse, Response

from decisionpack.errors import InputError, RefusedError
from decisionpack.model import Entry
from decisionpack.service.completion import failed_packs
from decisionpack.web.inbox import PAGE_SIZE, PageNumber, Submitted, Visiting, answer_in, text_of
from decisionpack.web.rendering import page as render

_MOST_FILTERED = 5000
router = APIRouter(include_in_schema=False)


@router.get("/decisions")
def decisions(visit: Visiting, q: str = "", module: str = "", layer: str = "", page: PageNumber = 1) -> Response:
    def fits(entry: Entry) -> bool:
        in_module = not module or module.strip().casefold() in map(str.casefold, entry.question.modules)
        return in_module and (not layer or bool(entry.decision and layer in entry.decision.layers))

    start = (page - 1) * PAGE_SIZE
    if module or layer:
        found = list(filter(fits, visit.ledger.search(q, _MOST_FILTERED)))[start : start + PAGE_SIZE + 1]
    else:
        found = visit.ledger.search(q, PAGE_SIZE + 1, start)
    asked = {"q": q, "module": module, "layer": layer}
    return render(
        "decisions",
        200,
        found=found[:PAGE_SIZE],
        has_more=len(found) > PAGE_SIZE,
        number=page,
        query=urlencode(asked),
        **asked,
    )


@router.get("/decisions/{name}")
def decision(name: str, visit: Visiting) -> Response:
    return _decision(name, visit, 200, problem="", sent={})


def _decision(name: str, visit: Visiting, status: int, **more: object) -> Response:
    entry = visit.ledger.get(name)
    history, stale = visit.ledger.events(entry.uid), visit.ledger.stale(entry.uid)
    more["notices"] = failed_packs(visit.project, visit.ledger)
    return render("decision", status, csrf=visit.csrf, entry=entry, history=history, stale=stale, **more)


@router.post("/decisions/{name}")
def supersede(name: str, visit: Visiting, form: Submitted) -> Response:
    entry = visit.ledger.get(name)
    try:
        if not entry.decision or entry.decision.id != text_of(form, "standing"):
            raise RefusedError("The decision changed after you opened this page. Read it again; your draft is kept.")
        visit.decider.supersede(answer_in(form, entry))
    except (InputError, RefusedError) as error:
        return _decision(name, visit, 409 if isinstance(error, RefusedError) else 422, problem=str(error), sent=form)
    return RedirectResponse(f"/decisions/{entry.uid}?saved={entry.uid}", 303)
