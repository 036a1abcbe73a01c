"""The project as a picture: the plan's modules and the repository's areas, and how each stands."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from decisionpack.errors import InputError
from decisionpack.formats.areas import EVERYWHERE, areas_touched
from decisionpack.language.words import counted, is_printable
from decisionpack.model import SEVERITIES, Entry, Module, Origin, Stated, unique
from decisionpack.project import Project
from decisionpack.service.adoption import survey
from decisionpack.service.census import Census, Wanted, files_of, has_a_checkout
from decisionpack.service.inbox import Dependencies, Outline, outline
from decisionpack.web.board import NO_MODULE
from decisionpack.web.visits import Visit, Visiting

_WIDTH, _HEIGHT, _GAP, _PER_ROW, _MOST = 224, 124, 48, 4, 80
_MOST_BROKEN, _MOST_BARE = 5, 12
router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Box:
    """`tone` is the gravest open severity; or with nothing open, "unread" or "clear"."""

    module: Module
    x: float
    y: float
    says: str
    tone: str


@dataclass(frozen=True)
class Area:
    """`counts` are by state, as in the census."""

    name: str
    counts: Counter[str]
    proposed: int


@router.get("/overview")
def overview(visit: Visiting) -> Response:
    return visit.page("overview", **visit.kept("overview", lambda: _picture(visit)))


def _picture(visit: Visit) -> dict[str, Any]:
    project, ledger = visit.project, visit.ledger
    notices = visit.plan_notices()
    census, planned = visit.census(), outline(project, ledger)
    waiting = [row.entry for row in census.find(Wanted(health="open"))[0]]
    modules = _modules(census, waiting, planned)
    boxes = _laid_out(Dependencies(modules[:_MOST]), _counts(waiting), planned)
    proposals: list[Stated] = []
    # The Adopt page says why, if they can't be read.
    with suppress(InputError):
        proposals = survey(project, ledger).waiting if has_a_checkout(project) else []
    areas = _areas(census, proposals, modules)
    packs = [(state, ledger.pack_entries(state.key, (), state.branch)) for state in ledger.packs() if state.out]
    is_named = project.settings.project != "default" or not has_a_checkout(project)
    return {
        "name": project.settings.project if is_named else project.root.name,
        "census": census,
        "broken": census.find(Wanted(health="broken"))[0][:_MOST_BROKEN],
        "proposed": len(proposals),
        "boxes": list(boxes.values()),
        "arrows": [
            _arrow(box, boxes[needed])
            for name, box in boxes.items()
            for needed in box.module.depends_on
            if needed in boxes and needed != name
        ],
        "size": (
            _WIDTH,
            _HEIGHT,
            _PER_ROW * (_WIDTH + _GAP),
            max((box.y for box in boxes.values()), default=0) + _HEIGHT + 12,
        ),
        "areas": _by_top_folder(areas[:_MOST]),
        "bare": _bare_folders(project, areas) if areas or not modules else [],
        "more_modules": len(modules[_MOST:]),
        "more_areas": len(areas[_MOST:]),
        "packs": [
            (state, sum(not one.is_open for one in entries), len(entries)) for state, entries in packs if entries
        ],
        "notices": notices,
    }


def _modules(census: Census, waiting: list[Entry], planned: Outline) -> list[Module]:
    decisions = [row.entry.decision for row in census.find(Wanted(health="binding"))[0]]
    names = [name for entry in waiting for name in entry.question.modules]
    names += [name for decision in decisions if decision for name in decision.modules]
    modules = {name: Module(module_id=name) for name in unique(names)}
    modules |= {module.module_id: module for module in planned.modules}
    if modules and any(not entry.question.modules for entry in waiting):
        return [*modules.values(), Module(module_id=NO_MODULE)]
    return list(modules.values())


def _areas(census: Census, proposals: list[Stated], modules: list[Module]) -> list[Area]:
    """Those with the most in them first."""
    proposed = Counter(name for stated in proposals for name in areas_touched(stated.paths, stated.modules))
    names = {*census.areas, *proposed}.difference(module.module_id for module in modules)
    areas = [Area(name, census.counts(name), proposed[name]) for name in sorted(names)]
    return sorted(areas, key=lambda area: -(area.counts["binding"] + area.counts["open"] + area.proposed))


def _bare_folders(project: Project, areas: list[Area]) -> list[tuple[str, int]]:
    """The top folders that no area is in, each with how many files it has."""
    taken = {area.name.partition("/")[0] for area in areas}
    tops = (path.partition("/")[0] for path in files_of(project) if "/" in path and not path.startswith("."))
    return Counter(top for top in tops if top not in taken and is_printable(top)).most_common(_MOST_BARE)


def _by_top_folder(areas: list[Area]) -> dict[str, list[Area]]:
    groups: dict[str, list[Area]] = defaultdict(list)
    for area in sorted(areas, key=lambda area: area.name != EVERYWHERE):
        groups[area.name.partition("/")[0]].append(area)
    return {top: sorted(members, key=lambda area: area.name != top) for top, members in groups.items()}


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
        said += "; not\u00a0reviewed" if planned.unreviewed & {name, ""} and name != NO_MODULE else ""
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
            (at + (_PER_ROW - len(row)) * (0.3, 0.7)[number % 2]) * (_WIDTH + _GAP) + _GAP / 2,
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
    here, there, middle = box.x + shift, needed.x + shift, (start + end) / 2
    return f"M{here:.0f} {start:.0f}C{here:.0f} {middle:.0f} {there:.0f} {middle:.0f} {there:.0f} {end:.0f}"
