"""The files in which a project states how it is built, beside its plan. They are known by their names."""

import re
from typing import Literal

from decisionpack.formats.globs import is_a_glob, split_globs

Kind = Literal["instructions", "rule file", "guide", "record"]

_MARKDOWN = r"\.(?:md|mdx|markdown)"
_KINDS: dict[Kind, str] = {
    # web/AGENTS.md, .github/copilot-instructions.md
    "instructions": r"""
        (?:agents?|claude|gemini)\.md | \.github/copilot-instructions\.md | \.junie/guidelines\.md
        | \.(?:cursorrules|windsurfrules|clinerules)
    """,
    # .cursor/rules/api.mdc, .kiro/steering/tech.md
    "rule file": r"""
        \.(?:claude|cursor|windsurf|roo|augment|amazonq|continue|agents?)/rules/.+\.mdc? | \.clinerules/.+\.md
        | \.github/instructions/.+\.md | \.kiro/steering/.+\.md
    """,
    # CONTRIBUTING.md, docs/style-guide.md, agent-os/standards/api.md
    "guide": rf"""
        (?:constitution|contributing|architecture|conventions|design|hacking|principles|security
           |(?:coding[-_]?)?(?:style[-_]?guide|standards|guidelines))(?:{_MARKDOWN}|\.rst|\.adoc)
        | (?:contributing|standards|conventions)/.+{_MARKDOWN}
    """,
    # docs/adr/0001-queue.md, docs/architecture/storage.md
    "record": rf"""
        (?:adrs?|decisions|decision[-_](?:records|log)|architecture)/.+(?:{_MARKDOWN}|\.rst|\.adoc) | decisions\.md
    """,
}
_PATTERNS = {kind: re.compile(rf"(?:^|/)(?:{names})\Z", re.IGNORECASE | re.VERBOSE) for kind, names in _KINDS.items()}
# Skills and templates come from elsewhere, and archives tell what was.
_NOT_ITS_OWN_WORD = re.compile(
    r"""(?:^|/)(?:\.[\w-]+/(?:skills|commands|agents|worktrees)|_?archived?|templates?|_bmad)/
    | template[^/]*\Z | d_[0-9a-f]{20}\.md\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# Cursor writes `globs: *.ts,*.tsx`, which is not YAML.
_SCOPE = re.compile(r"^(?:paths|globs|applyTo|fileMatchPattern):(.*(?:\n[ \t]*- .*)*)", re.MULTILINE)
_ALWAYS = re.compile(r"^(?:alwaysApply:\s*true|inclusion:\s*always)", re.MULTILINE)
_TOOLS_FOLDER = re.compile(r"(?:^|(?<=/))\.[^/]+(?:/.*)?\Z|[^/]*\Z")


def is_its_own(path: str) -> bool:
    return not _NOT_ITS_OWN_WORD.search(path)


def kind_of(path: str) -> Kind | None:
    if not is_its_own(path):
        return None
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(path)), None)


def scope_of(path: str, front_matter: str) -> tuple[str, ...]:
    """The files that instructions or a rule file speak for: its folder, or the globs that it names. Empty for all."""
    folder = _TOOLS_FOLDER.sub("", path, count=1)
    named = None if _ALWAYS.search(front_matter) else _SCOPE.search(front_matter)
    globs = _globs_in(named[1]) if named else []
    if not globs or not {"**", "**/*"}.isdisjoint(globs):
        return (f"/{folder}**",) if folder else ()
    return tuple(under(folder, glob) for glob in globs)


def under(folder: str, glob: str) -> str:
    """`glob`, which is relative to `folder`, as seen from above it. `folder` is empty, or ends in a slash."""
    if not folder:
        return glob
    is_at_any_depth = "/" not in glob.rstrip("/")
    return f"/{folder}**/{glob}" if is_at_any_depth else f"/{folder}{glob.removeprefix('./').lstrip('/')}"


def _globs_in(value: str) -> list[str]:
    """A text with commas, or a list in either of YAML's forms."""
    lines = (line.partition(" #")[0].strip().removeprefix("- ") for line in value.split("\n"))
    listed = ",".join(lines).strip(",")
    if listed.startswith("[") and listed.endswith("]"):
        listed = listed[1:-1]
    globs = split_globs(re.sub(r"[\"']", "", listed))
    # Left out, a malformed one could leave no scope at all, which is everywhere. So it names only itself.
    return [glob if is_a_glob(glob) else re.sub(r"[][{}\\]", r"\\\g<0>", glob) for glob in globs]
