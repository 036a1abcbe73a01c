"""How questions, decisions and events look in a terminal."""

from collections.abc import Iterator, Sequence

from decisionpack.cli.screen import Line
from decisionpack.language.words import joined
from decisionpack.model import Decision, Entry, Event, Option, letter, timestamp

SEVERITY_STYLES = {"critical": "bold red", "warning": "yellow", "info": "cyan"}


def question_lines(entry: Entry, *, numbered: bool = False) -> Iterator[Line]:
    """Options are lettered as in the pack's files, and `numbered` where they are chosen by a key."""
    question = entry.question
    facts = [question.severity, joined(question.modules), "" if entry.status == "pending" else entry.status]
    yield Line(" · ".join(filter(None, facts)), SEVERITY_STYLES[question.severity], f"{entry.id}  ", "bold")
    yield Line(question.text, "bold")
    yield Line(question.context, lead="  ")
    if question.source.locations:
        yield Line(joined(dict.fromkeys(map(str, question.source.locations))), "dim", "  Source: ", "dim")
    yield Line()
    for index, option in enumerate(question.options):
        yield from _option_lines(str(index + 1) if numbered else letter(index), option)
        if question.recommendation and question.recommendation.option == index:
            yield Line(f"Recommended. {question.recommendation.reason}", "green", "     ★ ", "green")
    if entry.decision:
        yield Line()
        yield from decision_lines(entry.decision)


def _option_lines(name: str, option: Option) -> Iterator[Line]:
    yield Line(option.label + (" (you type it)" if option.asks_for else ""), "", f"  {name}. ", "bold cyan")
    yield Line(option.impact, "dim", "     ")


def decision_lines(decision: Decision) -> Iterator[Line]:
    yield Line(choice(decision), "bold", "  Decided: ", "green")
    if decision.reason:
        yield Line(decision.reason, lead="  Reason: ")
    yield Line(f"by {decision.by}, {timestamp(decision.at)}, through {decision.channel}", "dim", "  ")


def choice(decision: Decision) -> str:
    return decision.order if decision.option is None else f"{decision.option_id}. {decision.order}"


def saved_line(entry: Entry) -> Line:
    return Line(choice(entry.decision) if entry.decision else entry.status, "", f"Saved {entry.id}: ", "green")


def list_lines(entries: Sequence[Entry]) -> Iterator[Line]:
    width = max((len(entry.id) for entry in entries), default=0)
    for entry in entries:
        state = entry.question.severity if entry.status == "pending" else entry.status
        lead = f"{entry.id:<{width}}  {state:<9} "
        yield Line(" ".join(entry.question.text.split()), "", lead, SEVERITY_STYLES.get(state, "dim"))
        if entry.decision:
            yield Line(f"→ {choice(entry.decision)}", "green", " " * len(lead))


def event_line(event: Event) -> Line:
    data = event.data
    if "decision" in data:
        decision = Decision.model_validate(data["decision"])
        detail = choice(decision) + (f" Reason: {decision.reason}" if decision.reason else "")
    elif event.type == "plan_read":
        detail = f"{len(data['raised'])} new, {len(data['dropped'])} gone"
    else:
        detail = data.get("note") or data.get("reason") or data.get("question", {}).get("text", "")
    what = " ".join(filter(None, (event.alias, event.type.replace("_", " "))))
    return Line(f"{what} by {event.actor.name}{detail and ': '}{detail}", "", f"{timestamp(event.at)}  ", "dim")
