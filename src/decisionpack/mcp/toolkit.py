"""What a tool is, what it is given, and how its results are kept small."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from decisionpack.formats.json_text import json_bytes
from decisionpack.formats.shapes import validated
from decisionpack.limits import MAX_PAGE_BYTES
from decisionpack.model import Entry, Model
from decisionpack.project import LedgerView, Project

Result = dict[str, Any]
_Arguments = TypeVar("_Arguments", bound=Model)
# The other hints mean nothing for a tool that only reads.
_READS = {"readOnlyHint": True, "openWorldHint": False}
_WRITES = {"destructiveHint": False, "idempotentHint": True, "openWorldHint": False}


@dataclass(frozen=True)
class Call:
    """`converse` waits for answers, and shows the questions to the person where the host can."""

    project: Project
    ledger: LedgerView
    converse: Callable[[Sequence[Entry], float | None, str], Awaitable[list[Entry]]]


@dataclass(frozen=True)
class Tool(Generic[_Arguments]):
    """A tool's name and description are its function's name and docstring."""

    arguments: type[_Arguments]
    function: Callable[[Call, _Arguments], Result | Awaitable[Result]]
    read_only: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    def parse(self, given: dict[str, Any]) -> _Arguments:
        return validated(self.arguments, given, self.name)

    def definition(self) -> dict[str, Any]:
        """Its line in `tools.json`."""
        schema = self.arguments.model_json_schema()
        schema.pop("description", None)
        return {
            "name": self.name,
            "description": inspect.getdoc(self.function),
            "inputSchema": _flattened(schema, schema.pop("$defs", {})),
            "annotations": _READS if self.read_only else _WRITES,
        }


def _flattened(schema: Any, definitions: dict[str, Any]) -> Any:
    """Some hosts can't follow `$ref` or `anyOf`, and titles only cost tokens."""
    if isinstance(schema, list):
        return [_flattened(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}
    if "$ref" in schema:
        return _flattened(definitions[schema["$ref"].rpartition("/")[2]] | rest, definitions)
    if "anyOf" in schema:
        return _flattened(schema["anyOf"][0] | rest, definitions)
    if isinstance(rest.get("title"), str):
        del rest["title"]
    return {key: _flattened(value, definitions) for key, value in rest.items() if value or key != "default"}


def first_page(items: Sequence[Any], room: int = MAX_PAGE_BYTES) -> list[Any]:
    """As many items as fit, and always at least one."""
    page: list[Any] = []
    for item in items:
        room -= len(json_bytes(item, indent=None)) + 1
        if page and room < 0:
            break
        page.append(item)
    return page
