"""What earlier decisions have to say about an open question."""

from collections.abc import Collection

from decisionpack.llm.embeddings import embed
from decisionpack.model import Entry, Hint, Question, unique
from decisionpack.project import LedgerView, Project

_LOOKED_AT = 60
_RECENT = 2000
_CLOSE = 0.5
_HINTS = 3


def with_precedents(project: Project, ledger: LedgerView, entry: Entry, *, even_if_decided: bool = False) -> Entry:
    """The entry with hints of similar decisions, and of those that one of its options would contradict."""
    if not entry.is_open and not even_if_decided:
        return entry
    against = contradictions(project, ledger, entry.question)
    similar = entry.similar or ledger.similar(entry.question)
    similar = unique([*_decided_twins(ledger, entry), *similar])
    if project.settings.semantic:
        similar = unique([*_close_in_meaning(ledger, entry), *similar])[:_HINTS]
    replaced = ledger.by_fingerprint([entry.question.replaces]) if entry.question.replaces else []
    against += [hint for other in replaced if (hint := other.as_hint())]
    named = {hint.id for hint in against}
    return entry.but(similar=(*against, *(hint for hint in similar if hint.id not in named)))


def with_contradictions(project: Project, ledger: LedgerView, entry: Entry) -> Entry:
    """The entry with hints of the decisions that its chosen options contradict."""
    chosen = entry.decision.chosen if entry.decision else ()
    return entry.but(similar=tuple(contradictions(project, ledger, entry.question, only=chosen))) if chosen else entry


def contradictions(project: Project, ledger: LedgerView, question: Question, only: Collection[int] = ()) -> list[Hint]:
    """The decisions that each option goes against, or `only` the options at these indexes."""
    options = {index: option for index, option in enumerate(question.options) if not only or index in only}
    said = " ".join(
        f"{option.label} {' '.join(claim.subject for claim in option.claims)}" for option in options.values()
    )
    rivals = unique(name.split("|")[0] for choice in project.catalogue.find(said) for name in choice.role.choices)
    decided = ledger.different_answers(f"{said[:400]} {question.headline[:200]} {' '.join(rivals)}", _LOOKED_AT)
    found = []
    for index, option in options.items():
        if others := [entry for entry in decided if entry.binds and (option.claims or entry.answer != option.label)]:
            # Slow to import, and most questions have no precedent.
            from decisionpack.conflicts.standing import contradicted_by

            hints = (entry.as_hint() for entry in contradicted_by(option, question, others, project.catalogue))
            found += [hint.but(contradicted_by_option=index + 1) for hint in hints if hint]
    return found


def _decided_twins(ledger: LedgerView, entry: Entry) -> list[Hint]:
    """A review may give several questions the same words."""
    question = entry.question
    found = ledger.search(question.text, _HINTS) if question.evidence else []
    twins = (other for other in found if other.question.text == question.text and other.uid != entry.uid)
    return [hint for other in twins if (hint := other.as_hint())]


def _close_in_meaning(ledger: LedgerView, entry: Entry) -> list[Hint]:
    recent = [other for other in ledger.search("", _RECENT) if other.uid != entry.uid]
    if not recent:
        return []
    vectors = embed([one.question.source.text or one.question.told_in_full for one in (entry, *recent)])
    ranked = sorted(zip(map(float, vectors[1:] @ vectors[0]), recent, strict=True), key=lambda scored: -scored[0])
    return [hint for cosine, other in ranked[:_HINTS] if cosine >= _CLOSE and (hint := other.as_hint())]
