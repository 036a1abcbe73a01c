"""Which files of a project are a plan, in which layout, and of which module."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from importlib.resources import files as package_files
from pathlib import PurePosixPath

from decisionpack.formats.file_names import DATA, MARKDOWN
from decisionpack.formats.globs import matcher
from decisionpack.model import Layout

# The layout of a work log or an archive, and the reason why it is not read.
HISTORY = "It is a work log or an archive."
# Any other Markdown: a named file, or an ordinary PRD, RFC or design document.
DOCUMENT = "markdown"

LOOKED_FOR = (
    "spec-kit, Kiro, OpenSpec, BMAD, GSD, superpowers, Task Master, Agent OS and Conductor folders, plan files, PRDs, "
    "RFCs and designs under docs/, decision records, and agent_output/reconciliation/traceability.json"
)
# Tools keep their templates and prompts here, full of example markers.
_TOOLING = re.compile(r"(?:^|/)(?:\.[^/]+/(?!specs/)|(?:_bmad|bmad-core|agent_output)/)")
_TEST_DATA = re.compile(r"(?:^|/)(?:tests?|__tests__|e2e)/(?:.*/)?(?:_*fixtures_*|testdata)/")
_VENDORED = re.compile(r"(?:^|.*?/)(?:vendor|third_party)/")
_SIGNS_OF_A_PACKAGE = {"license", "license.md", "license.txt", "package.json", "composer.json", "modules.txt", "go.mod"}
_PAPERWORK = re.compile(
    r"readme|changelog|changes|history|licen[sc]e|contributing|code_of_conduct|security|agents|claude|gemini|notice"
)
_PLAN_WORD = re.compile(
    r"(?<![a-z])(?:prds?|rfcs?|designs?|specs?|specifications?|proposals?|plans?|requirements|architecture|brief)(?![a-z])"
)
_ARCHIVE = re.compile(r"(?:^|/)_?archived?/", re.IGNORECASE)
_OPENSPEC = re.compile(r"(?:^|/)openspec/(?:changes/([^/]+)|specs/(.+))/")


@dataclass(frozen=True)
class Member:
    """`home` is the module's folder, or its one file. `log` names a work log that shows it was carried out."""

    layout: str
    module: str
    home: str
    log: str = ""


class Layouts:
    """`outer` is the end of the plan folder's own path, and `own` the layouts that the settings add."""

    def __init__(self, files: Sequence[str], outer: str, own: Sequence[Layout] = ()) -> None:
        self._outer, self._own = outer, own
        # Each folder's files, by their names in lower case.
        self._held: dict[str, dict[str, str]] = defaultdict(dict)
        for file in files:
            folder, _, name = file.rpartition("/")
            self._held[folder][name.casefold()] = name

    def member(self, file: str) -> Member | None:
        """What a file is by its place alone."""
        is_text = file.casefold().endswith((*MARKDOWN, ".txt", ".rst"))
        if not (is_text or file.casefold().endswith(DATA) or "/contracts/" in f"/{file}"):
            return None
        if is_text and (chosen := self._listed(file, "", self._own)):
            return chosen
        found = (self._listed(file, self._outer, _built_in()) if is_text else None) or self._structured(file)
        return Member(HISTORY, found.module, found.home) if found and _ARCHIVE.search(file) else found

    def why_not_ours(self, file: str) -> str:
        """Empty unless it is another project's. A folder's name is never enough for that."""
        if _TEST_DATA.search(file):
            return "It is test data."
        if vendored := _VENDORED.match(file):
            folders = (str(parent) for parent in PurePosixPath(file).parents if f"{parent}/".startswith(vendored[0]))
            if any(not _SIGNS_OF_A_PACKAGE.isdisjoint(self._held.get(folder, ())) for folder in folders):
                return "It belongs to a vendored package."
        return ""

    def is_named_like_a_plan(self, file: str) -> bool:
        """In the project's top folder, or anywhere under docs/."""
        path = file.casefold()
        is_placed = "/" not in path or re.search(r"(?:^|/)(?:docs?|documentation|rfcs?|design)/", path)
        return bool(is_placed and _PLAN_WORD.search(path)) and not is_paperwork(file) and not _ARCHIVE.search(file)

    def _listed(self, file: str, outer: str, layouts: Sequence[Layout]) -> Member | None:
        path = PurePosixPath(file)
        for layout in layouts:
            if not _matches((*layout.features, *layout.documents, *layout.history), outer, file):
                continue
            if _matches(layout.history, outer, file):
                return Member(HISTORY, path.stem, file)
            if _matches(layout.documents, outer, file):
                return None if is_paperwork(file) and not layout.features else Member(layout.name, path.stem, file)
            for parent in reversed(path.parents) if file.casefold().endswith(MARKDOWN) else ():
                folder = "" if parent == PurePosixPath() else str(parent)
                if _matches(layout.features, outer, f"{folder}/".lstrip("/")):
                    logs = [name for name in self._held[folder].values() if name.endswith(layout.carried_out)]
                    log = min(logs, default="") if layout.carried_out else ""
                    return Member(layout.name, PurePosixPath(self._outer, folder).name, folder, log)
        return None

    def _structured(self, file: str) -> Member | None:
        if is_tooling(file) or (file.casefold().endswith((".txt", ".rst")) and "/contracts/" not in f"/{file}"):
            return None
        if found := _OPENSPEC.search(f"{self._outer}/{file}"):
            return Member(HISTORY if found[1] == "archive" else "openspec", found[1] or found[2], found[0])
        for parent in PurePosixPath(file).parents:
            folder = "" if parent == PurePosixPath() else str(parent)
            if layout := _layout_of(f"{self._outer}/{folder}".rstrip("/"), self._held.get(folder, {}).keys()):
                return Member(layout, PurePosixPath(self._outer, folder).name, folder)
        return None


def is_tooling(file: str) -> bool:
    return bool(_TOOLING.search(file))


def is_paperwork(file: str) -> bool:
    return bool(_PAPERWORK.fullmatch(PurePosixPath(file).name.casefold().split(".")[0]))


def is_in_docs(file: str) -> bool:
    return bool(re.search(r"(?:^|/)docs?/", file.casefold())) and not is_paperwork(file) and not _ARCHIVE.search(file)


def _matches(globs: tuple[str, ...], outer: str, path: str) -> bool:
    """A glob that begins with a slash starts at the plan's folder. The others may start above it."""
    return bool(globs) and any(map(matcher(globs).match_file, filter(None, (path, outer and f"{outer}/{path}"))))


@cache
def _built_in() -> tuple[Layout, ...]:
    rows = tomllib.loads(package_files(__package__).joinpath("layouts.toml").read_text(encoding="utf-8"))["layouts"]
    return tuple(Layout(**row) for row in rows)


def _layout_of(folder: str, held: Set[str]) -> str | None:
    path = PurePosixPath(folder)
    has_criteria = not held.isdisjoint({"requirements.md", "bugfix.md"})
    if ".kiro/specs/" in folder or (
        has_criteria and not held.isdisjoint({"tasks.md", "design.md"}) and "spec.md" not in held
    ):
        return "kiro"
    is_a_feature = "specs" in path.parts[-3:-1] or re.match(r"\d{3,}-", path.name)
    expected = held & {"spec.md", "plan.md", "tasks.md", "research.md"}
    return "spec-kit" if (is_a_feature and expected) or ("spec.md" in held and len(expected) > 1) else None
