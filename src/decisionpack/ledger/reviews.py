"""Recording a review. It is one write, so parts that are read in parallel lose nothing of each other."""

from decisionpack.language.words import joined
from decisionpack.ledger.history import Change
from decisionpack.ledger.identity import Registrar
from decisionpack.ledger.queries import Queries
from decisionpack.model import Review, unique

# Far more than any plan has. The oldest digests are of content that has long changed.
_DIGESTS_KEPT = 5000


def changes_for(queries: Queries, review: Review) -> list[Change]:
    """A known point stays as it is, whatever this review calls it."""
    named = {
        *(point.fingerprint for point in review.points),
        *(name for names in review.overlaps.values() for name in names),
    }
    aliases = {entry.question.fingerprint: entry.id for entry in queries.matching("fingerprint", named)}
    registrar, changes = Registrar(queries), []
    for point in review.points:
        if point.fingerprint in aliases:
            continue
        if others := [aliases[name] for name in review.overlaps.get(point.fingerprint, ()) if name in aliases]:
            point = point.but(
                context=f"{point.context}\nPossibly the same as {joined(others, 'or')}, as they share lines."
            )
        changes.append(registrar.register(point))
        aliases[point.fingerprint] = changes[-1].data["alias"]

    state = queries.pack(review.key)
    tracked = {
        "points": unique([*state.points, *(point.fingerprint for point in review.points)]),
        "reviewed": unique([*state.reviewed, *review.read])[-_DIGESTS_KEPT:],
    }
    if tracked := {name: values for name, values in tracked.items() if values != getattr(state, name)}:
        note = f"Reviewed. Documents read: {len(review.read)}; new points: {len(changes)}"
        changes.append(Change("tracked", None, {"key": review.key.plain(), "changes": tracked, "note": note}))
    return changes
