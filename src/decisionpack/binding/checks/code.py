"""`forbid_code` and `forbid_syntax`: an ast-grep pattern, which comments and strings never match, or a whole rule."""

import json
import re
from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit, Rule
from decisionpack.formats.syntax import METAVARIABLE, grammar_of, is_a_component, language_of
from decisionpack.formats.syntax_rules import config_for


class CodeCheck:
    def __init__(self, rule: Rule) -> None:
        self._language = rule.language
        self._rule = rule.forbid_syntax or json.dumps({"pattern": rule.forbid_code})
        # A file without one of these can't match, and need not be parsed.
        pattern = json.loads(self._rule).get("pattern")
        self._words = re.findall(r"\w+", METAVARIABLE.sub(" ", pattern)) if isinstance(pattern, str) else []

    def reads(self, path: str) -> bool:
        return language_of(path) == self._language or (self._language == "javascript" and is_a_component(path))

    def hits(self, file: File) -> Iterator[Hit]:
        if not all(word in file.text for word in self._words):
            return
        try:
            config = config_for(self._rule, grammar_of(file.path), strict=False)
        except ValueError:
            return  # It constrains JSX, which can't stand in a .ts file.
        for node in file.tree.find_all(config):
            yield Hit(node.range().start.line + 1, " ".join(node.text().split()))
