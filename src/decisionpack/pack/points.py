"""A reviewed point that the ledger remembers, held against the plan as it is now."""

from collections.abc import Iterable

from decisionpack.model import Entry, Location, Question, unique
from decisionpack.plans.quotes import QuoteFinder


def relocated(entry: Entry, finder: QuoteFinder) -> Question | None:
    """None once its quotes are gone. A conflict is gone when fewer than two are left."""
    point = entry.question
    found = [(place, finder.found_again(place)) for place in point.source.locations]
    if sum(bool(quote) for _, quote in found) < (2 if point.source.type == "conflict" else 1):
        return None
    # A quote that is gone stays listed, since another branch may still have it.
    places = tuple(
        place.but(path=quote.place.path, line=quote.place.line) if quote else place for place, quote in found
    )
    return point.but(
        context=with_excerpts(entry.background, places),
        source=point.source.but(locations=places),
        reworded_by="",
    )


def with_excerpts(text: str, places: Iterable[Location]) -> str:
    return "\n".join([text, *unique(f"{place}: {place.quote}" for place in places if place.quote)])
