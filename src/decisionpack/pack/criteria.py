"""The pack's eight validation criteria, over its files as they are. Each function lists what breaks its criterion."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from decisionpack.formats.pack_files import (
    ConflictQuestion,
    Decisions,
    GapQuestion,
    PackDecision,
    PackQuestion,
)
from decisionpack.limits import MAX_OPTIONS, MIN_OPTIONS
from decisionpack.model import Plan, fingerprint


@dataclass(frozen=True)
class Pack:
    """`decisions` is None while the file is not written. An empty `only_modules` means all."""

    plan: Plan
    gaps: Sequence[GapQuestion]
    conflicts: Sequence[ConflictQuestion]
    decisions: Decisions | None
    only_modules: tuple[str, ...] = ()

    @property
    def questions(self) -> tuple[PackQuestion, ...]:
        return (*self.gaps, *self.conflicts)


def in_scope(modules: tuple[str, ...], only_modules: tuple[str, ...]) -> bool:
    """An item that names no module may concern any of them."""
    return not only_modules or not any(modules) or not set(only_modules).isdisjoint(modules)


def _every_gap_is_asked(pack: Pack) -> Iterator[str]:
    """A run asks about `info` gaps too, but the criterion demands only critical ones and warnings."""
    gaps = {
        (chain.story_id, gap.gap_type, gap.identity or fingerprint(chain.module_id, gap.description))
        for chain, gap in pack.plan.gaps()
        if gap.severity != "info" and in_scope((chain.module_id,), pack.only_modules)
    }
    asked = Counter((one.source_gap.story_id, one.source_gap.gap_type) for one in pack.gaps)
    for story, gap_type in sorted(Counter(gap[:2] for gap in gaps) - asked):
        yield f"gaps_questions.json: a {gap_type} gap of {story or 'the plan'} has no question"


def _every_finding_is_asked(pack: Pack) -> Iterator[str]:
    findings = {
        (
            finding.finding_id,
            finding.identity or fingerprint(finding.title, finding.description, *sorted(finding.affected_modules)),
        )
        for finding in pack.plan.findings
        if in_scope(finding.affected_modules, pack.only_modules)
    }
    asked = Counter(one.conflict_source.finding_id for one in pack.conflicts)
    for finding_id in sorted(Counter(finding[0] for finding in findings) - asked):
        yield f"conflicts_questions.json: the unresolved finding {finding_id} has no question"


def _option_count(pack: Pack) -> Iterator[str]:
    for question in pack.questions:
        ids = [option.option_id for option in question.options]
        if not MIN_OPTIONS <= len(ids) <= MAX_OPTIONS:
            yield f"{question.question_id}: has {len(ids)} options, but needs {MIN_OPTIONS} to {MAX_OPTIONS}"
        if len(set(ids)) < len(ids):
            yield f"{question.question_id}: two options share an option_id"
        if question.recommended_option not in (None, *ids):
            yield f"{question.question_id}: recommended_option {question.recommended_option!r} is not an option"


def _options_are_filled(pack: Pack) -> Iterator[str]:
    for question in pack.questions:
        for option in question.options:
            for field, text in (("label", option.label), ("impact", option.impact)):
                if not text.strip():
                    yield f"{question.question_id}: option {option.option_id} has an empty {field}"


def _decisions_match_questions(pack: Pack) -> Iterator[str]:
    for question_id, count in Counter(question.question_id for question in pack.questions).items():
        if count > 1:
            yield f"{question_id}: {count} questions have this id"
    if pack.decisions:
        yield from _unmatched(pack.decisions.gap_decisions, pack.gaps)
        yield from _unmatched(pack.decisions.conflict_decisions, pack.conflicts)


def _unmatched(decisions: tuple[PackDecision, ...], questions: Sequence[PackQuestion]) -> Iterator[str]:
    undecided = {question.question_id: question for question in questions}
    for decision in decisions:
        place = f"decisions.json: {decision.question_id}"
        question = undecided.pop(decision.question_id, None)
        if not question:
            yield f"{place} matches no question, or is decided twice"
        elif decision.selected_option not in ("custom", *(option.option_id for option in question.options)):
            yield f"{place} selects {decision.selected_option!r}, which is not one of its options"
        elif (told := _option_told(decision, question)) not in (None, decision.selected_option):
            yield f"{place} selects {decision.selected_option}, but its impact_summary is that of option {told}"
        if not decision.impact_summary.strip():
            yield f"{place} has an empty impact_summary"


def _option_told(decision: PackDecision, question: PackQuestion) -> str | None:
    summary = decision.impact_summary if decision.selected_option != "custom" else ""
    return next((one.option_id for one in question.options if summary == f"{one.label}. {one.impact}"), None)


def _summary_adds_up(pack: Pack) -> Iterator[str]:
    if not pack.decisions:
        return
    gaps, conflicts, summary = pack.decisions.gap_decisions, pack.decisions.conflict_decisions, pack.decisions.summary
    for name, stated, found in (
        ("total_gap_decisions", summary.total_gap_decisions, len(gaps)),
        ("total_conflict_decisions", summary.total_conflict_decisions, len(conflicts)),
        ("total_questions", summary.total_questions, len(gaps) + len(conflicts)),
    ):
        if stated != found:
            yield f"decisions.json: summary.{name} says {stated}, but the file lists {found}"


def _questions_have_context(pack: Pack) -> Iterator[str]:
    for question in pack.questions:
        for field, text in (("context", question.context), ("question_text", question.question_text)):
            if not text.strip():
                yield f"{question.question_id}: has an empty {field}"


def _empty_pack_has_decisions(pack: Pack) -> Iterator[str]:
    if not pack.questions and not pack.decisions:
        yield "decisions.json: must be written, with empty lists, when there is nothing to ask"


CRITERIA: dict[str, tuple[str, Callable[[Pack], Iterator[str]]]] = {
    "V-1": ("Every gap has a question", _every_gap_is_asked),
    "V-2": ("Every unresolved finding has a question", _every_finding_is_asked),
    "V-3": ("Every question has 2 to 5 options", _option_count),
    "V-4": ("Every option has a label and an impact", _options_are_filled),
    "V-5": ("Every decision matches a question", _decisions_match_questions),
    "V-6": ("The summary's counts match the lists", _summary_adds_up),
    "V-7": ("Every question has context", _questions_have_context),
    "V-8": ("An empty pack still has decisions.json", _empty_pack_has_decisions),
}


def question_problems(questions: Sequence[GapQuestion | ConflictQuestion]) -> list[str]:
    """The criteria that concern questions alone."""
    gaps = [question for question in questions if isinstance(question, GapQuestion)]
    conflicts = [question for question in questions if isinstance(question, ConflictQuestion)]
    return problems(Pack(Plan(), gaps, conflicts, None), skip=("V-8",))


def problems(pack: Pack, *, skip: tuple[str, ...] = ()) -> list[str]:
    return [f"{name} {text}" for name, (_, check) in CRITERIA.items() if name not in skip for text in check(pack)]
