"""How decisions' health looks in a terminal."""

from collections.abc import Iterator, Sequence

from decisionpack.cli.screen import Line
from decisionpack.language.words import counted, joined, shortened
from decisionpack.service.health import STATES, WAYS, Health, State

_STYLES = {"broken": "bold red", "dead": "red", "stale": "yellow", "unchecked": "dim", "healthy": "green"}
_MOST_PLACES = 10
_MOST_LISTED = 10
_LONGEST_ORDER = 70


def health_lines(health: Health) -> Iterator[Line]:
    yield Line(f"{health.state}; {WAYS[health.checked_by]}", _STYLES[health.state], "  Health: ")
    yield Line(str(health.caught), lead="  Caught: ")
    if health.accepted_left:
        yield Line(f"{counted(health.accepted_left, 'accepted violation')} left", "magenta", "  ")
    yield from (Line(problem, "yellow", "  ") for problem in health.problems)
    for violation in health.broken_at[:_MOST_PLACES]:
        yield Line(str(violation.but(decision="", reason="")), "red", "  ")
    if len(health.broken_at) > _MOST_PLACES:
        yield Line(f"`dpack check` lists all {len(health.broken_at)}.", "dim", "  ")


def overview_lines(decisions: Sequence[tuple[str, Health]], counts: dict[State, int]) -> Iterator[Line]:
    """`decisions` are orders, each with its health. Those that need a look are named, and the best catchers."""
    states = ", ".join(f"{counts[state]} {state}" for state in STATES if counts[state])
    yield Line(states, "", f"{counted(len(decisions), 'decision')}: ", "bold")
    caught = sum(health.caught.total for _, health in decisions)
    left = sum(health.accepted_left for _, health in decisions)
    yield Line(f"{counted(caught, 'break')} caught; {counted(left, 'accepted violation')} left", "dim", "  ")
    for state in STATES:
        listed = [(order, health) for order, health in decisions if health.state == state and _remark(health)]
        listed.sort(key=lambda pair: -pair[1].caught.total)
        for order, health in listed[:_MOST_LISTED]:
            lead = f"  {state:<9} {health.id}  "
            yield Line(f"{shortened(order, _LONGEST_ORDER)}\n{_remark(health)}", "", lead, _STYLES[state])
        if len(listed) > _MOST_LISTED:
            yield Line(f"and {len(listed) - _MOST_LISTED} more, which --json lists", "dim", f"  {state:<9} ")


def _remark(health: Health) -> str:
    if health.broken_at:
        places = [f"{found.path}:{found.line}" if found.path else found.message for found in health.broken_at]
        return joined(places, most=3)
    if health.problems:
        return health.problems[0]
    return f"Caught {health.caught}" if health.caught.total else ""
