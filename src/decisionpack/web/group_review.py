"""Accepting many recommendations at once, and confirming what a review found to be settled."""

from dataclasses import dataclass
from itertools import islice

from fastapi import APIRouter
from starlette.responses import Response

from decisionpack.errors import InputError
from decisionpack.model import Answer, Entry, Hint, Option, letter
from decisionpack.service.inbox import recommended
from decisionpack.service.precedents import contradictions
from decisionpack.service.previews import of_options
from decisionpack.service.submissions import Submission
from decisionpack.web.inbox import Viewing
from decisionpack.web.visits import Submitted, Visit, Visiting

# Nobody reads more in one sitting. The rest come up once these are decided.
_MOST = 300
router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Offer:
    entry: Entry
    option: Option
    preview: str
    against: list[Hint]

    @property
    def choice(self) -> str:
        return letter(self.entry.question.options.index(self.option))

    @property
    def needs_its_own_tick(self) -> bool:
        return self.entry.status == "deferred" or bool(self.against)


@router.get("/review")
def review(visit: Visiting, view: Viewing) -> Response:
    queue = visit.board.current(visit.ledger)
    uids = [card.uid for card in islice((card for card in queue.shown(view) if card.kind.is_advised), _MOST)]
    advised = [(entry, option) for entry in visit.ledger.by_uid(uids) if (option := recommended(entry))]
    previews = of_options(visit.project, [option for _, option in advised])
    offers = [_offer(visit, *pair, preview) for pair, preview in zip(advised, previews, strict=True)]
    return visit.page("review", view=view, offers=offers, more=queue.counts(view).advised - len(uids))


def _offer(visit: Visit, entry: Entry, option: Option, preview: str) -> Offer:
    chosen = [entry.question.options.index(option)]
    return Offer(entry, option, preview, contradictions(visit.project, visit.ledger, entry.question, only=chosen))


@router.post("/review")
def accept(visit: Visiting, view: Viewing, form: Submitted) -> Response:
    # A question, its option, its wording, its status as shown, and then the contradictions that were shown.
    ticked = [[*str(value).split("."), "", "", ""] for value in form.getlist("accept")]
    if not ticked:
        raise InputError("Nothing was ticked, so nothing was decided.")
    unmarked = visit.ledger.by_uid([uid for uid, _, _, shown_as, *_ in ticked if shown_as == "pending"])
    deferred = {entry.uid: entry.id for entry in unmarked if entry.status == "deferred"}
    outcome, refusals = visit.decider.submit_each(
        (Submission(Answer(question=uid, choice=choice, wording=wording)), warned)
        for uid, choice, wording, _, *warned in ticked
        if uid not in deferred
    )
    refusals += [f"{name} was deferred meanwhile, so it stays open." for name in deferred.values()]
    return visit.page("reviewed", view=view.but(page=1), outcome=outcome, refusals=refusals)
