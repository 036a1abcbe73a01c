"""`forbid_code`: an ast-grep pattern, which comments and strings never match."""

import re
from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit
from decisionpack.formats.syntax import METAVARIABLE, grammar_of, language_of, matchers_for
from decisionpack.model import Rule


class CodeCheck:
    def __init__(self, rule: Rule) -> None:
        self._pattern, self._language = rule.forbid_code, rule.language
        # A file without one of these can't match, and need not be parsed.
        self._words = re.findall(r"\w+", METAVARIABLE.sub(" ", rule.forbid_code))

    def reads(self, path: str) -> bool:
        return language_of(path) == self._language

    def hits(self, file: File) -> Iterator[Hit]:
        if not all(word in file.text for word in self._words):
            return
        try:
            matchers = matchers_for(self._pattern, grammar_of(file.path))
        except ValueError:
            return  # JSX can't stand in a .ts file.
        for node in file.tree.find_all(any=matchers):
            yield Hit(node.range().start.line + 1, " ".join(node.text().split()))
