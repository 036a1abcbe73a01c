"""Editing one table of a TOML file, so that all else stays."""

import re
from contextlib import suppress
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError

from decisionpack.errors import InputError
from decisionpack.formats.edits import appended, newline_of
from decisionpack.hosts.jsonc import UNCHANGED

Table = dict[str, Any]
# Such as `[servers.ours]` and its keys, with `[servers.ours.env]` if that follows at once.
_LINES_OF_A_TABLE = r"""
    (?: (?: ^[ \t]* (?:\#.*)? \r?\n )*?                    # Comments count only if more of the table follows.
        (?: ^[ \t]* {header} | ^[ \t]* [^\s\#\[] ) .* \n?  # A header beneath it, or a key.
    )*"""


def get(text: str, file: str, path: list[str]) -> Any:
    try:
        # Unlike the standard library's copy, it limits a key's parts, which take quadratic time and memory.
        value = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError.at(file, "", f"not valid TOML: {error}", UNCHANGED) from None
    for key in path[:-1]:
        if not isinstance(value := value.get(key, {}), dict):
            raise InputError.at(file, key, "expected a table", UNCHANGED)
    return value.get(path[-1])


def with_table(text: str, file: str, parent: str, name: str, table: Table | None) -> str:
    """A table in the wrong place takes the keys after it. So an edit counts only if all else reads as before."""
    expected = tomli.loads(text)
    expected[parent] = expected.get(parent, {}) | {name: table}
    for edit in (_at_the_end, _within_its_lines, _anywhere):
        with suppress(tomli.TOMLDecodeError, TOMLKitError, RecursionError):
            changed = edit(text, parent, name, table)
            found = tomli.loads(changed)
            found.setdefault(parent, {}).setdefault(name, None)
            if found == expected:
                return changed
    cure = f"Give it a [{parent}.{name}] table of its own; nothing was changed."
    raise InputError.at(file, parent, "it can't be edited safely in this form", cure)


def _at_the_end(text: str, parent: str, name: str, table: Table | None) -> str:
    newline = newline_of(text)
    written = tomlkit.dumps({parent: {name: table or tomli.loads(text)[parent][name]}}).replace("\n", newline)
    if table:
        return appended(text, written)
    return "" if text == written else text.replace(newline + written, "")


def _within_its_lines(text: str, parent: str, name: str, table: Table | None) -> str:
    """To a parser, the comments above the next table belong to this one, and would move or go with it."""
    header = rf"""\[\s*{parent}\.["']?{name}["']?\s*[\].]"""
    lines = re.compile(rf"^[ \t]*{header}.*\n?" + _LINES_OF_A_TABLE.format(header=header), re.MULTILINE | re.VERBOSE)
    if table is None:
        return lines.sub("", text)
    return lines.sub(lambda found: _anywhere(found[0], parent, name, table), text, count=1)


def _anywhere(text: str, parent: str, name: str, table: Table | None) -> str:
    document = tomlkit.parse(text)
    tables: Any = document[parent]
    if table is None:
        del tables[name]
    elif name not in tables:
        tables[name] = table
    else:
        for key in tables[name].keys() - table.keys():
            del tables[name][key]
        tables[name].update({key: value for key, value in table.items() if tables[name].get(key) != value})
    return tomlkit.dumps(document)
