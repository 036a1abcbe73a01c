"""`forbid_import`: a module and all beneath it, however the language brings it in."""

import re
from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit
from decisionpack.binding.imported import REACHED, READERS, Found
from decisionpack.formats.syntax import language_of
from decisionpack.model import Rule

_BY_PATH = ("javascript", "typescript", "go", "dart", "ruby")
_SCRIPT_ENDING = re.compile(r"\.[cm]?[jt]sx?$")


class ImportCheck:
    def __init__(self, rule: Rule) -> None:
        self._modules = [module.rstrip("*").rstrip("./:") for module in rule.forbid_import]
        # A file without the last word of a name can't import it, and need not be parsed.
        self._words = [re.split(r"[\W_]+", module)[-1] for module in self._modules]
        # The catalogue's rules name libraries, which no relative import can reach.
        self._may_be_local = not rule.about

    def reads(self, path: str) -> bool:
        return language_of(path) in READERS

    def hits(self, file: File) -> Iterator[Hit]:
        if not any(word in file.text for word in self._words):
            return
        language = language_of(file.path)
        found = {
            hit.line: hit for module in self._modules for hit in self._hits_of(_steps(module, language), file, language)
        }
        yield from (found[line] for line in sorted(found))

    def _hits_of(self, module: list[str], file: File, language: str) -> list[Hit]:
        hits = [hit for steps, hit in file.derived(_imports) if steps[: len(module)] == module]
        # A name of one step is a library's, and has to be imported as that.
        if len(module) == 1:
            return hits
        if self._may_be_local:
            hits += [hit for target, hit in file.derived(_relative_imports) if _leads_into(module, target, file)]
        if hits or language not in REACHED:
            return hits
        # A class of the file's own package goes before one that `*` brings in.
        is_hidden = language == "java" and file.beside(f"{module[-1]}.java").exists
        return [] if is_hidden else [hit for steps, hit in file.derived(_reached) if steps == module]


def _names(file: File) -> list[tuple[str, Hit]]:
    return _with_hits(file, READERS[language_of(file.path)](file.tree))


def _reached(file: File) -> list[tuple[list[str], Hit]]:
    return [(name.split("."), hit) for name, hit in _with_hits(file, REACHED[language_of(file.path)](file.tree))]


def _with_hits(file: File, found: Found) -> list[tuple[str, Hit]]:
    lines = file.text.split("\n")
    places = ((name, node.range().start.line) for name, node in found)
    return [(name, Hit(line + 1, lines[line].strip().rstrip(","))) for name, line in places]


def _imports(file: File) -> list[tuple[list[str], Hit]]:
    language = language_of(file.path)
    return [(_steps(name, language), hit) for name, hit in file.derived(_names)]


def _relative_imports(file: File) -> list[tuple[list[str], Hit]]:
    """Where each leads, as steps from the project's root."""
    found = []
    for name, hit in file.derived(_names):
        if name.startswith("."):
            if language_of(file.path) == "python":
                bare = name.lstrip(".")
                path = "../" * (len(name) - len(bare) - 1) + bare.replace(".", "/")
            else:
                path = _SCRIPT_ENDING.sub("", name)
            found.append((file.beside(path).path.split("/"), hit))
    return found


def _leads_into(module: list[str], target: list[str], importer: File) -> bool:
    """From outside it."""
    own = importer.path.split("/")
    starts = [0]
    if language_of(importer.path) == "python":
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
