"""Editing JSON with comments by splicing text, so that every other byte stays."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from decisionpack.errors import InputError
from decisionpack.formats.edits import newline_of
from decisionpack.formats.json_text import parse_json
from decisionpack.formats.text import Text

KeyPath = Sequence[str | int]
UNCHANGED = "Correct it; nothing was changed."
# A string or a comment that is never closed is passed over whole, or each sign in it would begin a new search.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING}|/\*(?!.*?\*/).*)|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])", re.DOTALL)
_TOKEN = re.compile(rf'{_STRING}|[{{}}\[\]]|[^\s,:{{}}\[\]"]+', re.DOTALL)


@dataclass
class _Node:
    start: int
    end: int
    # Where its key begins, if it has one.
    entry_start: int = 0
    members: dict[str | int, "_Node"] = field(default_factory=dict)


class JsoncDocument:
    def __init__(self, text: str, name: str) -> None:
        self._name = name
        self._newline = newline_of(text)
        self.text = text if _blanked(_COMMENT, text).strip() else text + "{}" + self._newline
        indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._indent = indent[1] if indent else "  "

    @property
    def _bare(self) -> str:
        return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, self.text))

    def get(self, path: KeyPath) -> Any:
        """None if it is missing. An index must exist."""
        if not path:
            return parse_json(Text(self._name, self._bare))
        if isinstance(key := path[-1], int):
            return self.items(path[:-1])[key]
        return self.members(path[:-1]).get(key)

    def members(self, path: KeyPath) -> dict[str, Any]:
        if (value := self.get(path)) is not None or not path:
            require_kind(dict, value, self._name, path)
        return value or {}

    def items(self, path: KeyPath) -> list[Any]:
        if (value := self.get(path)) is not None:
            require_kind(list, value, self._name, path)
        return value or []

    def put(self, path: KeyPath, value: Any) -> None:
        *parent, key = path
        if self.get(path) == value:
            return
        if self.get(parent) is None:
            self.put(parent, {key: value})
        elif node := self._node(parent).members.get(key):
            self.text = self.text[: node.start] + self._written(value, len(path)) + self.text[node.end :]
        else:
            self._insert(parent, f"{json.dumps(key)}: ", value)

    def update(self, path: KeyPath, members: dict[str, Any]) -> None:
        """Like `put`, but the comments between the members stay."""
        for key, value in members.items():
            self.put([*path, key], value)
        for key in self.members(path).keys() - members.keys():
            self.remove([*path, key])

    def append(self, path: KeyPath, item: Any) -> None:
        if self.get(path) is None:
            self.put(path, [item])
        else:
            self._insert(path, "", item)

    def remove(self, path: KeyPath) -> None:
        """Also each list or object around it that this leaves empty. Comments stay."""
        parent, node = self._node(path[:-1]), self._node(path)
        inside = self.text[parent.start : node.entry_start] + self.text[node.end : parent.end]
        if len(parent.members) == 1 and path[:-1] and _blanked(_COMMENT, inside) == inside:
            self.remove(path[:-1])
            return
        bare = _blanked(_COMMENT, self.text)
        head, tail = self.text[: node.entry_start], self.text[node.end :]
        if comma := re.match(r"\s*,", bare[node.end :]):
            tail = tail[: comma.end() - 1] + tail[comma.end() :]
        elif comma := re.search(r",\s*\Z", bare[: node.entry_start]):
            head = head[: comma.start()] + head[comma.start() + 1 :]
        # After a line comment, the line break must stay.
        self.text = head.rstrip() + tail if re.match(r"[ \t]*\r?\n", tail) else head + tail.lstrip(" ")

    def _insert(self, path: KeyPath, prefix: str, value: Any) -> None:
        parent, depth = self._node(path), len(path)
        close = parent.end - 1
        head = self.text[:close].rstrip()
        line = f"{self._newline}{self._indent * (depth + 1)}{prefix}{self._written(value, depth + 1)}"
        if parent.members:
            last = max(member.end for member in parent.members.values())
            if "," not in _blanked(_COMMENT, self.text[last:close]):
                head = f"{head[:last]},{head[last:]}"
        self.text = f"{head}{line}{self._newline}{self._indent * depth}{self.text[close:]}"

    def _written(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self._indent).replace("\n", self._newline + self._indent * depth)

    def _node(self, path: KeyPath) -> _Node:
        tokens = _TOKEN.finditer(self._bare)
        node = _read_node(next(tokens), tokens)
        for key in path:
            node = node.members[key]
        return node


def require_kind(kind: type, value: object, file: str, path: KeyPath) -> None:
    if not isinstance(value, kind):
        problem = "expected a list" if kind is list else "expected an object"
        raise InputError.at(file, ".".join(map(str, path)) or "the top level", problem, UNCHANGED)


def _read_node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(*first.span())
    if first[0] not in "{[":
        return node
    while (token := next(tokens))[0] not in "}]":
        if first[0] == "{":
            key, member = json.loads(token[0], strict=False), _read_node(next(tokens), tokens)
        else:
            key, member = len(node.members), _read_node(token, tokens)
        member.entry_start = token.start()
        node.members[key] = member
    node.end = token.end()
    return node


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
