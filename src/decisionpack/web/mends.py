"""The edits that reviews have left to agents, and turning one down."""

from fastapi import APIRouter
from starlette.responses import RedirectResponse, Response

from decisionpack.service.mends import mends_here, turn_down
from decisionpack.web.visits import Submitted, Visiting, text_of

router = APIRouter(include_in_schema=False)


@router.get("/mends")
def mends(visit: Visiting, saved: str = "") -> Response:
    here = mends_here(visit.project, visit.ledger)
    waiting = [mend for mend in here if not mend.turned_down_by]
    return visit.page("mends", waiting=waiting, turned_down=[mend for mend in here if mend.turned_down_by], saved=saved)


@router.post("/mends/{name}/turn-down")
def turn_one_down(visit: Visiting, name: str, form: Submitted) -> Response:
    turn_down(visit.project, "web", name, text_of(form, "reason"))
    return RedirectResponse(f"/mends?saved={name}", 303)
