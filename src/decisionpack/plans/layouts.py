"""Which files of a project are a plan, in which layout, and of which module."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

Layout = Literal["spec-kit", "kiro", "openspec", "adr", "markdown", "archive"]
MARKDOWN = (".md", ".markdown", ".mdx")
DATA = (".yaml", ".yml", ".json")

LOOKED_FOR = (
    "spec-kit features (specs/*/spec.md), Kiro specs (.kiro/specs/*/), OpenSpec (openspec/), decision records "
    "(Markdown "
    "with a status and a decision), and agent_output/reconciliation/traceability.json with global_flow.json"
)
# Tools keep their templates and prompts here, full of example markers.
_TOOLING = re.compile(
    r"(?:^|/)(?:\.(?!kiro/specs/)[^/]+|templates?|agent_output|vendor|third_party|fixtures|testdata)/"
)
_NOT_A_PLAN = re.compile(
    r"readme|changelog|changes|history|licen[sc]e|contributing|code_of_conduct|security|agents|claude|gemini|notice"
)


@dataclass(frozen=True)
class Member:
    """`home` is the module's folder."""

    layout: Layout
    module: str
    home: str


def members(files: Sequence[str], outer: str) -> dict[str, Member]:
    """The files that a layout claims by their place. `outer` is the end of the plan folder's own path."""
    names: dict[str, set[str]] = defaultdict(set)
    for file in files:
        folder, _, name = file.rpartition("/")
        names[folder].add(name.casefold())
    homes = {
        folder: layout
        for folder, held in names.items()
        if (layout := _layout_of(f"{outer}/{folder}".rstrip("/"), held))
    }
    found = {}
    for file in files:
        if (
            (file.casefold().endswith(MARKDOWN + DATA) or "/contracts/" in f"/{file}")
            and not is_tooling(file)
            and (member := _member(file, outer, homes))
        ):
            found[file] = member
    return found


def is_tooling(file: str) -> bool:
    return bool(_TOOLING.search(file))


def is_project_paperwork(file: str) -> bool:
    return bool(_NOT_A_PLAN.fullmatch(PurePosixPath(file).name.casefold().split(".")[0]))


def _layout_of(folder: str, held: set[str]) -> Layout | None:
    path = PurePosixPath(folder)
    if ".kiro/specs/" in folder or (
        "requirements.md" in held and not held.isdisjoint({"tasks.md", "design.md"}) and "spec.md" not in held
    ):
        return "kiro"
    is_a_feature = "specs" in path.parts[-3:-1] or re.match(r"\d{3,}-", path.name)
    expected = held.intersection({"spec.md", "plan.md", "tasks.md", "research.md"})
    return "spec-kit" if (is_a_feature and expected) or ("spec.md" in held and len(expected) > 1) else None


def _member(file: str, outer: str, homes: dict[str, Layout]) -> Member | None:
    if change := re.search(r"(?:^|/)openspec/(?:changes|specs)/([^/]+)/", f"{outer}/{file}"):
        return Member("archive" if change[1] == "archive" else "openspec", change[1], change[0])
    for parent in PurePosixPath(file).parents:
        folder = "" if parent == PurePosixPath() else str(parent)
        if folder in homes:
            archived = re.search(r"(?:^|/)_?archived?(?:/|$)", folder)
            return Member("archive" if archived else homes[folder], PurePosixPath(outer, folder).name, folder)
    return None
