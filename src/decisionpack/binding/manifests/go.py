"""go.mod."""

import re
from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency
from decisionpack.formats.text import Text

_DIRECTIVES = ("module", "go", "toolchain", "godebug", "require", "replace", "exclude", "retract", "tool", "ignore")


def spellings(name: str) -> list[str]:
    """A major version is part of the path, and a rule may leave it out."""
    return [name, re.sub(r"[/.]v\d+$", "", name)]


def go_mod(source: Text) -> Iterator[Dependency]:
    block = ""
    for number, line in enumerate(source.text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = code.replace("(", " ( ").replace(")", " ) ").split()
        if not words or words == [")"]:
            block = "" if words else block
            continue
        directive, *arguments = [block, *words] if block else words
        if arguments[:1] == ["("]:
            block = "" if ")" in arguments else directive
        elif directive not in _DIRECTIVES or (directive == "require" and len(arguments) != 2):
            raise ValueError(f"line {number} is no directive with its arguments")
        elif directive == "require" and not re.match(r"\s*indirect\b", comment):
            yield Dependency(arguments[0].strip('"`'), number)
    if block:
        raise ValueError(f"the {block} block is never closed")
