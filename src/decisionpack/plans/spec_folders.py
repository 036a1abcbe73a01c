"""Reading spec folders and Markdown documents into a plan."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from decisionpack.errors import InputError
from decisionpack.formats.text import Text, read_text
from decisionpack.formats.tree import Tree
from decisionpack.formats.yaml_text import parse_data
from decisionpack.limits import MAX_DOCUMENT_BYTES
from decisionpack.model import Chain, Finding, Module, Plan, Statement
from decisionpack.plans import adr, contracts, kiro, layouts, speckit
from decisionpack.plans.layouts import MARKDOWN, Member
from decisionpack.plans.markdown import Document, parse_markdown
from decisionpack.plans.open_questions import open_questions
from decisionpack.plans.statements import statements_in

_OUR_OWN_RECORD = re.compile(r"\A---\s*\ndecisionpack:")


class SpecReader:
    """`named` are files and folders that the user named, relative to `folder`. All Markdown in them is read."""

    def __init__(self, folder: Path, named: Sequence[str]) -> None:
        self._folder = folder
        self._named = named
        self._modules: dict[Member, list[Document]] = defaultdict(list)
        self._operations: list[contracts.Operation] = []
        self._in_contracts: list[Statement] = []
        self._files: list[str] = []
        self._warnings: list[str] = []
        self._unread: dict[str, str] = {}
        self.found_a_layout = False

    def read(self) -> Plan:
        tree = Tree(self._folder)
        files = [file for file in tree.files() if file.isprintable()]
        files += [name for name in self._named if name not in files and (self._folder / name).is_file()]
        claimed = layouts.members(files, "/".join(self._folder.resolve().parts[-4:]))
        for file in filter(self._is_wanted, files):
            try:
                self._read_file(file, claimed.get(file))
            except InputError as error:
                self._unread[file] = str(error)
        for folder in tree.unlisted:
            if re.search(r"spec|kiro|adr|decision", folder, re.IGNORECASE):
                self._unread[folder] = f"{folder}: this folder can't be listed. Check its permissions."

        items = list(self._items())
        return Plan(
            modules=tuple(Module(module_id=name) for name in dict.fromkeys(member.module for member in self._modules)),
            chains=tuple(item for item in items if isinstance(item, Chain)),
            findings=tuple(item for item in items if isinstance(item, Finding)),
            statements=(*self._statements(), *self._in_contracts),
            files=tuple(self._files),
            warnings=tuple(self._warnings),
            unread=self._unread,
        )

    def _is_wanted(self, file: str) -> bool:
        return not self._named or any(name in (".", file) or file.startswith(f"{name}/") for name in self._named)

    def _read_file(self, file: str, member: Member | None) -> None:
        self.found_a_layout |= bool(member)
        if member and member.layout == "archive" and file not in self._named:
            return
        if file.casefold().endswith(MARKDOWN) or (file in self._named and not file.casefold().endswith(layouts.DATA)):
            self._read_markdown(file, member)
        elif member or (re.search(r"openapi|swagger", file, re.IGNORECASE) and file.casefold().endswith(layouts.DATA)):
            self._read_contract(file, member)

    def _read_markdown(self, file: str, member: Member | None) -> None:
        path = PurePosixPath(file)
        is_named = file in self._named
        within_named = min(
            (file[len(name) :] for name in self._named if file.startswith(f"{name}/")), key=len, default=file
        )
        is_loose = is_named or (
            self._named and not layouts.is_tooling(within_named) and not layouts.is_project_paperwork(file)
        )
        if not member and not is_loose and layouts.is_tooling(file):
            return
        try:
            source = self._text(file)
        except InputError:
            if member or is_loose or re.search(r"adr|decision", file, re.IGNORECASE):
                raise
            return
        if "\0" in source.text:
            if member or is_named:
                raise InputError.at(file, "", "this is not a text file", "Save it as UTF-8, or remove it.")
            return
        if _OUR_OWN_RECORD.match(source.text):
            return
        if not member and adr.is_adr(file, source.text):
            member = Member("adr", (self._folder.resolve() / path.parent).name, str(path.parent))
            self.found_a_layout = True
        if member or is_loose:
            member = member or Member("markdown", path.stem, file)
            self._keep(source)
            self._modules[member].append(parse_markdown(file, member.module, source.text))

    def _read_contract(self, file: str, member: Member | None) -> None:
        try:
            source = self._text(file, limit=8 * MAX_DOCUMENT_BYTES)
            if contracts.IS_OPENAPI.search(source.text) or re.search(r"^paths:", source.text, re.MULTILINE):
                contract, module = parse_data(source), member.module if member else PurePosixPath(file).parent.name
                found = list(contracts.operations(contract, file, module))
                self._operations += found
                self._in_contracts += contracts.contract_statements(contract, file, module or "contract", found)
                self._keep(source)
        except InputError:
            if member:
                raise

    def _text(self, file: str, limit: int = MAX_DOCUMENT_BYTES) -> Text:
        return read_text(self._folder / file, file, limit)

    def _keep(self, source: Text) -> None:
        self._files.append(source.name)
        self._warnings += source.warnings

    def _items(self) -> Iterator[Chain | Finding]:
        everything = [document for documents in self._modules.values() for document in documents]
        pooled = contracts.Contracts(self._operations, everything)
        # With a contract unread, its endpoints would all seem to be missing.
        contracts_are_whole = not any(file.casefold().endswith(layouts.DATA) for file in self._unread)
        for member, documents in self._modules.items():
            if member.layout == "adr":
                records = [adr.read_record(document) for document in documents]
                yield from adr.record_findings(records)
                current = (one.document for one in records if {"superseded", "rejected"}.isdisjoint(one.states))
                yield from (found for document in current for found in open_questions([document]))
                continue
            yield from open_questions([document for document in documents if "/checklists/" not in document.path])
            own = {document.name: document for document in reversed(documents) if "/checklists/" not in document.path}
            spec, tasks = own.get("spec.md"), own.get("tasks.md")
            if tasks and (requirements := own.get("requirements.md")) and member.layout == "kiro":
                yield from kiro.criteria_gaps(requirements, tasks)
            if tasks and contracts_are_whole:
                yield from pooled.check(tasks)
            if spec and tasks:
                yield from speckit.stories_without_tasks(spec, tasks)
            if spec and (model := own.get("data-model.md")):
                yield from speckit.missing_entities(spec, model)
            yield from (found for document in documents for found in speckit.report_findings(document, tasks))

    def _statements(self) -> Iterator[Statement]:
        for member, documents in self._modules.items():
            for document in documents:
                if member.layout != "adr" or adr.read_record(document).stands:
                    yield from statements_in(document, member.layout)
