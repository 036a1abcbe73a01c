"""The modules of `global_flow.json`. The format leaves the graph's shape open, so the usual ones are all read."""

import itertools
from collections.abc import Iterator
from typing import Any

from decisionpack.formats.loose import Fields
from decisionpack.language.words import folded
from decisionpack.model import Module, unique

_NAME_KEYS = ("module_id", "id", "name", "module")
_DEPENDENCY_KEYS = ("cross_module_deps", "depends_on", "dependencies", "deps")


def read_modules(flow: Fields) -> list[Module]:
    """Each declared module, with the dependencies of both its own entry and the graph."""
    modules: dict[str, Module] = {}
    needs: dict[str, list[str]] = {}
    for place, item in flow.items("modules", required=True):
        fields = Fields({"module_id": item} if isinstance(item, str) else item, flow.file, place)
        name = fields.text(*_NAME_KEYS)
        if not name:
            raise fields.missing("module_id")
        modules.setdefault(name, Module(module_id=name, locations=(fields.location,)))
        needs.setdefault(name, []).extend(_names(fields.get(*_DEPENDENCY_KEYS), flow))

    spelling = {folded(name): name for name in modules}
    edges = list(_edges(flow.get("system_dependency_graph"), flow, spelling))
    needed = {target for _, targets in edges for target in targets}
    for source, targets in edges:
        name = source if source in modules else spelling.get(folded(source), source)
        # Other keys of the graph, such as "critical_path", are not modules.
        if name in modules or (targets and name in needed):
            modules.setdefault(name, Module(module_id=name, locations=(flow.location,)))
            needs.setdefault(name, []).extend(targets)
    return [module.but(depends_on=unique(needs[name])) for name, module in modules.items()]


def _edges(graph: Any, flow: Fields, declared: dict[str, str]) -> Iterator[tuple[str, list[str]]]:
    """Read `{"a": ["b"]}`, `{"a": {"depends_on": ["b"]}}`, and `edges` as pairs, "a -> b" or from/to objects."""
    if isinstance(graph, dict):
        for key, value in graph.items():
            if key.casefold() not in declared and key.casefold() in ("edges", "links", "dependencies", "adjacency"):
                yield from _edges(value, flow, declared)
            elif isinstance(value, dict):
                yield key, _names(Fields(value, flow.file, key).get(*_DEPENDENCY_KEYS), flow)
            else:
                yield key, _names(value, flow)
    for edge in graph if isinstance(graph, list) else ():
        if isinstance(edge, dict):
            fields = Fields(edge, flow.file, "system_dependency_graph")
            yield (
                fields.text("from", "source", *_NAME_KEYS),
                _names(fields.get("to", "target", *_DEPENDENCY_KEYS), flow),
            )
        else:
            path = _names(edge.replace("→", "->").split("->") if isinstance(edge, str) else edge, flow)
            yield from ((source, [target]) for source, target in itertools.pairwise(path))


def _names(value: Any, flow: Fields) -> list[str]:
    items = value if isinstance(value, list) else value.split(",") if isinstance(value, str) else []
    names = (
        Fields(item, flow.file, "dependencies").text(*_NAME_KEYS, "to", "target") if isinstance(item, dict) else item
        for item in items
    )
    return [text for name in names if isinstance(name, str | int) and (text := str(name).strip())]
