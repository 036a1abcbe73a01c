"""Accepting many recommendations at once, and confirming what a review found to be settled."""

from dataclasses import dataclass
from itertools import islice

from fastapi import APIRouter
from starlette.responses import Response

from decisionpack.errors import InputError
from decisionpack.language.words import shortened
from decisionpack.model import Answer, Entry, Hint, Option, letter
from decisionpack.service.aftermath import aftermath
from decisionpack.service.inbox import recommended
from decisionpack.service.precedents import contradictions
from decisionpack.service.previews import of_options
from decisionpack.service.rivals import rivals_among
from decisionpack.service.submissions import Submission
from decisionpack.web.inbox import Viewing, follow_the_files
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
    # By id, the other recommendations that contradict it.
    rivals: dict[str, str]
    hesitations: list[str]

    @property
    def choice(self) -> str:
        return letter(self.entry.question.options.index(self.option))

    @property
    def needs_its_own_tick(self) -> bool:
        return bool(self.hesitations or self.against or self.rivals or self.entry.question.replaces)

    @property
    def value(self) -> str:
        """A question, its option, its wording, whether it is shown as untouched, and the contradictions shown."""
        shown_as = "touched" if self.hesitations else "pending"
        warned = [*(hint.id for hint in self.against), *self.rivals]
        return ".".join([self.entry.uid, self.choice, self.entry.question.wording, shown_as, *warned])


@router.get("/review")
def review(visit: Visiting, view: Viewing) -> Response:
    follow_the_files(visit)
    queue = visit.board.current(visit.ledger)
    uids = [card.uid for card in islice((card for card in queue.shown(view) if card.kind.is_advised), _MOST)]
    advised = [(entry, option) for entry in visit.ledger.by_uid(uids) if (option := recommended(entry))]
    previews = of_options(visit.project, [option for _, option in advised])
    rivals = rivals_among(visit.project, advised)
    offers = [
        Offer(entry, option, preview, _against(visit, entry, option), rivals[entry.uid], _hesitations(visit, entry))
        for (entry, option), preview in zip(advised, previews, strict=True)
    ]
    return visit.page("review", view=view, offers=offers, more=queue.counts(view).advised - len(uids))


def _against(visit: Visit, entry: Entry, option: Option) -> list[Hint]:
    return contradictions(visit.project, visit.ledger, entry.question, only=[entry.question.options.index(option)])


def _hesitations(visit: Visit, entry: Entry) -> list[str]:
    """The signs that a person is not ready to accept it. Each goes on from the question's id."""
    remarks = [said for said in entry.question.thread if said.from_person]
    words = [text for name, text in visit.draft(entry).words().items() if name != "words_are"]
    signs = [f"has a remark by {said.by}: “{shortened(said.text, 200)}”" for said in remarks[-1:]]
    if words:
        signs.append(f"has words of yours, which accepting would not save: “{shortened(' '.join(words), 200)}”")
    if entry.status == "deferred":
        signs.append("was deferred")
    return signs


@router.post("/review")
def accept(visit: Visiting, view: Viewing, form: Submitted) -> Response:
    ticked = [[*str(value).split("."), "", "", ""] for value in form.getlist("accept")]
    if not ticked:
        raise InputError("Nothing was ticked, so nothing was decided.")
    unmarked = visit.ledger.by_uid([uid for uid, _, _, shown_as, *_ in ticked if shown_as == "pending"])
    touched = {
        entry.uid: f"{entry.id} {signs[0]}. That is new, so it stays open."
        for entry in unmarked
        if entry.is_open and (signs := _hesitations(visit, entry))
    }
    outcome, refusals = visit.decider.submit_each(
        (Submission(Answer(question=uid, choice=choice, wording=wording)), warned)
        for uid, choice, wording, _, *warned in ticked
        if uid not in touched
    )
    refusals += touched.values()
    outcome.notices += aftermath(visit.ledger, outcome.entries)
    return visit.page("reviewed", view=view.but(page=1), outcome=outcome, refusals=refusals)
