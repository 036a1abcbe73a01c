"""A project's own parts, such as `src/db`: the names that they go by, and where an import leads among them."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress

from decisionpack.binding.checks.aliases import unaliased
from decisionpack.binding.checks.interface import File
from decisionpack.formats.syntax import language_of

SCRIPTS = ("javascript", "typescript")
_ENDING = re.compile(r"\.(?:[cm]?[jt]sx?|py|rs|java|kt)$")
_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt")
_GO_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_JVM_SOURCES = re.compile(r"(?:^|/)src/\w+/(?:java|kotlin)/(.+)")


def steps_of(path: str) -> list[str]:
    return _ENDING.sub("", path).split("/")


def names_of(part: str, importer: File) -> list[str]:
    """How code in the importer's language names that part from anywhere, such as `app.db` for `src/app/db`."""
    language = language_of(importer.path)
    names = importer.at(part).derived(_NAMINGS[language]) if language in _NAMINGS else []
    if language != "python":
        return names
    return list(dict.fromkeys([*names, *_python_names_nearby(part, importer)]))


def has_its_own(name: str, part: str, importer: File) -> bool:
    """Whether another Python project of the repository has a module of the same name, which the importer gets."""
    project = importer.nearest(*_PYTHON_PROJECT)
    if not project or f"{part}/".startswith(project.path[: project.path.rfind("/") + 1]):
        return False
    path = name.replace(".", "/")
    return any(project.beside(root + path + end).exists for root in ("", "src/") for end in (".py", "/__init__.py"))


def target_of(name: str, importer: File) -> list[str]:
    """Where a relative or aliased import leads, as steps from the project's root. Empty for any other."""
    language, folder = language_of(importer.path), posixpath.dirname(importer.path)
    if language == "rust":
        return _rust_target(name.split("::"), importer)
    if language == "python" and name.startswith("."):
        bare = name.lstrip(".")
        name = "./" + "../" * (len(name) - len(bare) - 1) + bare.replace(".", "/")
    if name.startswith("."):
        path = posixpath.normpath(posixpath.join(folder, name))
    elif language not in SCRIPTS or not (path := unaliased(name, importer)):
        return []
    # A folder stands for its index.
    return [*steps_of(path), "index"] if language in SCRIPTS else steps_of(path)


def _rust_target(steps: list[str], importer: File) -> list[str]:
    manifest = importer.nearest("Cargo.toml")
    if not manifest or steps[0] not in ("crate", "self", "super"):
        return []
    root, own = manifest.beside("src").path.split("/"), steps_of(importer.path)
    # A test, an example or a further binary is a crate of its own.
    if own[: len(root)] != root or own[len(root)] == "bin":
        return []
    target = own[:-1] if own[-1] == "mod" or own[len(root) :] in (["lib"], ["main"]) else own
    for step in steps:
        if step == "crate":
            target = root
        elif step == "super":
            target = target[:-1]
        elif step != "self":
            target = [*target, step]
    return target


def _python_names(part: File) -> list[str]:
    """A top package may lie at the root, in `src`, beside a project's manifest, or in a folder that is no package."""
    steps, names = part.path.split("/"), []
    for depth in range(len(steps)):
        top = part.at("/".join(steps[: depth + 1]))
        is_a_root = depth == 0 or steps[depth - 1] == "src" or any(top.beside(name).exists for name in _PYTHON_PROJECT)
        holds_the_part = top.path != part.path and part.at(f"{top.path}/__init__.py").exists
        if (is_a_root or holds_the_part) and not (depth and top.beside("__init__.py").exists):
            names.append(".".join(steps[depth:]))
    # A folder of other code, such as `src/email`, doesn't hide the library of that name.
    is_python = any(part.at(part.path + ending).exists for ending in (".py", "/__init__.py"))
    return [name for name in names if is_python or "." in name]


def _python_names_nearby(part: str, importer: File) -> Iterator[str]:
    """Without `__init__.py` files, any folder that holds both may be where Python starts."""
    steps = part.split("/")
    for depth in range(1, len(steps) - 1):
        folder = "/".join(steps[:depth])
        if importer.path.startswith(f"{folder}/") and not importer.at(f"{folder}/__init__.py").exists:
            yield ".".join(steps[depth:])


def _go_names(part: File) -> list[str]:
    manifest = part.at(f"{part.path}/go.mod").nearest("go.mod")
    if not manifest or not (module := _GO_MODULE.search(manifest.text)):
        return []
    return [posixpath.normpath(f"{module[1]}/{_beneath(manifest, part)}")]


def _rust_names(part: File) -> list[str]:
    if manifest := part.at(f"{part.path}/Cargo.toml").nearest("Cargo.toml"):
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            crate = tomllib.loads(manifest.text)["package"]["name"]
            top, *modules = _beneath(manifest, part).split("/")
            return ["::".join([crate, *modules])] if top in ("src", "") else []
    return []


def _jvm_names(part: File) -> list[str]:
    return [package.replace("/", ".") for package in _JVM_SOURCES.findall(part.path)]


def _beneath(manifest: File, part: File) -> str:
    return part.path.removeprefix(posixpath.dirname(manifest.path)).lstrip("/")


_NAMINGS: dict[str, Callable[[File], list[str]]] = {
    "python": _python_names,
    "go": _go_names,
    "rust": _rust_names,
    "java": _jvm_names,
    "kotlin": _jvm_names,
}
