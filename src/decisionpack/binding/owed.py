"""Edits that decisions still owe to the plan."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from decisionpack.conflicts.detector import detect
from decisionpack.conflicts.standing import as_statements, in_scope
from decisionpack.errors import NoPlanError
from decisionpack.language.catalogue import Catalogue
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Location, Plan, Statement
from decisionpack.plans import read_plan
from decisionpack.project import Project


@dataclass(frozen=True)
class Owed:
    """A place that `entry` answers or overrules. Its path is relative to the project's root."""

    kind: Literal["answers", "overrules"]
    entry: Entry
    place: Location


def plans_of(project: Project, ledger: Ledger) -> dict[Path, Plan]:
    """The plan at the project's root, and any other in this checkout that has been run."""
    here = project.pack_key(project.root).checkout
    known = {project.root / pack.key.plan: pack.documents for pack in ledger.packs() if pack.key.checkout == here}
    plans = {}
    for folder in dict.fromkeys([project.root, *known]):
        found = [plan for documents in dict.fromkeys([(), known.get(folder, ())]) if (plan := _read(folder, documents))]
        if len(found) > 1 and set(found[0].files).isdisjoint(found[1].files):
            found = [found[0].joined_with(found[1])]
        if found:
            plans[folder] = found[0]
    return plans


def _read(folder: Path, documents: tuple[str, ...]) -> Plan | None:
    try:
        return read_plan(folder, documents) if folder.is_dir() else None
    except NoPlanError:
        return None


def from_root(project: Project, folder: Path, place: Location) -> Location:
    return place.but(path=(folder / place.path).relative_to(project.root).as_posix())


def edits_owed(project: Project, plans: dict[Path, Plan], decided: Sequence[Entry]) -> list[Owed]:
    binding = {entry.question.fingerprint: entry for entry in decided if entry.decision and entry.decision.binds}
    owed: dict[tuple[str, str], Owed] = {}
    for folder, plan in plans.items():
        found = [
            Owed("answers", binding[finding.identity], place)
            for finding in plan.findings
            if finding.kind and finding.identity in binding
            for place in (finding.locations if finding.kind == "open_question" else finding.locations[:1])
        ]
        found += [
            Owed("overrules", entry, one.location.but(quote=one.text))
            for entry, one in overruled(plan, decided, project.catalogue)
        ]
        for one in found:
            place = from_root(project, folder, one.place)
            owed[one.entry.uid, str(place)] = Owed(one.kind, one.entry, place)
    return list(owed.values())


def overruled(plan: Plan, decided: Sequence[Entry], catalogue: Catalogue) -> Iterator[tuple[Entry, Statement]]:
    """Each statement that contradicts a standing decision, unless a person has ruled that it may."""
    if not plan.statements:
        return
    entries = {entry.uid: entry for entry in decided}
    statements = [*plan.statements, *as_statements(decided)]
    disputes = [entry for entry in decided if entry.question.source.found_as == "conflict" and entry.decision]
    dismissed = [set(entry.question.source.refs) for entry in disputes if entry.decision and entry.decision.dismissed]
    modules = frozenset(plan.module_ids())
    for pair in detect(statements, catalogue).conflicts if len(statements) > len(plan.statements) else ():
        said, made = statements[pair.a], statements[pair.b]
        if (
            made.decision
            and in_scope(pair, statements, modules)
            and not any({said.key, made.key} <= keys for keys in dismissed)
        ):
            yield entries[made.decision], said
    # Of two whole sentences, the one that lost is overruled, whoever noticed their clash.
    for entry in disputes:
        refs, claims = entry.question.source.refs, entry.decision.claims if entry.decision else ()
        if len(refs) == 2 and claims and not claims[0].subject:
            yield from ((entry, one) for one in plan.statements if one.key in refs and one.text != claims[0].value)
