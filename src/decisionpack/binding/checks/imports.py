"""`forbid_import`: a module and all beneath it, however the language brings it in."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from decisionpack.binding.checks import parts
from decisionpack.binding.checks.aliases import aliases_for
from decisionpack.binding.checks.interface import File, Hit, Rule
from decisionpack.binding.imported import REACHED, READERS, Found, is_for_types
from decisionpack.formats.syntax import language_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_BY_PATH = ("javascript", "typescript", "go", "dart", "ruby")


class _Import(NamedTuple):
    name: str
    steps: list[str]
    hit: Hit
    node: "SgNode"


class ImportCheck:
    def __init__(self, rule: Rule) -> None:
        self._allows_types = rule.allow_types
        # The catalogue's rules name libraries, which no relative import can reach.
        self._may_be_local = not rule.about
        # Each module, and its steps from the root if it may be a part of the project.
        self._modules: dict[str, list[str]] = {}
        for written in rule.forbid_import:
            module = written.rstrip("*").rstrip("./:")
            is_a_path = self._may_be_local and "/" in written and not written.startswith("@")
            self._modules[module] = parts.steps_of(module) if is_a_path else []

    def reads(self, path: str) -> bool:
        return language_of(path) in READERS

    def hits(self, file: File) -> Iterator[Hit]:
        found: list[_Import] = []
        for module, part in self._modules.items():
            if part and parts.steps_of(file.path)[: len(part)] == part:
                continue
            found += self._by_name(module, file)
            if part:
                found += self._of_part(part, file)
        if self._allows_types:
            found = [entry for entry in found if not is_for_types(entry.node, language_of(file.path))]
        by_line = {entry.hit.line: entry.hit for entry in found}
        yield from (by_line[line] for line in sorted(by_line))

    def _of_part(self, part: list[str], file: File) -> list[_Import]:
        path, language, found = "/".join(part), language_of(file.path), []
        for name in parts.names_of(path, file):
            named = self._by_name(name, file)
            if named and not parts.has_its_own(name, path, file):
                found += named
        # Only an alias for the part itself, or for something inside it, can hide its name.
        folder = path.removesuffix("/index")
        if _last_word(folder) in file.text or (language in parts.SCRIPTS and folder in file.derived(_aliased_paths)):
            found += [entry for target, entry in file.derived(_targets) if target[: len(part)] == part]
        return found

    def _by_name(self, name: str, file: File) -> list[_Import]:
        # A file without the last word of a name can't import it, and need not be parsed.
        if _last_word(name) not in file.text:
            return []
        language = language_of(file.path)
        module = _steps(name, language)
        found = [entry for entry in file.derived(_imports) if entry.steps[: len(module)] == module]
        # A name of one step is a library's, and has to be imported as that.
        if len(module) == 1:
            return found
        if self._may_be_local and language in ("python", "rust"):
            found += [entry for target, entry in file.derived(_targets) if _leads_into(module, target, file)]
        if found or language not in REACHED:
            return found
        # A class of the file's own package goes before one that `*` brings in.
        is_hidden = language == "java" and file.beside(f"{module[-1]}.java").exists
        return [] if is_hidden else [entry for entry in file.derived(_reached) if entry.steps == module]


@lru_cache(maxsize=4096)
def _last_word(name: str) -> str:
    return re.split(r"[\W_]+", name)[-1]


def _aliased_paths(file: File) -> str:
    return " ".join(path for alias in aliases_for(file) for path in alias.targets)


def _imports(file: File) -> list[_Import]:
    return _described(file, READERS[language_of(file.path)](file.tree))


def _reached(file: File) -> list[_Import]:
    return _described(file, REACHED[language_of(file.path)](file.tree))


def _described(file: File, found: Found) -> list[_Import]:
    language, described = language_of(file.path), []
    lines = (file.code if file.path.casefold().endswith(".ipynb") else file.text).split("\n")
    for name, node in found:
        line = node.range().start.line
        hit = Hit(line + 1, lines[line].strip().rstrip(","))
        described.append(_Import(name, _steps(name, language), hit, node))
    return described


def _targets(file: File) -> list[tuple[list[str], _Import]]:
    return [(target, entry) for entry in file.derived(_imports) if (target := parts.target_of(entry.name, file))]


def _leads_into(module: list[str], target: list[str], importer: File) -> bool:
    """From outside a module that is named as its language does, such as `app.db` or `crate::db`."""
    own = importer.path.split("/")
    if language_of(importer.path) == "rust":
        part = parts.target_of("::".join(module), importer) if module[0] == "crate" else []
        return bool(part) and target[: len(part)] == part != parts.steps_of(importer.path)[: len(part)]
    # A top package may lie in any folder that is no package, as `app` does in `src/`. No relative import leaves it.
    starts = [
        at
        for at, folder in enumerate(own)
        if folder == module[0] and not (at and importer.beside("../" * (len(own) - 1 - at) + "__init__.py").exists)
    ]
    ends = [(start, start + len(module)) for start in starts]
    return any(target[start:end] == module and own[:end] != target[:end] for start, end in ends)


def _steps(module: str, language: str) -> list[str]:
    if language in _BY_PATH:
        # Deno writes a version into the name: "npm:pg@8".
        return re.sub(r"^(?:node|npm|package):|(?<=\w)@[^/]*", "", module).split("/")
    return re.split(r"\.|::", "".join(module.split()).removeprefix("global::").removeprefix("::").replace("-", "_"))
