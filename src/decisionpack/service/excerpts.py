"""A question's evidence, with the lines around it. Only a plan's own documents are opened, whatever path is named."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from decisionpack.errors import InputError
from decisionpack.language.words import shortened
from decisionpack.model import Entry, Location
from decisionpack.pack.plan_folders import all_plans
from decisionpack.plans.quotes import QuoteFinder
from decisionpack.project import LedgerView, Project

_LINES_AROUND = 2
_LONGEST_NEIGHBOUR = 240
_MOST_PLACES = 12


@dataclass(frozen=True)
class Excerpt:
    """Where the quote is no longer in the plan, it stands alone."""

    place: Location
    before: Sequence[str] = ()
    line: str = ""
    after: Sequence[str] = ()
    is_gone: bool = False


def excerpts(project: Project, ledger: LedgerView, entry: Entry) -> list[Excerpt]:
    question = entry.question
    places = [place for place in question.places if place.quote and not question.is_a_choice]
    finders = []
    with suppress(InputError):
        finders = [QuoteFinder(plan.documents) for plan in all_plans(project, ledger)] if places else []
    # What a rule quotes may be tidied or cut, so that it can't be found says nothing while its question stands.
    verbatim = places if question.is_reviewed or entry.status == "withdrawn" else question.evidence
    return [
        _excerpt(place, finders if at < _MOST_PLACES else (), is_verbatim=place in verbatim)
        for at, place in enumerate(places)
    ]


def _excerpt(place: Location, finders: Sequence[QuoteFinder], *, is_verbatim: bool) -> Excerpt:
    for finder in finders:
        if quote := finder.found_again(place):
            lines, at = finder.documents[quote.place.path].text.split("\n"), quote.place.line - 1
            before, after = (
                [shortened(line, _LONGEST_NEIGHBOUR) for line in some if line.strip()]
                for some in (lines[max(at - 2 * _LINES_AROUND, 0) : at], lines[at + 1 : at + 1 + 2 * _LINES_AROUND])
            )
            # A line of minified JSON would bury the quote.
            line = lines[at].strip() if len(place.quote) <= len(lines[at]) <= len(place.quote) + 600 else place.quote
            return Excerpt(place.but(line=at + 1), before[-_LINES_AROUND:], line, after[:_LINES_AROUND])
    return Excerpt(place, line=place.quote, is_gone=is_verbatim and bool(finders))
