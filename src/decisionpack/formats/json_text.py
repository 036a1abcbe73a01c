"""Parsing JSON as people and models write it, keeping each object's line, and writing it back."""

import json
import re
from typing import Any

from pydantic_core import to_json

from decisionpack.errors import InputError
from decisionpack.formats.text import Text
from decisionpack.limits import MAX_JSON_CONTAINERS, MAX_NESTING

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_UP_TO_BRACKET = re.compile(rf'(?:[^"{{}}\[\]]++|{_STRING})*+([{{}}\[\]]|\Z)', re.DOTALL)
_FENCE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)[^\n]*", re.MULTILINE)
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
# JSON allows these raw, but a terminal acts on them: C1 controls, line separators and direction overrides.
_TERMINAL_CONTROLS = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")


class JsonObject(dict[str, Any]):
    line = 1


def parse_json(source: Text, *, limited: bool = True) -> Any:
    """Our own output is not `limited` in length: it is many times the size of the plan that it comes from."""
    text = unfenced(source.text)
    if not text.strip():
        raise InputError.at(source.name, "", "the file is empty", "Write it again.")
    lines = iter(_object_lines(text, source.name, limited))
    mend = without_lone_surrogates if _SURROGATE_ESCAPE.search(text) else None

    def build(pairs: list[tuple[str, Any]]) -> JsonObject:
        built = JsonObject(((mend(key), mend(value)) for key, value in pairs) if mend else pairs)
        built.line = next(lines)
        # The usual "last one wins" would drop a list of gaps or an answer without a word.
        for key, value in pairs if len(built) < len(pairs) else ():
            if built.get(key, value) != value:
                raise InputError.at(source.name, f"line {built.line}", f"the key {key!r} occurs twice", "Keep one.")
        return built

    try:
        return json.loads(text, object_pairs_hook=build, parse_constant=lambda _: None, strict=False)
    except json.JSONDecodeError as error:
        cut_short = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cure = "The file seems cut short; write it again." if cut_short else "Correct the syntax there."
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError.at(source.name, place, f"not valid JSON ({error.msg})", cure) from None
    except ValueError:
        raise InputError.at(source.name, "", "a number has thousands of digits", "Put it in quotes.") from None


def unfenced(text: str) -> str:
    """The inside of the one Markdown fence that a model put around its output, on the same line numbers."""
    if text.lstrip().startswith(("{", "[")):
        return text
    fences = list(_FENCE.finditer(text))
    if len(fences) not in (1, 2):
        return text
    start, end = fences[0].end(), fences[1].start() if len(fences) == 2 else len(text)
    return "\n" * text.count("\n", 0, start) + text[start:end]


def without_lone_surrogates(value: Any) -> Any:
    """Half of an emoji, left by a cut, can't be stored as UTF-8."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return [without_lone_surrogates(item) for item in value] if isinstance(value, list) else value


def _object_lines(text: str, name: str, limited: bool) -> list[int]:
    """The line on which each object opens, in the order they close, which is the order the parser builds them."""
    lines: list[int] = []
    opened: list[int] = []
    line, containers = 1, 0
    for match in _UP_TO_BRACKET.finditer(text):
        line += text.count("\n", match.start(), match.end())
        if match[1] in ("{", "["):
            opened.append(line)
            containers += 1
            if len(opened) > MAX_NESTING:
                raise InputError.at(name, f"line {line}", f"nested deeper than {MAX_NESTING} levels", "Flatten it.")
            if limited and containers > MAX_JSON_CONTAINERS:
                problem = f"more than {MAX_JSON_CONTAINERS:,} objects and lists"
                raise InputError.at(name, f"line {line}", problem, "Split it into smaller files.")
        elif not opened:
            break
        elif match[1] == "}":
            lines.append(opened.pop())
        else:
            opened.pop()
    return lines


def json_bytes(data: Any, *, indent: int | None = 2) -> bytes:
    return _TERMINAL_CONTROLS.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), to_json(data, indent=indent))


def dump_json(data: Any, *, indent: int | None = 2) -> str:
    return json_bytes(data, indent=indent).decode()
