"""The plan as a picture: its modules, their dependencies, and what is open in each."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from fastapi import APIRouter
from starlette.responses import Response

from decisionpack.language.words import counted
from decisionpack.model import SEVERITIES, Entry, Module, Origin
from decisionpack.service.inbox import Dependencies, Outline, outline, read_plans
from decisionpack.web.board import NO_MODULE
from decisionpack.web.visits import Visiting

_WIDTH, _HEIGHT, _GAP, _PER_ROW, _MOST = 200, 92, 40, 4, 80
router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Box:
    """`tone` is the gravest open severity; or with nothing open, "unread" or "clear"."""

    module: Module
    x: float
    y: float
    says: str
    tone: str


@router.get("/overview")
def overview(visit: Visiting) -> Response:
    notices = read_plans(visit.project)
    waiting = [entry for entry in visit.ledger.entries() if not entry.question.is_a_choice]
    planned = outline(visit.project, visit.ledger)
    modules = {name: Module(module_id=name) for entry in waiting for name in entry.question.modules or [NO_MODULE]}
    modules |= {module.module_id: module for module in planned.modules}
    shown = list(modules.values())[:_MOST]
    boxes = _laid_out(Dependencies(shown), _counts(waiting), planned)
    packs = [
        (state, visit.ledger.pack_entries(state.key, (), state.branch)) for state in visit.ledger.packs() if state.out
    ]
    return visit.page(
        "overview",
        boxes=boxes.values(),
        arrows=[
            _arrow(boxes[one.module_id], boxes[name])
            for one in shown
            for name in one.depends_on
            if name in boxes and name != one.module_id
        ],
        size=(
            _WIDTH,
            _HEIGHT,
            _PER_ROW * (_WIDTH + _GAP),
            max((box.y for box in boxes.values()), default=0) + _HEIGHT + 12,
        ),
        hidden=len(modules) - len(shown),
        packs=[(state, sum(not entry.is_open for entry in entries), len(entries)) for state, entries in packs],
        notices=notices,
    )


def _counts(waiting: list[Entry]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in waiting:
        source = entry.question.source
        is_a_clash = source.type in ("conflict", "inconsistency", "dependency_cycle")
        kind = "gap" if source.origin is Origin.GAP else "conflict" if is_a_clash else "question"
        for name in entry.question.modules or [NO_MODULE]:
            counts[name].update([kind, entry.question.severity])
    return counts


def _state(name: str, counts: Counter[str], planned: Outline) -> tuple[str, str]:
    if counts:
        said = ", ".join(counted(counts[kind], kind) for kind in ("gap", "conflict", "question") if counts[kind])
        return said, next(severity for severity in SEVERITIES if counts[severity])
    doubt = planned.doubt_about(name)
    return (doubt, "unread") if doubt else ("nothing open", "clear")


def _laid_out(graph: Dependencies, counts: dict[str, Counter[str]], planned: Outline) -> dict[str, Box]:
    """A module stands below those that it needs."""
    depth: dict[str, int] = {}
    levels: dict[int, list[str]] = defaultdict(list)
    for name in graph.order():
        depth[name] = 1 + max((depth.get(needed, 0) for needed in graph.modules[name].depends_on), default=0)
        levels[depth[name]].append(name)
    rows = [names[at : at + _PER_ROW] for _, names in sorted(levels.items()) for at in range(0, len(names), _PER_ROW)]
    # Rows are shifted in turn, so that an arrow past a row doesn't run behind its box.
    return {
        name: Box(
            graph.modules[name],
            (at + (_PER_ROW - len(row)) * (0.35, 0.65)[number % 2]) * (_WIDTH + _GAP) + _GAP / 2,
            12 + number * (_HEIGHT + _GAP),
            *_state(name, counts[name], planned),
        )
        for number, row in enumerate(rows)
        for at, name in enumerate(row)
    }


def _arrow(box: Box, needed: Box) -> str:
    goes_up = needed.y < box.y
    start, end = (box.y, needed.y + _HEIGHT) if goes_up else (box.y + _HEIGHT, needed.y)
    shift = _WIDTH * (0.4 if goes_up else 0.6)
    return f"M{box.x + shift:.0f} {start:.0f}L{needed.x + shift:.0f} {end:.0f}"
