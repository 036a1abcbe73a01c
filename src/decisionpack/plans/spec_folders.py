"""Joining spec folders and Markdown documents into a plan."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from decisionpack.cache import remembered
from decisionpack.formats.file_names import DATA
from decisionpack.language.words import terms
from decisionpack.model import Chain, Finding, Module, Plan, SetAside, digest, unique
from decisionpack.plans import contracts
from decisionpack.plans.documents import PlanFile, superseded_among
from decisionpack.plans.files import Candidate
from decisionpack.plans.layouts import Member
from decisionpack.plans.readers import reader_for
from decisionpack.plans.readers.interface import Feature, Found


def read_specs(candidates: Sequence[Candidate], unlisted_folders: Sequence[str], *, statements_only: bool) -> Plan:
    files = list(map(PlanFile, candidates))
    unread = {file.path: file.contents.problem for file in files if file.contents.problem}
    unread |= {name: f"{name}: this folder can't be listed. Check its permissions." for name in unlisted_folders}
    read = [file for file in files if file.contents.is_read]
    modules: dict[Member, list[PlanFile]] = defaultdict(list)
    for file in read:
        if file.contents.member:
            modules[file.contents.member].append(file)

    # With a contract unread, its endpoints would all seem to be missing.
    pool = None if any(name.casefold().endswith(DATA) for name in unread) else _Pool(read)
    items = [] if statements_only else [item for module in modules.items() for item in _items_of(*module, pool)]
    in_order = [file for own in modules.values() for file in own] + [file for file in read if not file.contents.member]
    replaced = {name for file in read for name in file.contents.replaces}
    is_superseded = superseded_among([file.contents for file in read])
    features = {member.module for member in modules if member.layout in ("spec-kit", "kiro", "openspec")}
    return Plan(
        modules=tuple(Module(module_id=name) for name in unique(member.module for member in modules)),
        chains=tuple(item for item in items if isinstance(item, Chain)),
        findings=tuple(_asked_once((item for item in items if isinstance(item, Finding)), features)),
        statements=tuple(
            statement
            for file in in_order
            if not is_superseded(file.contents)
            for statement in file.contents.statements
            if file.contents.requirements.get(statement.location.line) not in replaced
        ),
        files=tuple(file.path for file in read),
        warnings=tuple(warning for file in read for warning in file.contents.warnings),
        unread=unread,
        set_aside=tuple(item for item in items if isinstance(item, SetAside)),
        not_read={file.path: file.contents.suspicion for file in files if file.contents.suspicion},
    )


class _Pool:
    """Every file that defines endpoints."""

    def __init__(self, files: Sequence[PlanFile]) -> None:
        self._files = [file for file in files if not file.contents.member or "/contracts/" in f"/{file.path}"]
        self.digest = digest([file.candidate.identity for file in self._files])

    @cached_property
    def contracts(self) -> contracts.Contracts:
        operations = [operation for file in self._files for operation in file.contents.operations]
        return contracts.Contracts(operations, [file.document for file in self._files if file.contents.member])


def _items_of(member: Member, files: Sequence[PlanFile], pool: _Pool | None) -> list[Found]:
    def find() -> list[Found]:
        feature = Feature([file.document for file in files], lambda: pool.contracts if pool else None, member.log)
        return list(reader_for(member.layout)(feature))

    return remembered(list[Found], find, [file.candidate.identity for file in files], pool and pool.digest)


def _asked_once(findings: Iterable[Finding], features: Collection[str]) -> Iterator[Finding]:
    """Loose documents repeat each other's questions. Two features that ask the same mean their own."""
    merged: dict[object, Finding] = {}
    for number, finding in enumerate(findings):
        words = terms(f"{finding.title} {finding.description}")
        is_repeatable = (
            finding.kind == "open_question" and len(words) >= 4 and finding.affected_modules[0] not in features
        )
        first = merged.setdefault(words if is_repeatable else number, finding)
        if first is not finding:
            modules = unique(first.affected_modules + finding.affected_modules)
            merged[words] = first.but(locations=unique(first.locations + finding.locations), affected_modules=modules)
    return iter(merged.values())
