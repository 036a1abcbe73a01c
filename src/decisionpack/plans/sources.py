"""The files that a plan is read from, as they are now. This loads no reader, so a remembered result comes quickly."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from decisionpack.cache import remembered
from decisionpack.errors import InputError, NoPlanError
from decisionpack.formats.file_names import DATA, MARKDOWN
from decisionpack.formats.text import is_file_inside, read_bytes
from decisionpack.formats.tree import Tree
from decisionpack.language.words import is_printable
from decisionpack.limits import MAX_DOCUMENT_BYTES, MAX_FILE_BYTES
from decisionpack.model import Layout, Plan, Stated, digest
from decisionpack.plans import guides
from decisionpack.plans.files import GLOBAL_FLOW, TRACEABILITY, Candidate, File, Reason
from decisionpack.plans.layouts import (
    HISTORY,
    LOOKED_FOR,
    Layouts,
    Member,
    is_in_docs,
    is_paperwork,
    is_tooling,
)

RECONCILIATION = "agent_output/reconciliation"
REVIEWS = "agent_output/reviews"
_MAX_CONTRACT_BYTES = 8 * MAX_DOCUMENT_BYTES


@dataclass(frozen=True)
class PlanDocument:
    """Documents with one `home` belong together."""

    file: File
    module: str = ""
    home: str = ""
    # Empty for a contract or a pack's input.
    layout: str = ""

    @property
    def path(self) -> str:
        return self.file.path

    @cached_property
    def text(self) -> str:
        return self.file.text().text


@dataclass(frozen=True)
class Sources:
    """With `named` files and folders, only those are read. Otherwise every layout is, and the `listed` ones too."""

    folder: Path
    named: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()
    layouts: tuple[Layout, ...] = ()

    def read(self, *, statements_only: bool = False) -> Plan:
        # Remembered, so that a hook in a project without a plan loads no reader.
        if not (self.pipeline or self._claimed or self.missing) and (cure := remembered(str, self._cure, self.digest)):
            raise NoPlanError.at(str(self.folder.resolve()), "", "no plan is here", cure)
        from decisionpack.plans.pipeline import read_pipeline
        from decisionpack.plans.spec_folders import read_specs

        pipeline = read_pipeline(self.pipeline) if self.pipeline else None
        specs = read_specs(self.candidates, self._unlisted_folders, statements_only=statements_only)
        specs = specs.but(not_read=specs.not_read | self._passed_over)
        gone = (
            f"{name} is listed as part of the plan, but is not here. Correct `plan` in decisionpack.toml."
            for name in self.missing
        )
        specs = specs.but(warnings=(*specs.warnings, *gone))
        return pipeline.joined_with(specs) if pipeline else specs

    def _cure(self) -> str:
        """Empty if some document is part of a plan by its content."""
        from decisionpack.plans.spec_folders import read_specs

        specs = read_specs(self.candidates, self._unlisted_folders, statements_only=True)
        cure = f"Looked for {LOOKED_FOR}. To read other Markdown, name it: `dpack scan docs/prd.md`."
        cure += "".join(f"\nNot read: {path}. {why}" for path, why in list(specs.not_read.items())[:10])
        return "" if specs.files or specs.unread else cure

    @cached_property
    def digest(self) -> str:
        """Equal only where `read` gives the same plan."""
        pipeline = [(file.path, file.digest, file.problem) for file in self.pipeline.values()]
        specs = [candidate.identity for candidate in self.candidates]
        return digest(pipeline, specs, self._unlisted_folders, self._passed_over, self.missing)

    @cached_property
    def documents(self) -> dict[str, PlanDocument]:
        """All that a reviewer should read, by path."""

        def members() -> dict[str, Member | None]:
            from decisionpack.plans.documents import PlanFile

            return {file.path: file.member for file in map(PlanFile, self.candidates) if file.is_a_document}

        found = remembered(dict[str, Member | None], members, self.digest)
        documents = [PlanDocument(file, "", "agent_output") for file in self.pipeline.values() if not file.problem]
        for candidate in (candidate for candidate in self.candidates if candidate.file.path in found):
            member, path = found[candidate.file.path], candidate.file.path
            home = candidate.member.home if candidate.member else path.rpartition("/")[0]
            layout = member.layout if member and candidate.kind == "markdown" else ""
            documents.append(PlanDocument(candidate.file, member.module if member else "", home, layout))
        return {document.path: document for document in documents}

    @cached_property
    def own_paths(self) -> list[str]:
        """Of all files but test data and vendored packages."""
        return [path for path in self._paths if not self._layouts.why_not_ours(path)]

    def open(self, path: str) -> PlanDocument:
        return PlanDocument(self._open(path, MAX_DOCUMENT_BYTES))

    def decided(self) -> tuple[list[Stated], list[str]]:
        """What patterns find decided in the plan and in the instructions for agents, and why any file can't be read."""
        named = (path for path in self.own_paths if guides.kind_of(path) in ("instructions", "rule file"))
        instructions = [self.open(path).file for path in named]

        def find() -> tuple[list[Stated], list[str]]:
            from decisionpack.plans.decided import in_instructions
            from decisionpack.plans.documents import PlanFile, decided_in
            from decisionpack.plans.markdown import parse_markdown

            contents = [PlanFile(candidate).contents for candidate in self.candidates if candidate.kind == "markdown"]
            documents = (parse_markdown(file.path, "", file.text().text) for file in instructions if not file.problem)
            found = [stated for document in documents for stated in in_instructions(document)]
            problems = [*(file.problem for file in instructions), *(read.problem for read in contents)]
            return found + decided_in(contents), list(filter(None, problems))

        versions = [(file.path, file.digest, file.problem) for file in instructions]
        return remembered(tuple[list[Stated], list[str]], find, self.digest, versions)

    @cached_property
    def missing(self) -> tuple[str, ...]:
        return () if self.named else tuple(name for name in self.listed if not (self.folder / name).exists())

    @cached_property
    def pipeline(self) -> dict[str, File]:
        """The Decision Pack's own inputs."""
        if self.named or not has_pipeline(self.folder):
            return {}
        return {name: self._open(name, MAX_FILE_BYTES) for name in (TRACEABILITY, GLOBAL_FLOW, *self._review_files())}

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [candidate for path in self._paths if (candidate := self._candidate(path))]

    @cached_property
    def _tree(self) -> tuple[list[str], list[str]]:
        if not self.folder.is_dir():
            raise InputError.at(str(self.folder), "", "no such folder", "Name the folder that holds the plan.")
        tree = Tree(self.folder)
        files = dict.fromkeys(file for file in tree.files() if is_printable(file))
        root = self.folder.resolve()
        # What is named outright is read, even if git ignores it.
        for name in self.named or self.listed:
            if (root / name).is_file() and (self.named or is_file_inside(root, name)):
                files[name] = None
            elif name != "." and not any(_within([name], files)) and (root / name).resolve().is_relative_to(root):
                files |= dict.fromkeys(f"{name}/{file}" for file in Tree(root / name).files() if is_printable(file))
        return list(files), tree.unlisted

    @cached_property
    def _paths(self) -> list[str]:
        return list(_within(self.named, self._tree[0])) if self.named else self._tree[0]

    @cached_property
    def _layouts(self) -> Layouts:
        return Layouts(self._tree[0], "/".join(self.folder.resolve().parts[-4:]), self.layouts)

    @cached_property
    def _claimed(self) -> dict[str, Member]:
        return {path: member for path in self._paths if (member := self._layouts.member(path))}

    @cached_property
    def _passed_over(self) -> dict[str, str]:
        """Files in a layout's place that are no part of this plan, unless they are named."""
        reasons = {
            path: HISTORY if member.layout == HISTORY else self._layouts.why_not_ours(path)
            for path, member in self._claimed.items()
        }
        return {path: why for path, why in reasons.items() if why and path not in (self.named or self.listed)}

    @property
    def _unlisted_folders(self) -> list[str]:
        return [folder for folder in self._tree[1] if re.search(r"spec|kiro|adr|decision", folder, re.IGNORECASE)]

    def _candidate(self, path: str) -> Candidate | None:
        member, names = self._claimed.get(path), self.named or self.listed
        is_data = path.casefold().endswith(DATA)
        if path in self._passed_over:
            return None
        if member and member.layout == HISTORY:
            member = None
        is_a_contract = "/contracts/" in f"/{path}"
        if path.casefold().endswith(MARKDOWN) or (not is_data and (path in names or (member and not is_a_contract))):
            chosen = self._why_chosen(path)
            if not (member or chosen) and (is_tooling(path) or self._layouts.why_not_ours(path)):
                return None
            folder_name = PurePosixPath(path).parent.name or self.folder.resolve().name
            return Candidate(self._open(path, MAX_DOCUMENT_BYTES), "markdown", member, chosen, folder_name)
        if is_data and (member or re.search(r"openapi|swagger", path, re.IGNORECASE)):
            return Candidate(
                self._open(path, _MAX_CONTRACT_BYTES), "contract", member, "", PurePosixPath(path).parent.name
            )
        # A contract in a language that only a model reads, such as GraphQL.
        return Candidate(self._open(path, MAX_DOCUMENT_BYTES), "attachment", member, "", "") if member else None

    def _why_chosen(self, path: str) -> Reason:
        names = self.named or self.listed
        if path in names:
            return "by name"
        inner = [path if name == "." else path[len(name) :] for name in names if any(_within([name], [path]))]
        if inner and not is_tooling(min(inner, key=len)) and not is_paperwork(path):
            return "by folder"
        if is_tooling(path) or self._layouts.why_not_ours(path):
            return ""
        return "by its title" if self._layouts.is_named_like_a_plan(path) else "in docs" if is_in_docs(path) else ""

    def _open(self, path: str, limit: int) -> File:
        try:
            return File(path, read_bytes(self.folder / path, path, limit))
        except InputError as error:
            return File(path, problem=str(error))

    def _review_files(self) -> list[str]:
        reviews = self.folder / REVIEWS
        try:
            # Listing each folder, unlike a glob, fails aloud where we may not look.
            folders = [reviews, *sorted(reviews.iterdir())] if reviews.is_dir() else []
            found = [file for folder in folders if folder.is_dir() for file in folder.iterdir()]
        except OSError as error:
            raise InputError.at(REVIEWS, "", f"can't be read: {error.strerror}", "Check its permissions.") from None
        return [file.relative_to(self.folder).as_posix() for file in found if file.name.lower() == "findings.json"]


def paths_that_may_be(path: str, paths: Collection[str]) -> list[str]:
    """That path; or if it is gone, those with its name, since its folder may have been renamed."""
    name = path.rpartition("/")[2]
    return [path] if path in paths else [other for other in paths if other.rpartition("/")[2] == name]


def has_pipeline(folder: Path) -> bool:
    """Any one of its files counts, so that a missing one is an error and never "no gaps"."""
    return any((folder / file).exists() for file in (GLOBAL_FLOW, TRACEABILITY)) or any(
        folder.glob(f"{REVIEWS}/*/findings.json")
    )


def _within(names: Sequence[str], paths: Iterable[str]) -> Iterator[str]:
    return (path for path in paths if any(name in (".", path) or path.startswith(f"{name}/") for name in names))
