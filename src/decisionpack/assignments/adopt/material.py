"""What a model reads to distil a project's decisions, the most telling first, and the map that goes with it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from decisionpack.binding.manifests import format_of
from decisionpack.formats.file_names import INDEX_MARK, MARKDOWN
from decisionpack.formats.json_text import json_bytes
from decisionpack.limits import MAX_PART_BYTES
from decisionpack.model import fingerprint
from decisionpack.pack.plan_folders import from_root
from decisionpack.plans import guides
from decisionpack.plans.sources import PlanDocument, Sources

# How many decisions a byte of each kind of document is worth, against the others.
_WEIGHTS = {"instructions": 12, "rule file": 12, "guide": 6, "record": 4, "named": 2, "plan": 1}
# [text](docs/api.md), `docs/api.md`, @docs/api.md, or a folder of documents such as docs/contracts/
_NAMED_DOCUMENT = re.compile(r"(?<![\w./:-])(?:[\w./-]{1,200}\.mdx?\b|[\w-]{0,20}docs?/[\w./-]{1,200}/(?![\w.]))")
_SETTINGS = re.compile(
    r"""(?:^|/)(?:tsconfig(?:\.base)?\.json | \.?eslint(?:rc|\.config)[\w.]* | biome\.jsonc? | \.oxlintrc\.json
    | \.?ruff\.toml | \.golangci\.ya?ml | \.?clippy\.toml | \.rubocop\.yml | \.importlinter)\Z""",
    re.VERBOSE,
)
_MOST_SETTINGS = 14
# A larger one is a manual or a generated reference.
_MOST_IN_A_NAMED_FOLDER = 40


@dataclass(frozen=True)
class Source:
    """`path` is relative to the project's root."""

    path: str
    text: str
    kind: str

    @property
    def version(self) -> str:
        return fingerprint(self.path, self.text)

    @property
    def size(self) -> int:
        return len(self.text.encode(errors="replace"))

    @property
    def weight(self) -> int:
        return self.size * _WEIGHTS[self.kind]


def sources_of(root: Path, plans: Sequence[Sources]) -> tuple[list[Source], list[str]]:
    """And why any can't be read. A link or a copy, as CLAUDE.md often is of AGENTS.md, is given once."""
    by_path: dict[str, Source] = {}
    problems = []
    for plan in plans:
        for kind, document in _documents_of(plan):
            path = from_root(root, plan, document.path)
            if document.file.problem:
                problems.append(document.file.problem)
            elif document.text.strip() and "\0" not in document.text and INDEX_MARK not in document.text:
                by_path.setdefault(path, Source(path, document.text, kind))
    distinct: dict[object, Source] = {}
    for source in sorted(
        by_path.values(), key=lambda source: (-_WEIGHTS[source.kind], source.path.count("/"), source.path)
    ):
        distinct.setdefault((guides.scope_of(source.path, ""), source.text), source)
    return list(distinct.values()), problems


def _documents_of(plan: Sources) -> Iterator[tuple[str, PlanDocument]]:
    """A document that comes twice is of the first kind."""
    named = {"README.md"}
    for path in plan.own_paths:
        if kind := guides.kind_of(path):
            document = plan.open(path)
            yield kind, document
            if kind in ("instructions", "rule file") and not document.file.problem:
                for name in _NAMED_DOCUMENT.findall(document.text):
                    named |= {posixpath.normpath(name), posixpath.normpath(posixpath.join(path, "..", name))}
    for document in plan.documents.values():
        if document.layout == "adr":
            yield "record", document
    markdown = [path for path in plan.own_paths if path.endswith(MARKDOWN) and guides.is_its_own(path)]
    sizes = Counter(map(posixpath.dirname, markdown))
    for path in markdown:
        folder = posixpath.dirname(path)
        if path in named or (folder in named and sizes[folder] <= _MOST_IN_A_NAMED_FOLDER):
            yield "named", plan.open(path)
    yield from (("plan", document) for document in plan.documents.values() if document.layout)


def in_parts(sources: Sequence[Source]) -> list[list[Source]]:
    parts: list[list[Source]] = []
    room = 0
    for source in sources:
        if not parts or source.size > room:
            parts.append([])
            room = MAX_PART_BYTES
        parts[-1].append(source)
        room -= source.size
    return parts


def settings_among(files: Sequence[str]) -> list[str]:
    """The manifests, and the settings that tell what an import means and what is linted. The outermost first."""
    found = [file for file in files if format_of(file) or _SETTINGS.search(file)]
    return sorted(found, key=lambda file: (file.count("/"), file))[:_MOST_SETTINGS]


def map_of(files: Sequence[str], room: int) -> dict[str, str]:
    """Each folder with some of its files, in as much detail as fits. The deepest folders count all beneath them."""
    for depth, named in ((9, 40), (9, 12), (9, 5), (6, 3), (4, 3), (3, 2), (2, 2)):
        drawn = _drawn(files, depth, named)
        if len(json_bytes(drawn, indent=None)) <= room:
            return drawn
    return _drawn(files, 1, 2)


def _drawn(files: Sequence[str], depth: int, named: int) -> dict[str, str]:
    folders: dict[str, list[str]] = defaultdict(list)
    for file in files:
        steps = file.split("/")
        cut = min(depth, len(steps) - 1)
        folders["/".join(steps[:cut]) or "."].append("/".join(steps[cut:]))
    drawn = {}
    for folder, names in sorted(folders.items()):
        shown = [name for name in names if "/" not in name][:named]
        endings = Counter(posixpath.splitext(name)[1] for name in set(names).difference(shown))
        counts = sorted(endings.items(), key=lambda pair: (-pair[1], pair[0]))[:2]
        drawn[folder] = " ".join([*shown, *(f"+{count}{ending}" for ending, count in counts)])
    return drawn
