"""What several of the hooks' messages have in common."""

from collections.abc import Sequence

from decisionpack.language.words import counted

HEADING = "Standing decisions. A person made each of them: follow them, and don't ask again."
TO_CHANGE_ONE = "If you think that a decision is wrong, propose a change: `ask` with `replaces`."
_LONGEST_FAULT = 800
_MOST_FAULTS = 8


def listed(faults: Sequence[str]) -> list[str]:
    lines = [fault[:_LONGEST_FAULT] for fault in faults[:_MOST_FAULTS]]
    if more := faults[_MOST_FAULTS:]:
        lines.append(f"`dpack check` lists {counted(len(more), 'more place')}.")
    return lines


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
