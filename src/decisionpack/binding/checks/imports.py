"""`forbid_import`: a module and all beneath it, however the language brings it in."""

import re
from collections.abc import Iterator

from decisionpack.binding.checks.interface import File, Hit
from decisionpack.binding.imported import READERS, Found, java_classes_by_star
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
        forbidden = [_steps(module, language) for module in self._modules]
        found = {
            hit.line: hit for steps, hit in file.derived(_imports) if any(steps[: len(one)] == one for one in forbidden)
        }
        if self._may_be_local:
            found |= {
                hit.line: hit
                for target, hit in file.derived(_relative_imports)
                if any(_leads_into(module, target, file.path) for module in forbidden)
            }
        if language == "java":
            # A class of the file's own package goes before one that `*` brings in.
            found |= {
                hit.line: hit
                for steps, hit in file.derived(_classes_by_star)
                if steps in forbidden and not file.beside(f"{steps[-1]}.java").text
            }
        yield from (found[line] for line in sorted(found))


def _names(file: File) -> list[tuple[str, Hit]]:
    return _with_hits(file, READERS[language_of(file.path)](file.tree))


def _classes_by_star(file: File) -> list[tuple[list[str], Hit]]:
    return [(name.split("."), hit) for name, hit in _with_hits(file, java_classes_by_star(file.tree))]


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


def _leads_into(module: list[str], target: list[str], importer: str) -> bool:
    """From outside it. A name of one step is a library's."""
    own = importer.split("/")
    # A Python package may lie in any folder, as `app` does in `src/`. A relative import never leaves it.
    starts = [at for at, folder in enumerate(own) if folder == module[0]] if language_of(importer) == "python" else [0]
    for start in starts:
        end = start + len(module)
        if len(module) > 1 and target[start:end] == module and own[:end] != target[:end]:
            return True
    return False


def _steps(module: str, language: str) -> list[str]:
    if language in _BY_PATH:
        # Deno writes a version into the name: "npm:pg@8".
        return re.sub(r"^(?:node|npm|package):|(?<=\w)@[^/]*", "", module).split("/")
    return re.split(r"\.|::", "".join(module.split()).removeprefix("global::").removeprefix("::").replace("-", "_"))
