"""The plan as a picture: its modules, their dependencies, and what is open in each."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from fastapi import APIRouter
from starlette.responses import Response

from decisionpack.conflicts.dependencies import Dependencies
from decisionpack.errors import InputError
from decisionpack.model import Entry, Module
from decisionpack.service.scanning import modules_of
from decisionpack.web.inbox import Visiting, unreviewed
from decisionpack.web.rendering import page

_WIDTH, _HEIGHT, _GAP, _PER_ROW, _MOST = 200, 62, 46, 4, 80
router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Box:
    name: str
    x: float
    y: float
    counts: Counter[str]


@router.get("/overview")
def overview(visit: Visiting) -> Response:
    waiting, problem = visit.ledger.entries(), ""
    try:
        planned = list(modules_of(visit.project, visit.ledger))
    except InputError as error:
        planned, problem = [], str(error)
    modules = {name: Module(module_id=name) for entry in waiting for name in entry.question.modules}
    modules |= {module.module_id: module for module in planned}
    shown = list(modules.values())[:_MOST]
    boxes = _laid_out(Dependencies(shown), waiting)
    packs = [
        (state, visit.ledger.pack_entries(state.key, (), state.branch)) for state in visit.ledger.packs() if state.out
    ]
    return page(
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
        modules=shown,
        hidden=len(modules) - len(shown),
        packs=[(state, sum(not entry.is_open for entry in entries), len(entries)) for state, entries in packs],
        problem=problem,
        unreviewed="" if problem else unreviewed(visit),
    )


def _laid_out(graph: Dependencies, waiting: list[Entry]) -> dict[str, Box]:
    """A module stands below those that it needs."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in waiting:
        source = entry.question.source
        is_a_clash = source.type in ("conflict", "inconsistency", "dependency_cycle")
        kind = "gap" if source.kind == "gap" else "conflict" if is_a_clash else "question"
        for name in entry.question.modules:
            counts[name].update([kind, entry.question.severity])
    depth: dict[str, int] = {}
    levels: dict[int, list[str]] = defaultdict(list)
    for name in graph.order():
        depth[name] = 1 + max((depth.get(needed, 0) for needed in graph.modules[name].depends_on), default=0)
        levels[depth[name]].append(name)
    rows = [names[at : at + _PER_ROW] for _, names in sorted(levels.items()) for at in range(0, len(names), _PER_ROW)]
    # Rows are shifted in turn, so that an arrow past a row doesn't run behind its box.
    return {
        name: Box(
            name,
            (at + (_PER_ROW - len(row)) * (0.35, 0.65)[number % 2]) * (_WIDTH + _GAP) + _GAP / 2,
            12 + number * (_HEIGHT + _GAP),
            counts[name],
        )
        for number, row in enumerate(rows)
        for at, name in enumerate(row)
    }


def _arrow(box: Box, needed: Box) -> str:
    goes_up = needed.y < box.y
    start, end = (box.y, needed.y + _HEIGHT) if goes_up else (box.y + _HEIGHT, needed.y)
    shift = _WIDTH * (0.4 if goes_up else 0.6)
    return f"M{box.x + shift:.0f} {start:.0f}L{needed.x + shift:.0f} {end:.0f}"
