"""How questions, decisions and events look in a terminal."""

from collections.abc import Iterator, Sequence

from decisionpack.cli.screen import Line
from decisionpack.formats.listing import (
    describe_effect,
    describe_event,
    describe_hint,
    describe_rules,
    describe_standing,
)
from decisionpack.language.words import counted, joined
from decisionpack.model import Decision, Entry, Event, Location, Option, Origin, Rule, Stale, letter, timestamp

SEVERITY_STYLES = {"critical": "bold red", "warning": "yellow", "info": "cyan"}


def question_lines(entry: Entry, *, prompting: bool = False, previews: Sequence[str] = ()) -> Iterator[Line]:
    """A pack's options are lettered, as in its files. They are numbered in a prompt, and in an SDP's standard form."""
    question, source = entry.question, entry.question.source
    if question.is_unasked:
        yield from _unasked_lines(entry)
        return
    numbered = prompting or not source.origin.is_from_a_plan
    askers = f"asked by {joined(entry.agents)}" if entry.agents else ""
    state = "" if entry.status == "pending" else entry.status
    facts = [question.severity, joined(question.modules), source.phase, askers, state, "imported" * entry.imported]
    yield Line(" · ".join(filter(None, facts)), SEVERITY_STYLES[question.severity], f"{entry.id}  ", "bold")
    yield Line(question.headline, "bold")
    if question.text and question.context:
        yield Line(question.context, lead="  ")
    unquoted = (str(place) for place in source.locations if f"{place}: " not in question.context)
    if places := [*dict.fromkeys(unquoted), *question.paths]:
        yield Line(joined(places), "dim", "  Source: " if source.locations else "  Files: ", "dim")
    yield from (Line(said, "yellow", "  ") for said in describe_standing(entry))
    if question.is_a_choice:
        yield from place_lines(source.locations)
    if question.is_reviewed:
        yield Line(f"Raised by {source.agent}, a model. Its quotes are verified.", "dim", "  ")
    if question.reworded_by:
        yield Line(f"Worded by {question.reworded_by}, a model (wording {question.wording}).", "dim", "  ")
    yield from hint_lines(entry)
    yield from thread_lines(entry)
    yield Line("Several may be chosen, such as 1,3." if question.multiple and entry.is_open else "", "dim")
    for index, option in enumerate(question.options):
        yield from _option_lines(str(index + 1) if numbered else letter(index), option)
        if previews and previews[index]:
            yield Line(previews[index], "magenta", "     ")
        if effect := describe_effect(question, option):
            yield Line(effect, "magenta", "     ")
        if question.recommendation and question.recommendation.option == index:
            yield Line(f"Recommended. {question.recommendation.reason}", "green", "     ★ ", "green")
    if numbered and entry.is_open:
        yield Line(question.own_words_label, "", f"  {len(question.options) + 1}. ", "bold cyan")
    if entry.decision:
        yield Line()
        yield from decision_lines(entry.decision)


def _option_lines(name: str, option: Option) -> Iterator[Line]:
    yield Line(option.label + (" (you type it)" if option.takes else ""), "", f"  {name}. ", "bold cyan")
    if option.impact:
        yield Line(option.impact, "dim", "     ")
    yield from rule_lines(option.rules, "     ")


def rule_lines(rules: Sequence[Rule], indent: str = "  ") -> Iterator[Line]:
    return (Line(said, "magenta", f"{indent}Check: ", "magenta") for said in describe_rules(rules))


def place_lines(places: Sequence[Location], *, numbered: bool = True) -> Iterator[Line]:
    return (Line(place.quote, "", f"{place if numbered else place.path}: ", "dim") for place in places)


def _unasked_lines(entry: Entry) -> Iterator[Line]:
    question, source = entry.question, entry.question.source
    origin = f"adopted from {joined(map(str, source.locations))}" if source.locations else "recorded without a question"
    if question.followed_from:
        origin = f"followed from {question.followed_from}"
    yield Line(
        " · ".join(
            filter(None, (origin, "core" if entry.is_core else "", joined(question.modules), joined(entry.paths)))
        ),
        "dim",
        f"{entry.id}  ",
        "bold",
    )
    if entry.title != entry.answer:
        yield Line(entry.title, "bold")
    yield from decision_lines(entry.decision) if entry.decision else ()


def hint_lines(entry: Entry) -> Iterator[Line]:
    return (
        Line(describe_hint(hint), "bold red" if hint.contradicted_by_option else "cyan", "  ") for hint in entry.similar
    )


def reply_lines(entry: Entry) -> Iterator[Line]:
    yield Line(f"{entry.id} is {entry.status}{entry.remark and ': '}{entry.remark}")
    yield from decision_lines(entry.decision) if entry.decision else hint_lines(entry)
    yield from thread_lines(entry)
    yield from redo_lines(entry.redo)


def thread_lines(entry: Entry) -> Iterator[Line]:
    for message in entry.question.thread:
        yield Line(message.text, "", f"  {message.by}{'' if message.from_person else ' (agent)'}: ", "bold magenta")


def redo_lines(redo: Sequence[str]) -> Iterator[Line]:
    return (Line(said, "", "Redo: ", "bold yellow") for said in redo)


def sent_line(entry: Entry) -> Line:
    return Line(f"Sent to {joined(entry.agents) or 'the next agent'}. {entry.id} stays open.", "green")


def note_lines(note: Entry) -> Iterator[Line]:
    yield Line("a note from an agent's own dialog; it binds nothing", "dim", f"{note.id}  ", "bold")
    yield Line(note.question.text, "bold")
    yield Line(" ".join(filter(None, (note.question.source.text, note.question.context))), "", "  You said: ")


def decision_lines(decision: Decision) -> Iterator[Line]:
    if decision.revokes:
        yield Line("Revoked. It binds no more.", "bold yellow", "  ")
    else:
        yield Line(choice(decision), "bold", "  Decided: ", "green")
    if decision.reason:
        yield Line(decision.reason, lead="  Reason: ")
    yield from rule_lines(decision.rules)
    if decision.accepted:
        yield Line(f"{counted(len(decision.accepted), 'violation')} accepted", "magenta", "  ")
    branch = f", on the branch {decision.branch.name}" if decision.branch else ""
    yield Line(f"by {decision.credit}, {timestamp(decision.at)}, through {decision.channel}{branch}", "dim", "  ")


def choice(decision: Decision) -> str:
    return decision.order if decision.option is None else f"{decision.option_id}. {decision.order}"


def saved_line(entry: Entry) -> Line:
    return Line(choice(entry.decision) if entry.decision else entry.status, "", f"Saved {entry.id}: ", "green")


def stale_lines(stale: Stale) -> Iterator[Line]:
    titles = {"agents": "agents that collected it", "decisions": "decisions that build on it"}
    listed = [(titles.get(kind, kind), names) for kind, names in stale.model_dump().items() if names]
    yield Line("Now stale:" if listed else "Nothing known rests on it.", "bold")
    yield from (Line(", ".join(names), "", f"  {title}: ", "dim") for title, names in listed)


def list_lines(entries: Sequence[Entry]) -> Iterator[Line]:
    width = max((len(entry.id) for entry in entries), default=0)
    for entry in entries:
        state: str = (
            "damaged" if entry.damaged else entry.question.severity if entry.status == "pending" else entry.status
        )
        if entry.is_open and entry.question.is_a_choice:
            state = "choice"
        lead = f"{entry.id:<{width}}  {state:<9} "
        yield Line(" ".join(entry.title.split()), "", lead, SEVERITY_STYLES.get(state, "dim"))
        yield from (Line(said, "dim", " " * len(lead)) for said in describe_standing(entry))
        if (entry.decision or entry.question.origin is Origin.NOTE) and entry.answer != entry.title:
            said = choice(entry.decision) if entry.decision else entry.question.source.text
            yield Line(f"→ {said}", "yellow" if entry.status == "revoked" else "green", " " * len(lead))


def event_line(event: Event) -> Line:
    return Line(describe_event(event), "", f"{timestamp(event.at)}  ", "dim")
