"""OpenSpec: standing specs, and changes that replace some of their requirements."""

import re

from decisionpack.plans.markdown import Document, plain

_CAPABILITY = re.compile(r"(?:^|/)specs/(.+)/[^/]+$")
_REQUIREMENT = re.compile(r"Requirement:\s*([^`\n]+)", re.IGNORECASE)
_REPLACING = re.compile(r"(?:MODIFIED|REMOVED|RENAMED)\b", re.IGNORECASE)


def replaced_by(change: Document) -> tuple[str, ...]:
    """The standing requirements that a change modifies, removes or renames."""
    return tuple(
        _name(change, title[1])
        for block in change.blocks
        if any(_REPLACING.match(heading.text) for heading in block.headings)
        if (title := _REQUIREMENT.search(block.text))
    )


def requirements_by_line(spec: Document) -> dict[int, str]:
    """Which requirement each line of a standing spec belongs to, under the names that `replaced_by` gives."""
    return {
        line: _name(spec, title[1])
        for block in spec.blocks
        for heading in block.headings
        if (title := _REQUIREMENT.match(heading.text))
        for line, _ in block.lines()
    }


def _name(document: Document, title: str) -> str:
    capability = _CAPABILITY.search(document.path.rpartition("openspec/")[2])
    return f"{capability[1] if capability else ''}: {plain(title).casefold()}"
