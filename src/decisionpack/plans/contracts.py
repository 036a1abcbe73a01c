"""OpenAPI contracts, and the endpoints that tasks name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from decisionpack.language import mentions
from decisionpack.language.words import terms
from decisionpack.model import Chain, Finding, Gap, Location, Statement, fingerprint
from decisionpack.plans.markdown import Document, plain

IS_OPENAPI = re.compile(r"""^(?:\{\s*|\s{0,4})["']?(?:openapi|swagger)["']?\s*:\s*["']?\d""", re.MULTILINE)
_METHODS = ("get", "put", "post", "delete", "patch")
_PARAMETER = re.compile(r"\{.*|:.+|\[.*|<.*|\$.+|\d+")
# An endpoint counts as an orphan only where tasks name nearly all of its siblings.
_MOST = 0.8
_RENAMES = re.compile(r"\b(?:renam|mov|replac|migrat|chang)\w+|→|->", re.IGNORECASE)
# What follows the old side of a rename.
_OLD_SIDE = re.compile(r"[`*\s]*(?:→|->|=>|to|with)[`*\s]*(?:[A-Z]{3,6}[`\s]+)?/")
_Key = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class Operation:
    module: str
    method: str
    path: str
    prefixes: tuple[str, ...]
    name: str
    place: Location

    @property
    def keys(self) -> set[_Key]:
        return {(self.method, _segments(prefix + self.path)) for prefix in ("", *self.prefixes)}

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


def operations(contract: Any, path: str, module: str) -> Iterator[Operation]:
    paths = contract.get("paths") if isinstance(contract, dict) else None
    if not isinstance(paths, dict):
        return
    servers = contract.get("servers") if isinstance(contract.get("servers"), list) else []
    urls = [str(server.get("url", "")) for server in servers if isinstance(server, dict)] + [
        str(contract.get("basePath", ""))
    ]
    prefixes = tuple(re.sub(r"^(?:\w+:)?//[^/]*", "", url) for url in urls)
    for route, item in paths.items():
        for method, operation in item.items() if isinstance(item, dict) else ():
            if method.lower() in _METHODS and isinstance(operation, dict):
                line = getattr(item, "key_lines", {}).get(method, getattr(operation, "line", 1))
                place = Location(
                    path=path,
                    line=line,
                    quote=f"{method.upper()} {route}: {operation.get('summary', '')}"[:300].strip(": "),
                )
                yield Operation(module, method.upper(), route, prefixes, str(operation.get("operationId", "")), place)


def _segments(path: str) -> tuple[str, ...]:
    parts = [part for part in path.split("?")[0].casefold().split("/") if part]
    while parts and re.fullmatch(r"api|v\d+", parts[0]):
        parts.pop(0)
    return tuple("{}" if _PARAMETER.fullmatch(part) else part for part in parts)


def _named_in(document: Document) -> Iterator[tuple[_Key, str, Location]]:
    for block in document.blocks:
        for line, text in block.lines() if "/" in block.text else ():
            for route in mentions.endpoints(text):
                if _OLD_SIDE.match(text, route.end) and _RENAMES.search(text):
                    continue
                methods, _, path = route.text.rpartition(" ")
                for method in re.split(r"[/|]", methods) if methods and "*" not in path.rstrip("*") else ():
                    path = path.rstrip("*")
                    yield (method, _segments(path)), f"{method} {path}", document.at(line, plain(text)[:500])


class Contracts:
    """All of a project's operations, pooled, since one feature's tasks may build another's endpoints."""

    def __init__(self, found: Sequence[Operation], documents: Sequence[Document]) -> None:
        self._operations = found
        self._defined = {key for operation in found for key in operation.keys}
        in_prose = (document for document in documents if "/contracts/" in f"/{document.path}")
        self._defined |= {key for document in in_prose for key, _, _ in _named_in(document)}
        self._by_ending: dict[tuple[str, str], list[Operation]] = defaultdict(list)
        for operation in found:
            self._by_ending[operation.method, "".join(_segments(operation.path)[-1:])].append(operation)

    def check(self, tasks: Document) -> Iterator[Chain | Finding]:
        own = [operation for operation in self._operations if operation.module == tasks.module]
        named = list(_named_in(tasks)) if own else []
        missing: dict[_Key, list[tuple[str, Location]]] = defaultdict(list)
        for key, written, place in named:
            if key[1] and not self._is_defined(key):
                missing[key].append((written, place))
        by_prefix: dict[tuple[str, str], list[tuple[Operation, str, Location]]] = defaultdict(list)
        for key, uses in missing.items():
            if near := self._under_another_prefix(key):
                by_prefix[near[0]].append((near[1], *uses[0]))
            else:
                yield _missing_endpoint(tasks.module, uses)
        yield from (_prefix_mismatch(tasks.module, prefixes, uses) for prefixes, uses in by_prefix.items())
        yield from _orphans(tasks, own, {key for key, _, _ in named})

    def _is_defined(self, key: _Key) -> bool:
        """A task may fill in a parameter, as in GET /users/me."""
        method, parts = key
        filled = ((method, (*parts[:at], "{}", *parts[at + 1 :])) for at in range(1, len(parts) - 1))
        return key in self._defined or any(variant in self._defined for variant in filled)

    def _under_another_prefix(self, key: _Key) -> tuple[tuple[str, str], Operation] | None:
        for operation in self._by_ending[key[0], key[1][-1]]:
            theirs = _segments(operation.path)
            shorter, longer = sorted((key[1], theirs), key=len)
            extra = longer[: len(longer) - len(shorter)]
            if (
                shorter
                and shorter[0] != "{}"
                and longer[len(extra) :] == shorter
                and 0 < len(extra) <= 2
                and "{}" not in extra
            ):
                return (f"/{extra[0]}", "tasks" if longer == key[1] else "contract"), operation
        return None


def _missing_endpoint(module: str, uses: list[tuple[str, Location]]) -> Chain:
    endpoint, first = uses[0]
    gap = Gap(
        gap_type="missing_endpoint",
        identity=fingerprint("endpoint without contract", module, endpoint),
        description=f"A task names {endpoint}, which no OpenAPI contract has",
        severity="warning",
        locations=tuple(place for _, place in uses),
        refs=(endpoint,),
    )
    task = re.search(r"\bT\d+[a-z]?\b", first.quote)
    return Chain(story_id=task[0] if task else module, module_id=module, gaps=(gap,))


def _prefix_mismatch(module: str, prefixes: tuple[str, str], uses: list[tuple[Operation, str, Location]]) -> Finding:
    prefix, holder = prefixes
    operation, written, _ = uses[0]
    identity = fingerprint("path prefix", module, prefix, holder)
    more = f" ({len(uses)} endpoints differ by {prefix})" if len(uses) > 1 else ""
    return Finding(
        identity=identity,
        finding_id=f"PREFIX-{identity[:6]}",
        category="inconsistency",
        description=f"The tasks name {written}, but the contract has {operation}{more}",
        severity="warning",
        alternatives=(
            f"The tasks' paths, such as {written}; change the contract",
            f"The contract's paths, such as {operation}; change the tasks",
        ),
        affected_modules=(module,),
        locations=(*(place for _, _, place in uses), operation.place),
    )


def _orphans(tasks: Document, own: list[Operation], named: set[_Key]) -> Iterator[Chain]:
    unnamed = [operation for operation in own if operation.keys.isdisjoint(named)]
    siblings, left = Counter(one.place.path for one in own), Counter(one.place.path for one in unnamed)
    said = {term for block in tasks.blocks for term in terms(block.text)} if unnamed else set()
    for operation in unnamed:
        resource = next((part for part in reversed(_segments(operation.path)) if part != "{}"), "")
        file = operation.place.path
        if (
            siblings[file] >= 4
            and left[file] <= (1 - _MOST) * siblings[file] + 1e-9
            and not said.issuperset(terms(resource))
        ):
            gap = Gap(
                gap_type="orphan_endpoint",
                identity=fingerprint("endpoint without task", tasks.module, str(operation)),
                description=f"The contract has {operation}, which no task names, though tasks name most of the others",
                severity="info",
                locations=(operation.place,),
                refs=(str(operation),),
            )
            yield Chain(story_id=tasks.module, module_id=tasks.module, gaps=(gap,))


def contract_statements(contract: Any, path: str, module: str, found: Sequence[Operation]) -> Iterator[Statement]:
    """Each named operation's address and each schema field's type, so that two contracts can be compared."""
    for operation in found:
        if re.fullmatch(r"\w+", operation.name):
            yield Statement(
                module=module,
                text=f"The operation {operation.name} is {operation}",
                location=operation.place.but(quote=""),
            )
    components = contract.get("components") if isinstance(contract, dict) else None
    schemas = components.get("schemas") if isinstance(components, dict) else None
    for entity, schema in schemas.items() if isinstance(schemas, dict) else ():
        properties = schema.get("properties") if isinstance(schema, dict) else None
        for name, field in properties.items() if isinstance(properties, dict) else ():
            if isinstance(field, dict) and isinstance(kind := field.get("type"), str):
                kind = str(field["format"]) if field.get("format") in ("uuid", "date-time") else kind
                place = Location(path=path, line=getattr(field, "line", 1))
                yield Statement(module=module, text=f"{entity}.{name} has the type {kind}", location=place)
