"""What a manifest's reader returns, and what several of them share."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree import ElementTree

from decisionpack.errors import InputError
from decisionpack.formats.text import Text

# Test data may be broken on purpose, and a template is not filled in yet.
_A_SAMPLE = re.compile(r"(?:^|/)(?:_*fixtures?_*|test_?data|templates?)/|\{\{", re.IGNORECASE)


class NoManifestError(InputError):
    """A file that only has a manifest's name."""


class Dependency(NamedTuple):
    name: str
    line: int


@dataclass(frozen=True)
class Manifest:
    """`spellings` gives the forms by which a rule may name a package, the canonical one first.

    `includes` gives the names of the requirements files that it takes in.
    """

    read: Callable[[Text], Iterable[Dependency]]
    spellings: Callable[[str], list[str]] = lambda name: [name.casefold()]
    includes: Callable[[Text], Iterable[Dependency]] = lambda _: ()

    def dependencies(self, source: Text, in_file: Callable[[str], list[Dependency]]) -> list[Dependency]:
        """What an included file declares stands at the line that includes it."""
        if not source.text.strip():
            return []
        with readable(source):
            included = (found._replace(line=line) for name, line in self.includes(source) for found in in_file(name))
            return list(dict.fromkeys([*self.read(source), *included]))


@contextmanager
def readable(source: Text) -> Iterator[None]:
    """Turns a parser's complaint into an error that names the file."""
    try:
        yield
    except (ValueError, ElementTree.ParseError, RecursionError) as error:
        problem = f"its dependencies can't be read: {str(error).partition(chr(10))[0][:200]}"
        if _A_SAMPLE.search(source.name):
            raise NoManifestError(f"{source.name} was passed over as a sample: {problem}.") from None
        raise InputError.at(source.name, "", problem, "Correct the file, or leave it out with `in`.") from None


def toml(source: Text) -> dict[str, Any]:
    """The standard library reads TOML 1.1 only from Python 3.15."""
    import tomli

    return tomli.loads(source.text)


def xml(source: Text) -> ElementTree.Element:
    """Without namespaces."""
    root = ElementTree.fromstring(source.text.lstrip())
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def at(data: Any, *keys: str) -> Iterator[Any]:
    """The values under a path of keys, in which "*" is any."""
    if data is None:
        return
    if not keys:
        yield data
    elif not isinstance(data, dict):
        raise ValueError(f"what should hold “{keys[0]}” is not a table")
    else:
        for value in data.values() if keys[0] == "*" else [data.get(keys[0])]:
            yield from at(value, *keys[1:])


def entries(data: Any, *keys: str) -> Iterator[tuple[str, Any]]:
    for table in at(data, *keys):
        if not isinstance(table, dict):
            raise ValueError(f"“{keys[-1]}” is not a table of names")
        yield from ((str(name), value) for name, value in table.items())


def located(source: Text, name: str, written: str = "", *, after: str = "") -> Dependency:
    """The parsers keep no lines, so this looks for where it is `written`, from the heading `after`."""
    heading = re.search(rf"(?<![\w-]){re.escape(after)}[\"']?\s*[\]=:>.]", source.text) if after else None
    # Comments are matched first, so that a name inside one is passed over.
    pattern = re.compile(
        rf"(?:^|\s)#.*|<!--(?s:.*?)(?:-->|\Z)|(?<![\w/@-])({re.escape(written or name)})(?![\w-])", re.MULTILINE
    )
    found = (match for start in (heading.end() if heading else 0, 0) for match in pattern.finditer(source.text, start))
    return Dependency(name, next((line_at(source, match.start()) for match in found if match[1]), 1))


def line_at(source: Text, offset: int) -> int:
    return source.text.count("\n", 0, offset) + 1
