"""Code that lies inside another kind of file. It is taken out with each line on its own number."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from decisionpack.formats.syntax import is_a_component, parse

_SCRIPT = re.compile(r"<script\b[^>]{0,500}>((?:[^<]++|<(?!/script))*+)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*---(.*?)^---", re.DOTALL | re.MULTILINE)
_RAZOR_COMMENT = re.compile(r"@\*.*?(?:\*@|\Z)", re.DOTALL)
# "@using System.Data" or "@inject Shop.Db.Orders orders", or else a whole "@code { … }" block.
_RAZOR_CODE = re.compile(
    r"""^[ \t]*@using[ \t]+ (?P<using> \w[\w.= \t]* ) ;?$
    | ^[ \t]*@(?:inject|inherits|implements|model)[ \t]+ (?P<type> [\w.<>]+ )
    | ^@(?:code|functions) (?P<block> \s*\{ (?s:.*?) (?:^\}|\Z) )""",
    re.VERBOSE | re.MULTILINE,
)
_CELL_SOURCE = {
    "kind": "pair",
    "regex": '^"source"',
    "inside": {"kind": "object", "has": {"kind": "pair", "regex": r'^"cell_type"\s*:\s*"code"$'}},
}
_MAGIC_LINE = re.compile(r"^([ \t]*)[%!]\S.*", re.MULTILINE)
# A cell in another language, such as "%%bash". A timed or captured one is still Python.
_FOREIGN_CELL = re.compile(r'\[?\s*"%%(?!time|capture)')


def code_in(path: str, text: str) -> str:
    """A component's code also keeps its columns."""
    name = path.casefold()
    if name.endswith(".ipynb"):
        return _notebook(text)
    if name.endswith((".razor", ".cshtml")):
        return _razor(_RAZOR_COMMENT.sub(lambda comment: blank(comment[0]), text))
    if not is_a_component(name):
        return text
    if name.endswith(".astro") and (front := _FRONT_MATTER.match(text)):
        return blank(text[: front.start(1)]) + front[1] + _scripts(text[front.end(1) :])
    return _scripts(text)


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _scripts(text: str) -> str:
    parts, position = [], 0
    for script in _SCRIPT.finditer(text):
        parts += [blank(text[position : script.start(1)]), script[1]]
        position = script.end()
    return "".join(parts)


def _razor(text: str) -> str:
    parts, position = [], 0
    for found in _RAZOR_CODE.finditer(text):
        parts.append("\n" * text.count("\n", position, found.start()))
        position = found.end()
        if found["using"]:
            parts.append(f"using {found['using']};")
        elif found["type"]:
            parts.append(f"class _C : {found['type']} {{}}")
        else:
            parts.append(f"class _C {found['block']}")
    return "".join(parts)


def _notebook(text: str) -> str:
    """Jupyter saves each line of a cell on a line of the file."""
    lines: list[str] = []
    for number, source in _cell_sources(text):
        lines += [""] * (number - len(lines))
        lines += _MAGIC_LINE.sub(r"\1pass", source).removesuffix("\n").split("\n")
    return "\n".join(lines).encode(errors="replace").decode()


def _cell_sources(text: str) -> Iterator[tuple[int, str]]:
    for pair in parse(text, "json").find_all({"rule": _CELL_SOURCE}):  # type: ignore[call-overload]
        if (source := pair.field("value")) and not _FOREIGN_CELL.match(source.text()):
            for string in source.find_all(kind="string"):
                with suppress(ValueError):
                    yield string.range().start.line, json.loads(string.text())
