"""`forbid` and `require`: a regular expression, matched within a line."""

from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit
from decisionpack.formats.rules import compiled
from decisionpack.model import Rule


class LineCheck:
    def __init__(self, rule: Rule) -> None:
        self._pattern = compiled(rule.forbid or rule.require or "")

    def reads(self, path: str) -> bool:
        return True

    def hits(self, file: File) -> Iterator[Hit]:
        content = file.derived(_encoded)
        line, counted_to, position = 1, 0, 0
        while position < len(content) and (match := self._pattern.search(content, position)):
            start = content.rfind(b"\n", 0, match.start()) + 1
            end = content.find(b"\n", match.start()) % (len(content) + 1)
            line, counted_to = line + content.count(b"\n", counted_to, start), start
            # A comma that a new last entry adds doesn't make an old line new.
            yield Hit(line, content[start:end].decode().strip().rstrip(","))
            position = end + 1


def _encoded(file: File) -> bytes:
    return file.text.encode(errors="replace")
