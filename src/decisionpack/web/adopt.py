"""Adopting what the documents decide. Only what the page showed is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from fastapi import APIRouter
from starlette.datastructures import FormData
from starlette.responses import RedirectResponse, Response

from decisionpack.errors import InputError, RefusedError
from decisionpack.formats.areas import area_of, areas_touched
from decisionpack.model import Stated, digest
from decisionpack.service import adoption
from decisionpack.service.adoption import Ending, Offer, Survey
from decisionpack.service.census import has_a_checkout
from decisionpack.service.previews import among, keys_of
from decisionpack.web.visits import Submitted, Visit, Visiting, text_of

_MOST_SHOWN = 100
_LOOK_AGAIN = "This is not what the page showed before. Look at what it flags and at any doubt, then adopt again."
router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Card:
    """`offer` is the `proposed` one with the person's edits. `fate` is drop or later, or empty for one to adopt."""

    key: str
    proposed: Offer
    offer: Offer
    fate: str
    problem: str

    @property
    def area(self) -> str:
        return area_of(self.proposed.stated.paths, self.proposed.stated.modules)

    @property
    def seen(self) -> str:
        return _seen(self.offer)


@router.get("/adopt")
def proposals(
    visit: Visiting, area: str = "", adopted: int | None = None, dropped: int = 0, revoked: int = 0, gone: int = 0
) -> Response:
    if not has_a_checkout(visit.project):
        return visit.page("adopt", found=None)
    found = adoption.survey(visit.project, visit.ledger)
    waiting = [one for one in found.waiting if not area or area in areas_touched(one.paths, one.modules)]
    return visit.page(
        "adopt",
        found=found,
        area=area,
        cards=_cards(visit, found, adoption.by_area(waiting)[:_MOST_SHOWN], FormData()),
        endings={} if area else _endings(found),
        is_exported=visit.project.exports_at_once,
        more=len(waiting[_MOST_SHOWN:]),
        sent=FormData(),
        done=None if adopted is None else {"adopted": adopted, "dropped": dropped, "revoked": revoked, "gone": gone},
    )


@router.post("/adopt")
def adopt(visit: Visiting, form: Submitted) -> Response:
    if not has_a_checkout(visit.project):
        raise RefusedError("Nothing was saved: this server has no checkout of the project. Run `dpack adopt` in yours.")
    found, shown = adoption.survey(visit.project, visit.ledger), set(form.getlist("shown"))
    waiting = [stated for stated in adoption.by_area(found.waiting) if _key(found, stated) in shown]
    cards = _cards(visit, found, waiting, form)
    endings = {key: ending for key, ending in _endings(found).items() if key in shown}
    if any(card.problem for card in cards):
        return visit.page(
            "adopt", 422, found=found, area="", cards=cards, endings=endings, more=0, sent=form, done=None
        )
    dropped = [card.proposed.stated for card in cards if card.fate == "drop"]
    adopted = adoption.adopt(visit.decider, [card.offer for card in cards if not card.fate], dropped)
    ended, kept = ([one for key, one in endings.items() if _fate(form, key) == fate] for fate in ("", "keep"))
    revoked = adoption.end(visit.decider, ended, kept)
    gone = len(shown) - len(cards) - len(endings)
    done = {"adopted": len(adopted), "dropped": len(dropped), "revoked": len(revoked), "gone": gone}
    return RedirectResponse(f"/adopt?{urlencode(done)}", 303)


def _cards(visit: Visit, found: Survey, waiting: Sequence[Stated], form: FormData) -> list[Card]:
    keys = [_key(found, stated) for stated in waiting]
    edits = [_edited(stated, key, form) for stated, key in zip(waiting, keys, strict=True)]
    offers = found.offers(visit.project.root, [*waiting, *(stated for stated, _ in edits)])
    cards = []
    for key, proposed, offer, (_, problem) in zip(keys, offers, offers[len(keys) :], edits, strict=False):
        if form and not problem and not _was_seen(offer, proposed, text_of(form, f"seen.{key}")):
            problem = _LOOK_AGAIN
        fate = _fate(form, key)
        cards.append(Card(key, proposed, offer, fate, "" if fate else problem))
    return cards


def _edited(stated: Stated, key: str, form: FormData) -> tuple[Stated, str]:
    """Also returns what is wrong with the edits."""
    if not form:
        return stated, ""
    text, globs = text_of(form, f"text.{key}"), text_of(form, f"paths.{key}").split()
    stated = stated.but(core=f"core.{key}" in form, rules=() if f"unchecked.{key}" in form else stated.rules)
    try:
        if text.split() != stated.text.split():
            stated = adoption.reworded(stated, text)
        if globs != " ".join(stated.paths).split():
            stated = adoption.rescoped(stated, globs)
    except InputError as error:
        return stated, str(error)
    return stated, ""


def _fate(form: FormData, key: str) -> str:
    """With both ticked, the one that can be undone."""
    return next((fate for fate in ("later", "drop", "keep") if f"{fate}.{key}" in form), "")


def _was_seen(offer: Offer, proposed: Offer, seen: str) -> bool:
    """An edit needs no second look if it brings no new place and no new doubt."""
    if seen == _seen(offer):
        return True
    flags_no_more = among(offer.places, keys_of(proposed.places)) == offer.places
    loses_no_rule = len(offer.rules_kept) == len(offer.stated.rules)
    return seen == _seen(proposed) and flags_no_more and loses_no_rule and offer.doubt in ("", proposed.doubt)


def _seen(offer: Offer) -> str:
    return digest(sorted(keys_of(offer.places)), offer.doubt, len(offer.rules_kept))[:16]


def _key(found: Survey, stated: Stated) -> str:
    """It changes with anything that adopting would do, but not when its quotes only move."""
    replaced = [entry.decision.id for entry in found.replaced_by(stated) if entry.decision]
    said = stated.model_dump_json(exclude={"place", "other_places"})
    return digest(said, [(place.path, place.quote) for place in stated.places], replaced)[:16]


def _endings(found: Survey) -> dict[str, Ending]:
    return {digest(one.entry.decision.id, one.why)[:16]: one for one in found.outdated if one.entry.decision}
