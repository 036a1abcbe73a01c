"""Going through what agents chose by themselves: one key for each, and then one save."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from decisionpack.cli import views
from decisionpack.cli.consent import Consent
from decisionpack.cli.keyboard import confirms, discard_typed_keys, read_line, read_text
from decisionpack.cli.options import tell_notices
from decisionpack.cli.screen import Line, tell, write
from decisionpack.errors import InputError, RefusedError
from decisionpack.language.words import counted, joined
from decisionpack.model import Answer, Entry
from decisionpack.service.decider import Decider
from decisionpack.service.submissions import Submission

_KEYS = "k keep · {numbers} change to that · c change, in your words · l let go · s skip · q quit"


def go_through(decider: Decider, choices: Sequence[Entry]) -> None:
    tell(f"\nAgents settled {counted(len(choices), 'thing')} by themselves. Nothing waits for you here.", "bold")
    tell("Kept, a choice binds later work. Changed, the agent redoes it. Let go, it binds nothing.", "dim")
    marked: list[tuple[str, Submission]] = []
    with suppress(EOFError):
        for entry in choices:
            write(_lines(entry), sys.stderr)
            if mark := _ask(entry):
                marked.append(mark)
    if not marked:
        return
    write([Line(), *(Line(said, "", "→ ") for said, _ in marked)], sys.stderr)
    if not confirms("Save? (y/n) "):
        tell("Nothing was saved.")
        return
    for _, submission in marked:
        try:
            outcome = Consent(decider, submission).submit()
        except (InputError, RefusedError) as refusal:
            tell(str(refusal), "yellow")
            continue
        write([views.saved_line(outcome.entry)], sys.stderr)
        tell_notices(outcome.notices)


def _lines(entry: Entry) -> Iterator[Line]:
    question = entry.question
    chosen, *others = question.options
    yield Line()
    yield Line(question.headline, "bold", f"{entry.id}  ", "bold")
    yield Line(chosen.label, "green", "  Chosen: ")
    yield from (Line(option.label, "", f"  {number}. ", "bold cyan") for number, option in enumerate(others, 2))
    if question.context:
        yield Line(question.context, lead="  ")
    yield from (Line(place.quote, "dim", f"  {place}: ", "dim") for place in question.source.locations)
    yield Line(joined(question.paths), "dim", "  It would hold in ", "dim")
    yield from views.thread_lines(entry)
    yield Line(_KEYS.format(numbers=", ".join(map(str, range(2, len(others) + 2)))), "dim", "  ")


def _ask(entry: Entry) -> tuple[str, Submission] | None:
    """What the person wants, in words and as a submission. Raises `EOFError` if they quit."""
    answer = Answer(question=entry.uid, wording=entry.question.wording)
    labels = {str(number): option.label for number, option in enumerate(entry.question.options, 1)}
    while True:
        discard_typed_keys()
        match read_line("Keep, change or let go? ", lambda: False).casefold():
            case "q":
                raise EOFError
            case "s":
                return None
            case "k" | "1":
                return f"Keep: {labels['1']}", Submission(answer.but(choice="1"))
            case "l":
                return f"Let go: {labels['1']}", Submission(answer.but(dismiss=True))
            case "c":
                if text := read_text("What should it be? (empty goes back) "):
                    return f"Change to: {text}", Submission(answer.but(text=text))
            case key if key in labels:
                return f"Change to: {labels[key]}", Submission(answer.but(choice=key))
            case _:
                tell("Nothing is chosen. Type k, a number, c, l, s or q.", "yellow")
