"""pyproject.toml, Pipfile, setup.cfg, setup.py and requirements files."""

import re
from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency, NoManifestError, at, entries, line_at, located, toml
from decisionpack.formats.syntax import parse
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
_SETUP_KEYS = ("install_requires", "extras_require", "tests_require")
# The name that begins "django[argon2]>=5", whatever follows it.
_FIRST_WORD = re.compile(r"([A-Za-z0-9][A-Za-z0-9._-]*)\s*(?:[\[<>=!~;@({$%]|\Z)")
_SENTENCE = re.compile(
    r"""
    (?: \w[\w'’-]* [.,:]? [ ]+ )+ [^\W\d]    # "Runs offline", or "1. Users can"
    | [*•-] [ ]+ \w+ [ ]+ \w                 # "- Runs offline"
    | [\w ]*? [^\W\x00-\x7f]                 # Letters that no package's name has.
    """,
    re.VERBOSE,
)
_PINNED = re.compile(r"[\w.\[\],-]+[=~>]=\d[\w.*,<>=!]*(?:\s*;.*)?")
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


def setup_cfg(source: Text) -> Iterator[Dependency]:
    for key, listed in _setup_lists(source):
        if not listed.startswith("file:"):
            # On one line, a semicolon parts requirements, or begins a marker.
            items = listed.split("\n") if "\n" in listed else re.split(r";(?![^;]*[\"'])", listed)
            names = (_name_in(item) for item in items if not item.startswith("%("))
            yield from (located(source, name, after=key) for name in names if name)


def included_by_setup_cfg(source: Text) -> Iterator[Dependency]:
    for key, listed in _setup_lists(source):
        if listed.startswith("file:"):
            yield from (located(source, name.strip(), after=key) for name in listed.removeprefix("file:").split(","))


def _setup_lists(source: Text) -> Iterator[tuple[str, str]]:
    import configparser

    parser = configparser.ConfigParser(
        interpolation=None, strict=False, allow_no_value=True, inline_comment_prefixes="#"
    )
    try:
        # It takes quadratic time over a run of spaces inside a line.
        parser.read_string(re.sub(r"(?<=\S)[^\S\n]+", " ", source.text))
    except configparser.Error as error:
        raise ValueError(error.message) from None
    except AttributeError:
        raise ValueError("an indented line follows a key that has no value") from None
    for section in filter(parser.has_section, ("options", "options.extras_require")):
        for key, listed in parser.items(section):
            if listed and (section != "options" or key.replace("-", "_") in _SETUP_KEYS):
                yield key, listed.strip()


def setup_py(source: Text) -> Iterator[Dependency]:
    """The strings in literal lists, given to `setup` or through a variable. What the script computes is not seen."""
    tree = parse(source.text, "python")
    for argument in tree.find_all(
        kind="keyword_argument", has={"field": "name", "regex": f"^({'|'.join(_SETUP_KEYS)})$"}
    ):
        names = {node.text() for node in argument.find_all(kind="identifier")}
        assignments = tree.find_all(any=[{"kind": "assignment"}, {"kind": "augmented_assignment"}])
        for holder in (argument, *(node for node in assignments if node.children()[0].text() in names)):
            for string in holder.find_all(kind="string", inside={"any": [{"kind": "list"}, {"kind": "tuple"}]}):
                if name := _FIRST_WORD.match(string.text().lstrip("rfbu").strip("\"'")):
                    yield Dependency(name[1], string.range().start.line + 1)


def requirements(source: Text) -> Iterator[Dependency]:
    lines = [re.sub(r"(?:^|\s)#.*", "", line).strip() for line in [*source.text.split("\n"), ""]]
    if _is_prose(lines):
        raise NoManifestError(f"{source.name} was passed over: it holds prose, and no list of packages.")
    pending, first = "", 1
    notes = (note for note in _WANTED_BY.finditer(source.text) if not _THE_PROJECT.search(note[0]))
    indirect = set(_lines_before(source, notes))
    for number, line in enumerate(lines, 1):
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


def _is_prose(lines: list[str]) -> bool:
    """A stray sentence among packages is a mistake in a manifest, and so is any prose beside a pinned one."""
    sentences = sum(bool(_SENTENCE.match(line)) for line in lines)
    packages = [line for line in lines if _FIRST_WORD.match(line) and not _SENTENCE.match(line)]
    return sentences > 0 and 2 * sentences >= len(packages) and not any(map(_PINNED.fullmatch, packages))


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
    # A tool fills in what follows: "django==${VERSION}", or Hatch's "django{env:PIN:}".
    if "{" in text and not _NAMELESS.match(text):
        name = _FIRST_WORD.match(text)
        return name[1] if name else ""
    return Requirement(text).name if text and not _NAMELESS.match(text) else ""
