"""pyproject.toml, Pipfile and requirements files."""

import re
from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, at, entries, line_at, located, toml
from decisionpack.formats.text import Text

_LISTS = (
    ("project", "dependencies"),
    ("project", "optional-dependencies", "*"),
    ("dependency-groups", "*"),
    ("tool", "uv", "dev-dependencies"),
    ("tool", "pdm", "dev-dependencies", "*"),
    ("tool", "hatch", "envs", "*", "dependencies"),
)
_TABLES = (
    ("tool", "poetry", "dependencies"),
    ("tool", "poetry", "dev-dependencies"),
    ("tool", "poetry", "group", "*", "dependencies"),
)
# An option, a path, an address or an archive: pip takes it, though it names no package.
_NAMELESS = re.compile(r"[-./~$]|[\w+.-]+(?:[:/\\])|\S+\.(?:whl|zip|tar\.gz)\b")
# Without #egg=, the repository's name is all that there is to go by.
_REPOSITORY = re.compile(r"git\+[a-z]+://[^/\s]+(?:/[\w.~-]+)*/([\w.-]+?)(?:\.git)?(?:@|$)")
# pip-compile and uv write beneath each pin who wants it. The project itself is "-r x.in" or "name (pyproject.toml)".
_WANTED_BY = re.compile(r"^[ \t]+# via\b.*(?:\n[ \t]+#   .*)*", re.MULTILINE)
_THE_PROJECT = re.compile(r"-r |\(")
_INCLUDES = re.compile(r"^[ \t]*(?:-r[ \t]*|--requirement[ \t=]+)(\S+)", re.MULTILINE)


def spellings(name: str) -> list[str]:
    from packaging.utils import canonicalize_name

    return [canonicalize_name(name)]


def pyproject(source: Text) -> Iterator[Dependency]:
    data = toml(source)
    for keys in _LISTS:
        for listed in at(data, *keys):
            if not isinstance(listed, list):
                raise ValueError(f"{'.'.join(keys)} is not a list")
            heading = next(key for key in reversed(keys) if key != "*")
            # A table in a group includes another group.
            names = (_name_in(item) for item in listed if not isinstance(item, dict))
            yield from (located(source, name, after=heading) for name in names if name)
    for keys in _TABLES:
        yield from (located(source, name, after=keys[-1]) for name, _ in entries(data, *keys))


def pipfile(source: Text) -> Iterator[Dependency]:
    data = toml(source)
    return (located(source, name, after=key) for key in ("packages", "dev-packages") for name, _ in entries(data, key))


def requirements(source: Text) -> Iterator[Dependency]:
    pending, first = "", 1
    notes = (note for note in _WANTED_BY.finditer(source.text) if not _THE_PROJECT.search(note[0]))
    indirect = set(_lines_before(source, notes))
    for number, line in enumerate([*source.text.split("\n"), ""], 1):
        line = re.sub(r"(?:^|\s)#.*", "", line).strip()
        first = first if pending else number
        pending += line.removesuffix("\\") + " "
        if not line.endswith("\\"):
            try:
                name = _name_in(re.sub(r"\s--\w.*", "", pending))
            except ValueError as error:
                raise ValueError(f"line {first}: {error}") from None
            pending = ""
            if name and number not in indirect:
                yield Dependency(name, first)


def included_by_requirements(source: Text) -> Iterator[Dependency]:
    return (Dependency(found[1], line_at(source, found.start())) for found in _INCLUDES.finditer(source.text))


def included_by_pyproject(source: Text) -> Iterator[Dependency]:
    data, dynamic = toml(source), ("tool", "setuptools", "dynamic")
    for keys in (("dependencies", "file"), ("optional-dependencies", "*", "file")):
        for files in at(data, *dynamic, *keys):
            yield from (located(source, str(file)) for file in (files if isinstance(files, list) else [files]))


def _lines_before(source: Text, matches: Iterator[re.Match[str]]) -> Iterator[int]:
    line, offset = 0, 0
    for match in matches:
        line, offset = line + source.text.count("\n", offset, match.start()), match.start()
        yield line


def _name_in(requirement: object) -> str:
    from packaging.requirements import Requirement

    text = re.sub(r"^(?:-e|--editable)[ =]+", "", str(requirement).strip())
    if egg := re.search(r"[#&]egg=([\w.-]+)", text):
        return egg[1]
    if repository := _REPOSITORY.match(text):
        return repository[1]
    return Requirement(text).name if text and not _NAMELESS.match(text) else ""
