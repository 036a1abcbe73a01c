"""Every decision and open question of a project, each with its health and the areas that it is in."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from decisionpack.binding.cards import Card, Focus, choose
from decisionpack.binding.work import Work
from decisionpack.errors import InputError
from decisionpack.formats.areas import EVERYWHERE, areas_touched
from decisionpack.ledger.search import fitting
from decisionpack.model import Entry, Model
from decisionpack.project import LedgerView, Project
from decisionpack.service.brief import card_of, to_be_told
from decisionpack.service.health import Health, health_of

WHOLE = ""
_MOST_WORDS = 20
_NO_CHECKOUT = "This server has no checkout of the project. `dpack stats` in yours says whether the code keeps them."


@dataclass(frozen=True)
class Row:
    """`states` has one for each of its areas, and for the `WHOLE`: a state of health, or else unknown, or open."""

    entry: Entry
    health: Health | None = None
    states: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def words(self) -> str:
        entry, question = self.entry, self.entry.question
        said = [entry.told_apart().id, entry.uid, question.told_in_full, *question.modules]
        if made := entry.decision:
            said += [made.order, made.reason, made.by]
        return " ".join(said).casefold()


class Wanted(Model):
    """`health` is a row's state, or "binding" for every decision that binds."""

    q: str = ""
    module: str = ""
    layer: str = ""
    path: str = ""
    area: str = WHOLE
    health: str = ""


class Census:
    """Making one takes time for each decision, so a server keeps it in its `Memo`."""

    def __init__(self, project: Project, ledger: LedgerView) -> None:
        self._project = project
        entries = ledger.entries(["pending", "deferred", "answered", "revoked"])
        entries = sorted(entries, key=lambda entry: entry.decided_at)[::-1]
        health, self.why_unknown = examined(project, ledger, entries)
        self._rows = {entry.uid: _row(entry, health.get(entry.uid)) for entry in entries}
        # By area and by the state that is wanted, the newest first.
        self._lists: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in self._rows.values():
            for area in row.states or [WHOLE]:
                for listed in _lists_of(row, area):
                    self._lists[area][listed].append(row)

    @property
    def areas(self) -> list[str]:
        return [area for area in self._lists if area != WHOLE]

    def counts(self, area: str = WHOLE) -> Counter[str]:
        return Counter({state: len(rows) for state, rows in self._lists.get(area, {}).items()})

    def row_of(self, entry: Entry) -> Row:
        return self._rows.get(entry.uid) or Row(entry)

    def find(self, wanted: Wanted) -> tuple[Sequence[Row], Counter[str]]:
        """Also returns how many each other `health` would find."""
        if not (wanted.q or wanted.module or wanted.layer or wanted.path):
            return self._lists.get(wanted.area, {}).get(wanted.health, []), self.counts(wanted.area)
        rows = self._applying_to(wanted.path) if wanted.path else self._lists[WHOLE][""]
        if wanted.q or wanted.module or wanted.layer:
            rows = self._fitting(rows, wanted)
        found: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            for listed in _lists_of(row, wanted.area):
                found[listed].append(row)
        return found.get(wanted.health, []), Counter({state: len(some) for state, some in found.items()})

    def _fitting(self, rows: list[Row], wanted: Wanted) -> list[Row]:
        # Looking through plain text first is far quicker than `fitting`.
        for word in f"{wanted.q} {wanted.module}".casefold().split()[:_MOST_WORDS]:
            rows = [row for row in rows if word in row.words]
        fits = fitting(wanted.q, wanted.module, wanted.layer)
        return [row for row in rows if row.entry.is_named(wanted.q.strip())] or [row for row in rows if fits(row.entry)]

    def _applying_to(self, path: str) -> list[Row]:
        """The narrowest first, as `brief --path` has them."""
        alike = self._alike_in_reach
        chosen = choose([card for card, _ in alike.values()], _focus_on(self._project, path))
        return [row for card in chosen for row in alike[card.fingerprint][1]]

    @cached_property
    def _alike_in_reach(self) -> dict[str, tuple[Card, list[Row]]]:
        """Decisions that `choose` can't tell apart by a path, under the first one's card."""
        groups: dict[object, tuple[Card, list[Row]]] = {}
        for row in self._lists[WHOLE]["binding"]:
            card = card_of(row.entry)
            reach = card.paths, card.rule_paths, card.modules, *card.stated_in, card.is_core, card.severity
            groups.setdefault((*reach, card.must_be_redone), (card, []))[1].append(row)
        return {card.fingerprint: (card, rows) for card, rows in groups.values()}


def _lists_of(row: Row, area: str) -> list[str]:
    """Each `health` that finds it there. What binds nothing is only among all of the decisions."""
    if state := row.states.get(area):
        return [state] if state == "open" else [state, "binding", ""]
    return [""] if area == WHOLE and row.entry.decision else []


def _row(entry: Entry, health: Health | None) -> Row:
    question = entry.question
    if entry.is_open and not question.is_a_choice:
        return Row(entry, None, dict.fromkeys([WHOLE, *areas_touched(entry.paths, question.modules)], "open"))
    if not (entry.decision and to_be_told([entry])):
        return Row(entry)
    areas = areas_touched(entry.paths, entry.decision.modules)
    states: dict[str, str] = dict.fromkeys([WHOLE, *areas], health.state if health else "unknown")
    if health and health.broken_at:
        # Where every break has its folder, the decision's other folders keep it.
        folders = [area for area in areas if area != EVERYWHERE and area not in entry.decision.modules]
        holders = [{name for name in folders if found.path.startswith(f"{name}/")} for found in health.broken_at]
        if all(holders):
            states |= dict.fromkeys(set(folders).difference(*holders), "healthy")
    return Row(entry, health, states)


def examined(project: Project, ledger: LedgerView, entries: Sequence[Entry]) -> tuple[dict[str, Health], str]:
    """The health of those that bind, or why that can't be known here."""
    if not (binding := to_be_told(entries)):
        return {}, ""
    if not has_a_checkout(project):
        return {}, _NO_CHECKOUT
    try:
        return health_of(project, ledger, binding), ""
    except InputError as error:
        return {}, str(error)


def has_a_checkout(project: Project) -> bool:
    """A team's server has none of another project, and may itself run in a folder that holds only its settings."""
    return project.is_in_git or bool(files_of(project))


def files_of(project: Project) -> list[str]:
    names = Work(project.root).all_files if project.root.is_dir() else []
    return [name for name in names if name != project.settings_path and not name.endswith((".db", ".db-journal"))]


def applies_to(project: Project, entry: Entry, path: str) -> bool:
    return bool(choose(list(map(card_of, to_be_told([entry]))), _focus_on(project, path)))


def _focus_on(project: Project, path: str) -> Focus:
    """`path` is absolute, or from the project's root."""
    named = PurePosixPath(path.replace("\\", "/"))
    if named.is_relative_to(project.root.as_posix()):
        named = named.relative_to(project.root.as_posix())
    return Focus(paths=[named.as_posix().lstrip("/")] if named.name else [])
