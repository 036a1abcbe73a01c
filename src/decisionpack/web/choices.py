"""What agents settled by themselves: keeping, changing or letting go of several with one save."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse, Response

from decisionpack.errors import InputError, RefusedError
from decisionpack.model import Entry
from decisionpack.service.choices import following_the_code, keep_up
from decisionpack.web import answer_form
from decisionpack.web.visits import PAGE_SIZE, Submitted, Visit, Visiting

router = APIRouter(include_in_schema=False)


@router.get("/choices")
def choices(visit: Visiting, saved: Annotated[tuple[str, ...], Query()] = ()) -> Response:
    return _choices(visit, saved, FormData(), {})


@router.post("/choices")
def settle(visit: Visiting, form: Submitted) -> Response:
    """One that can't be saved holds back no other."""
    saved, errors = [], {}
    for entry in visit.ledger.by_uid([str(uid) for uid in form.getlist("shown")]):
        fields = _fields_of(entry, form)
        words = answer_form.keep_words(visit, entry, fields)
        if not fields.get("choice"):
            continue
        try:
            saved.append(answer_form.submit(visit, answer_form.submission_in(fields, entry), fields).uid)
            words.clear()
        except (InputError, RefusedError) as error:
            errors[entry.uid] = error
    if errors:
        return _choices(visit, saved, form, errors, max(map(answer_form.status_of, errors.values())))
    if not saved:
        return _choices(visit, saved, form, {}, 422, "Nothing was marked, so nothing was decided.")
    return RedirectResponse("/choices?" + "&".join(f"saved={uid}" for uid in saved), 303)


def _fields_of(entry: Entry, form: FormData) -> FormData:
    """Each choice has the fields of an answer's form, with its id after their names."""
    suffix = f".{entry.uid}"
    return FormData([(name.removesuffix(suffix), text) for name, text in form.multi_items() if name.endswith(suffix)])


def _choices(
    visit: Visit,
    saved: Sequence[str],
    form: FormData,
    errors: Mapping[str, InputError | RefusedError],
    status: int = 200,
    problem: str = "",
) -> Response:
    keep_up(visit.project.as_agent("dpack", "web"))
    following = following_the_code(visit.ledger)
    undecided = [entry for entry in following if entry.is_open]
    cards = [_card(visit, entry, form, errors.get(entry.uid)) for entry in undecided[:PAGE_SIZE]]
    shown = {card["entry"].uid for card in cards}
    return visit.page(
        "choices",
        status,
        cards=cards,
        more=len(undecided) - len(cards),
        redos=[entry for entry in following if entry.redo and entry.uid not in saved],
        saved=visit.ledger.by_uid(saved),
        problems=[problem, *(str(error) for uid, error in errors.items() if uid not in shown)],
    )


def _card(visit: Visit, entry: Entry, form: FormData, error: InputError | RefusedError | None) -> dict[str, Any]:
    if not error:
        return answer_form.shown(visit, entry, None) | {"problem": ""}
    shown = answer_form.shown(visit, entry, _fields_of(entry, form), answer_form.objections_in(error))
    return shown | {"problem": str(error)}
