"""`forbid_code`: an ast-grep pattern, which comments and strings never match."""

import re
from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit
from decisionpack.formats.syntax import METAVARIABLE, grammar_of, is_a_component, language_of, matchers_for
from decisionpack.model import Rule

_WITH_EITHER_QUOTE = ("python", "javascript", "typescript")


class CodeCheck:
    def __init__(self, rule: Rule) -> None:
        self._language, self._patterns = rule.language, [rule.forbid_code]
        if rule.language in _WITH_EITHER_QUOTE and ("'" in rule.forbid_code) != ('"' in rule.forbid_code):
            self._patterns.append(rule.forbid_code.translate(str.maketrans("'\"", "\"'")))
        # A file without one of these can't match, and need not be parsed.
        self._words = re.findall(r"\w+", METAVARIABLE.sub(" ", rule.forbid_code))

    def reads(self, path: str) -> bool:
        return language_of(path) == self._language or (self._language == "javascript" and is_a_component(path))

    def hits(self, file: File) -> Iterator[Hit]:
        if not all(word in file.text for word in self._words):
            return
        try:
            matchers = [one for pattern in self._patterns for one in matchers_for(pattern, grammar_of(file.path))]
        except ValueError:
            return  # JSX can't stand in a .ts file.
        for node in file.tree.find_all(any=matchers):
            yield Hit(node.range().start.line + 1, " ".join(node.text().split()))
