"""Joining spec folders and Markdown documents into a plan."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from decisionpack.cache import remembered
from decisionpack.model import Chain, Finding, Module, Plan, digest, unique
from decisionpack.plans import contracts, layouts
from decisionpack.plans.documents import PlanFile
from decisionpack.plans.layouts import Member
from decisionpack.plans.sources import Candidate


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
    pool = None if any(name.casefold().endswith(layouts.DATA) for name in unread) else _Pool(read)
    items = [] if statements_only else [item for module in modules.items() for item in _items_of(*module, pool)]
    in_order = [file for own in modules.values() for file in own] + [file for file in read if not file.contents.member]
    return Plan(
        modules=tuple(Module(module_id=name) for name in unique(member.module for member in modules)),
        chains=tuple(item for item in items if isinstance(item, Chain)),
        findings=tuple(item for item in items if isinstance(item, Finding)),
        statements=tuple(statement for file in in_order for statement in file.contents.statements),
        files=tuple(file.path for file in read),
        warnings=tuple(warning for file in read for warning in file.contents.warnings),
        unread=unread,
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


def _items_of(member: Member, files: Sequence[PlanFile], pool: _Pool | None) -> list[Chain | Finding]:
    inputs = [file.candidate.identity for file in files], pool and pool.digest
    return remembered(list[Chain | Finding], lambda: list(_found_in(member, files, pool)), *inputs)


def _found_in(member: Member, files: Sequence[PlanFile], pool: _Pool | None) -> Iterator[Chain | Finding]:
    from decisionpack.plans import adr, kiro, speckit
    from decisionpack.plans.open_questions import open_questions

    documents = [file.document for file in files]
    if member.layout == "adr":
        records = [adr.read_record(document) for document in documents]
        yield from adr.record_findings(records)
        current = (record.document for record in records if {"superseded", "rejected"}.isdisjoint(record.states))
        yield from (found for document in current for found in open_questions([document]))
        return
    yield from open_questions([document for document in documents if "/checklists/" not in document.path])
    own = {document.name: document for document in reversed(documents) if "/checklists/" not in document.path}
    spec, tasks = own.get("spec.md"), own.get("tasks.md")
    if tasks and (requirements := own.get("requirements.md")) and member.layout == "kiro":
        yield from kiro.criteria_gaps(requirements, tasks)
    if tasks and pool:
        yield from pool.contracts.check(tasks)
    if spec and tasks:
        yield from speckit.stories_without_tasks(spec, tasks)
    if spec and (model := own.get("data-model.md")):
        yield from speckit.missing_entities(spec, model)
    yield from (found for document in documents for found in speckit.report_findings(document, tasks))
