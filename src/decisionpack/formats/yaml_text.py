"""YAML, read as plain data by the rules of version 1.2, so that `no` and `2026-01-01` stay texts."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from decisionpack.errors import InputError
from decisionpack.formats.json_text import JsonObject, parse_json, unfenced
from decisionpack.formats.text import Text
from decisionpack.limits import MAX_JSON_CONTAINERS, MAX_NESTING

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?")


class YamlObject(JsonObject):
    def __init__(self) -> None:
        self.key_lines: dict[str, int] = {}


def parse_data(source: Text) -> Any:
    """JSON or YAML, whichever the text is."""
    text = source.text if re.match(r"\s*(?:[\w-]+:\s*$|[\w-]+: |- |---|#)", source.text) else unfenced(source.text)
    if not text.lstrip().startswith(("{", "[")):
        return parse_yaml(Text(source.name, text))
    try:
        return parse_json(source)
    except InputError as not_json:
        try:
            return parse_yaml(Text(source.name, text))
        except InputError:
            raise not_json from None


def parse_yaml(source: Text) -> Any:
    """Several documents in one text are read as a list."""
    builder = _Builder(source.name, yaml.parse(source.text, _LOADER))
    try:
        documents = [document for document in builder.documents() if document is not None]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError.at(source.name, place, f"not valid YAML ({problem})", "Correct the syntax there.") from None
    if not documents:
        raise InputError.at(source.name, "", "it is empty", "Write it again.")
    return documents[0] if len(documents) == 1 else documents


class _Builder:
    """Builds values from parser events, since the library's own composer has no limit on depth or on aliases."""

    def __init__(self, name: str, events: Iterator[Any]) -> None:
        self._name = name
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def documents(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                yield self._value(event, 1)

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} refers to no earlier anchor", "Put the text in quotes.")
            value, size = self._anchors[event.anchor]
            self._grow(event, size)
            return value
        if depth > MAX_NESTING:
            raise self._error(event, f"nested deeper than {MAX_NESTING} levels", "Flatten it.")
        before = self._size
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
            self._grow(event, 1 + len(event.value) // 100)
        else:
            self._grow(event, 1)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            value = [self._value(one, depth + 1) for one in self._members()] if is_list else self._mapping(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _mapping(self, start: Any, depth: int) -> YamlObject:
        built = YamlObject()
        built.line = start.start_mark.line + 1
        for event in self._members():
            key = self._value(event, depth + 1)
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(key)
            value = self._value(next(self._events), depth + 1)
            if key == "<<":
                for merged in value if isinstance(value, list) else [value]:
                    built.update({**merged, **built} if isinstance(merged, dict) else {})
                continue
            if key in built.key_lines and built[key] != value:
                raise self._error(event, f"the key {key!r} occurs twice", "Keep one.")
            built[key], built.key_lines[key] = value, event.start_mark.line + 1
        return built

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _grow(self, event: Any, size: int) -> None:
        self._size += size
        if self._size > 4 * MAX_JSON_CONTAINERS:
            raise self._error(event, f"more than {4 * MAX_JSON_CONTAINERS:,} values", "Split it, or use fewer aliases.")

    def _error(self, event: Any, problem: str, cure: str) -> InputError:
        return InputError.at(self._name, f"line {event.start_mark.line + 1}", problem, cure)


def _scalar(event: Any) -> Any:
    text: str = event.value
    if event.style or event.tag:
        return text
    if number := _NUMBER.fullmatch(text):
        # Version 3.10 must not become 3.1.
        value = float(text) if number[1] else int(text)
        return text if number[1] and str(value) != text else value
    return _CONSTANTS.get(text.lower(), text)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    # YAML versions disagree on what is a number, a boolean or a line break, so anything doubtful is quoted.
    plain = text[:1].isalpha() and text.isprintable() and text.lower() not in (*_CONSTANTS, "y", "n")
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=None if plain else '"')


_Dumper.add_representer(str, _represent_text)


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)
