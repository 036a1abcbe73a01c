"""One cause is one question."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from decisionpack.language.words import joined
from decisionpack.model import Chain, Entry, Gap, Question, fingerprint
from decisionpack.questions.gap_questions import gap_question
from decisionpack.questions.setting import Setting


def with_citations_grouped(
    questions: Sequence[Question], decided: Collection[Entry], setting: Setting
) -> list[Question]:
    """The uncited criteria of a spec's cited requirements are one question. Those that were decided stay apart."""
    decisions = {
        (entry.question.source.locations[0].path, place.quote): entry.question.fingerprint
        for entry in decided
        if entry.question.source.type == "uncovered"
        for place in entry.question.source.locations
    }
    answered = {entry.question.fingerprint for entry in decided}
    groups: dict[object, list[Question]] = defaultdict(list)
    for question in questions:
        source = question.source
        if (
            source.type != "uncovered"
            or question.severity != "info"
            or not source.refs
            or question.fingerprint in answered
        ):
            groups[question.fingerprint].append(question)
        else:
            names = {decisions.get((place.path, place.quote)) for place in source.locations}
            decided_as = names.pop() if len(names) == 1 else None
            groups[decided_as or (source.locations[0].path,)].append(question)
    return [_as_one(group, key if isinstance(key, str) else "", setting) for key, group in groups.items()]


def _as_one(group: Sequence[Question], known_as: str, setting: Setting) -> Question:
    first = group[0]
    if len(group) == 1:
        return first.but(fingerprint=known_as) if known_as not in ("", first.fingerprint) else first
    refs = tuple(ref for question in group for ref in question.source.refs)
    gap = Gap(
        gap_type="uncovered",
        identity=known_as or fingerprint("uncited", *sorted(question.fingerprint for question in group)),
        description=f"No task cites {joined(refs, most=12)}, though tasks cite the rest of those requirements",
        severity="info",
        locations=tuple(place for question in group for place in question.source.locations),
        refs=refs,
    )
    return gap_question(Chain(story_id=first.modules[0], module_id=first.modules[0]), gap, setting)
