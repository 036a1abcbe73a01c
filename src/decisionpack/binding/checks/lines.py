"""`forbid`, `require` and `must_have`: regular expressions, each matched within a line."""

from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit, Rule
from decisionpack.formats import comments
from decisionpack.formats.expressions import compiled


class LineCheck:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule

    def reads(self, path: str) -> bool:
        return True

    def hits(self, file: File) -> Iterator[Hit]:
        return self._matches(self._rule.forbid or self._rule.require or "", file)

    def _matches(self, expression: str, file: File) -> Iterator[Hit]:
        pattern, content = compiled(expression), file.derived(_encoded)
        # Finding comments is slow, and only a pattern for the end of a line can need them gone in order to match.
        if self._rule.skip_comments and ("$" in expression or pattern.search(content)):
            content = file.derived(_without_comments)
        line, counted_to, position = 1, 0, 0
        while position < len(content) and (match := pattern.search(content, position)):
            start = content.rfind(b"\n", 0, match.start()) + 1
            end = content.find(b"\n", match.start()) % (len(content) + 1)
            line, counted_to = line + content.count(b"\n", counted_to, start), start
            # A comma that a new last entry adds doesn't make an old line new.
            yield Hit(line, content[start:end].decode().strip().rstrip(","))
            position = end + 1


class EachFileCheck(LineCheck):
    def hits(self, file: File) -> Iterator[Hit]:
        """An empty or binary file needs nothing."""
        cause: Hit | None = Hit(1, file.path.rpartition("/")[2].encode(errors="replace").decode())
        if self._rule.when:
            cause = next(self._matches(self._rule.when, file), None)
        if cause and file.text.strip() and not any(self._matches(self._rule.must_have, file)):
            yield cause


def _encoded(file: File) -> bytes:
    return file.text.encode(errors="replace")


def _without_comments(file: File) -> bytes:
    if comments.has_own_grammar(file.path):
        return comments.without_parsed_comments(file.path, file.text, file.tree).encode(errors="replace")
    return comments.without_lexed_comments(file.path, file.text).encode(errors="replace")
