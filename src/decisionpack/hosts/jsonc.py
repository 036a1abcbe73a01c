"""Editing JSON with comments by splicing text, so that every other byte stays."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from decisionpack.errors import InputError
from decisionpack.formats.json_text import parse_json
from decisionpack.formats.text import Text

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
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
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self.text = text if _blanked(_COMMENT, text).strip() else text + "{}" + self._newline
        indent = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._indent = indent[1] if indent else "  "

    @property
    def _bare(self) -> str:
        return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, self.text))

    def get(self, path: Sequence[str]) -> Any:
        value = parse_json(Text(self._name, self._bare))
        for depth, key in enumerate(path):
            if value is None and depth:
                break
            if not isinstance(value, dict):
                place = ".".join(path[:depth]) or "the top level"
                raise InputError.at(self._name, place, "expected an object", "Correct it; nothing was changed.")
            value = value.get(key)
        return value

    def put(self, path: Sequence[str], value: Any) -> None:
        if self.get(path) == value:
            return None
        node = self._tree()
        for depth, key in enumerate(path):
            rest = value
            for inner in reversed(path[depth + 1 :]):
                rest = {inner: rest}
            if key not in node.members:
                return self._insert(node, f"{json.dumps(key)}: ", rest, depth)
            node = node.members[key]
            if depth == len(path) - 1 or self.text[node.start] != "{":
                self.text = self.text[: node.start] + self._written(rest, depth + 1) + self.text[node.end :]
                return None
        return None

    def append(self, path: Sequence[str], item: Any) -> None:
        if not self.items(path) and self.get(path) is None:
            return self.put(path, [item])
        return self._insert(self._node(path), "", item, len(path))

    def replace(self, path: Sequence[str | int], value: Any) -> None:
        node = self._node(path)
        self.text = self.text[: node.start] + self._written(value, len(path)) + self.text[node.end :]

    def remove(self, path: Sequence[str | int]) -> None:
        """Also each list or object around it that this leaves empty. Comments stay."""
        parent, node = self._node(path[:-1]), self._node(path)
        inside = self.text[parent.start : node.entry_start] + self.text[node.end : parent.end]
        if len(parent.members) == 1 and path[:-1] and _blanked(_COMMENT, inside) == inside:
            return self.remove(path[:-1])
        bare = _blanked(_COMMENT, self.text)
        head, tail = self.text[: node.entry_start], self.text[node.end :]
        if comma := re.match(r"\s*,", bare[node.end :]):
            tail = tail[: comma.end() - 1] + tail[comma.end() :]
        elif comma := re.search(r",\s*\Z", bare[: node.entry_start]):
            head = head[: comma.start()] + head[comma.start() + 1 :]
        # After a line comment, the line break must stay.
        self.text = head.rstrip() + tail if re.match(r"[ \t]*\r?\n", tail) else head + tail.lstrip(" ")
        return None

    def _node(self, path: Sequence[str | int]) -> _Node:
        node = self._tree()
        for key in path:
            node = node.members[key]
        return node

    def items(self, path: Sequence[str]) -> list[Any]:
        items = self.get(path)
        if items is not None and not isinstance(items, list):
            raise InputError.at(self._name, ".".join(path), "expected a list", "Correct it; nothing was changed.")
        return items or []

    def _insert(self, parent: _Node, prefix: str, value: Any, depth: int) -> None:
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

    def _tree(self) -> _Node:
        tokens = _TOKEN.finditer(self._bare)

        def read(token: re.Match[str]) -> _Node:
            node = _Node(*token.span())
            if token[0] in "{[":
                while (inner := next(tokens))[0] not in "}]":
                    key = json.loads(inner[0], strict=False) if token[0] == "{" else len(node.members)
                    node.members[key] = read(next(tokens) if token[0] == "{" else inner)
                    node.members[key].entry_start = inner.start()
                node.end = inner.end()
            return node

        return read(next(tokens))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
