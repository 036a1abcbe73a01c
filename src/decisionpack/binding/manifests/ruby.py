"""Gemfiles and gemspecs. They are parsed as Ruby, and never run."""

from collections.abc import Iterator

from decisionpack.binding.manifests.interface import Dependency
from decisionpack.formats.syntax import parse
from decisionpack.formats.text import Text

_DECLARES = r"^(gem|add_(runtime_|development_)?dependency)$"


def gemfile(source: Text) -> Iterator[Dependency]:
    tree = parse(source.text, "ruby")
    if error := tree.find(kind="ERROR"):
        raise ValueError(f"line {error.range().start.line + 1} is not valid Ruby")
    for call in tree.find_all(kind="call", has={"field": "method", "regex": _DECLARES}):
        arguments = call.field("arguments")
        first = next((node for node in arguments.children() if node.is_named()), None) if arguments else None
        if first and (name := first.find(kind="string_content")):
            yield Dependency(name.text(), call.range().start.line + 1)
