"""The mends that the ledger remembers, held against one checkout's plan as it is now."""

from collections.abc import Iterable
from pathlib import Path

from decisionpack.model import Mend
from decisionpack.pack.plan_folders import from_root
from decisionpack.plans.quotes import QuoteFinder
from decisionpack.plans.sources import Sources


def finder_from_root(root: Path, plans: Iterable[Sources]) -> QuoteFinder:
    return QuoteFinder(
        {from_root(root, plan, path): document for plan in plans for path, document in plan.documents.items()}
    )


def still_there(mends: Iterable[Mend], finder: QuoteFinder) -> list[Mend]:
    """Open or turned down, at the lines where they stand now. A fix changes one side, so one lost quote ends a mend."""
    found = []
    for mend in mends:
        places = [quote.place for quote in map(finder.found_again, mend.evidence) if quote]
        if len(places) < len(mend.evidence) or (mend.fix and all(map(finder.found_again, mend.fix))):
            continue
        if all(finder.copies_of(place) >= copies for place, copies in zip(places, mend.copies, strict=False)):
            found.append(mend.but(evidence=tuple(places)))
    return found


def within(prefix: str, mend: Mend) -> Mend:
    """With paths that are relative to a plan's folder, for showing beside that plan's."""
    return mend.but(evidence=tuple(place.but(path=place.path.removeprefix(prefix)) for place in mend.evidence))
