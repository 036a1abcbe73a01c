"""Whether each decision is alive: how it is checked, what it has caught, and whether it still fits the project."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Literal, get_args

from decisionpack.assignments.judge.cases import judgements_on
from decisionpack.binding.baseline import state_of_the_code
from decisionpack.binding.report import Violation
from decisionpack.cache import remembered
from decisionpack.errors import InputError
from decisionpack.formats.globs import Scope
from decisionpack.model import Entry, Judgement, Model
from decisionpack.project import LedgerView, Project
from decisionpack.service.adoption import changed_sources
from decisionpack.service.brief import card_key
from decisionpack.service.catches import break_key, catches
from decisionpack.service.check import Check

# The worst first. A decision is in the first state that applies.
State = Literal["broken", "dead", "stale", "unchecked", "healthy"]
STATES: tuple[State, ...] = get_args(State)
Way = Literal["rule", "model", "plan", "nothing"]
WAYS: dict[Way, str] = {
    "rule": "checked by a rule",
    "model": "judged by a model",
    "plan": "checked only in the plan",
    "nothing": "no rule checks it, and no model has judged it",
}
_CATCHERS = {"check": "by check", "model": "by a model", "edit": "after an edit", "stop": "at a stop"}


class Caught(Model):
    """Breaks, by what saw each first. Those that a person accepted or overruled don't count."""

    check: int = 0
    model: int = 0
    edit: int = 0
    stop: int = 0

    @property
    def total(self) -> int:
        return self.check + self.model + self.edit + self.stop

    def __str__(self) -> str:
        return ", ".join(f"{count} {_CATCHERS[catcher]}" for catcher, count in self if count) or "nothing yet"


class Health(Model):
    """`broken_at` is what `check` fails it for today, and `problems` say why it is dead or stale."""

    id: str
    state: State
    checked_by: Way
    caught: Caught = Caught()
    accepted_left: int
    paths_match: bool
    source_changed: bool
    broken_at: tuple[Violation, ...]
    problems: tuple[str, ...]


def health_of(project: Project, ledger: LedgerView, entries: Sequence[Entry]) -> dict[str, Health]:
    """Of those `entries` that bind, by permanent id. One pass over the code, remembered until it or they change."""
    binding = [entry for entry in entries if entry.binds]
    # A server has no checkout of another project.
    if not binding or not project.root.is_dir():
        return {}
    judgements = judgements_on(ledger, binding)

    def examine() -> list[Health]:
        return _examine(project, ledger, binding, judgements)

    try:
        checkout = state_of_the_code(project.root)
    except InputError:
        found = examine()
    else:
        slot = " ".join(["health", str(project.root), *(entry.uid for entry in binding)])
        found = remembered(list[Health], examine, checkout, binding, judgements, project.settings, slot=slot)
    logged = catches(project.root)
    return {
        entry.uid: health.but(caught=_caught(entry, logged[card_key(entry)], judgements[entry.uid]))
        for entry, health in zip(binding, found, strict=True)
    }


def _examine(
    project: Project, ledger: LedgerView, entries: Sequence[Entry], judgements: dict[str, list[Judgement]]
) -> list[Health]:
    check = Check(project, ledger)
    report = check.of_only(entries)
    violations: dict[str, list[Violation]] = defaultdict(list)
    for violation in report.violations:
        violations[violation.id].append(violation)
    # As in a report, the surest way counts.
    ways: dict[str, Way] = dict.fromkeys(report.in_plan, "plan")
    ways |= {entry.id: "model" for entry in entries if judgements[entry.uid]}
    ways |= dict.fromkeys(report.in_code, "rule")
    sources = {changed.entry.uid: changed.why for changed in changed_sources(project, ledger, entries)}

    @cache
    def matches(paths: tuple[str, ...]) -> bool:
        return not paths or any(Scope(paths).among(check.work.all_files))

    def health(entry: Entry) -> Health:
        broken = [violation for violation in violations[entry.id] if violation.kind != "unread"]
        deadly = [violation.message for violation in violations[entry.id] if violation.kind == "unread"]
        if not matches(entry.paths) and not _keeps_files_out(entry):
            deadly.append("No file is in its paths.")
        elif entry.uid in check.idle and not _keeps_files_out(entry):
            deadly.append("Its rules apply to no file.")
        way, source = ways.get(entry.id, "nothing"), sources.get(entry.uid, "")
        signs = broken, deadly, source, way == "nothing", True
        return Health(
            id=entry.id,
            state=next(state for state, applies in zip(STATES, signs, strict=True) if applies),
            checked_by=way,
            accepted_left=check.accepted_left[entry.uid],
            paths_match=matches(entry.paths),
            source_changed=bool(source),
            broken_at=tuple(broken),
            problems=tuple(filter(None, [*deadly, source])),
        )

    return list(map(health, entries))


def _keeps_files_out(entry: Entry) -> bool:
    """Then an empty place may be just what it wants."""
    return bool(entry.decision and any(rule.forbid_file and not rule.about for rule in entry.decision.rules))


def _caught(entry: Entry, logged: dict[str, str], judgements: Sequence[Judgement]) -> Caught:
    assert entry.decision
    excused = [*entry.decision.accepted, *(place for one in judgements if one.overruled for place in one.evidence)]
    seen = {break_key(place.path, place.quote) for place in excused}
    counts = Counter(catcher for key, catcher in logged.items() if key not in seen)
    seen.update(logged)
    for judgement in judgements:
        # One verdict's quotes in one file are one break.
        for path in {place.path for place in judgement.evidence}:
            keys = {break_key(path, place.quote) for place in judgement.evidence if place.path == path}
            counts["model"] += seen.isdisjoint(keys)
            seen |= keys
    return Caught(**counts)
