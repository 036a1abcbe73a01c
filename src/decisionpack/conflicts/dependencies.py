"""The module graph: its order, its tangles and its loose ends."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from decisionpack.model import Module, unique


class Dependencies:
    def __init__(self, modules: Iterable[Module]) -> None:
        self.modules = {module.module_id: module for module in modules}
        self._needs = {
            name: [other for other in module.depends_on if other in self.modules and other != name]
            for name, module in self.modules.items()
        }
        self._needed_by: dict[str, list[str]] = {}
        for name, module in self.modules.items():
            for other in module.depends_on:
                self._needed_by.setdefault(other, []).append(name)
        self.tangles = self._find_tangles()

    def dependents(self, modules: Iterable[str]) -> tuple[str, ...]:
        return unique(other for name in modules for other in self._needed_by.get(name, ()) if other != name)

    def unknown(self) -> dict[str, tuple[str, ...]]:
        """Each module that is needed but not declared, with the modules that need it."""
        return {name: tuple(users) for name, users in self._needed_by.items() if name not in self.modules}

    def edges_within(self, tangle: Iterable[str]) -> list[tuple[str, str]]:
        members = dict.fromkeys(tangle)
        return [(name, other) for name in members for other in self._needs[name] if other in members]

    def order(self) -> list[str]:
        """Modules that others depend on come first."""
        leader = {name: name for name in self.modules} | {name: group[0] for group in self.tangles for name in group}
        members: dict[str, list[str]] = {}
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for name, needs in self._needs.items():
            members.setdefault(leader[name], []).append(name)
            sorter.add(leader[name], *(leader[other] for other in needs if leader[other] != leader[name]))
        sorter.prepare()
        position = {name: index for index, name in enumerate(self.modules)}
        ordered: list[str] = []
        while ready := sorter.get_ready():
            level = [name for group in ready for name in members[group]]
            ordered += sorted(level, key=lambda name: (-len(self._needed_by.get(name, ())), position[name]))
            sorter.done(*ready)
        return ordered

    def _find_tangles(self) -> list[tuple[str, ...]]:
        """Groups of modules that all reach each other, however many cycles run through them."""
        if is_acyclic((name, other) for name, needs in self._needs.items() for other in needs):
            return []
        # Slow to import, and most plans have no cycle.
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph(self.edges_within(self.modules))
        groups = networkx.strongly_connected_components(graph)
        return sorted(tuple(sorted(group)) for group in groups if len(group) > 1)


def is_acyclic(edges: Iterable[tuple[str, str]]) -> bool:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for name, other in edges:
        sorter.add(name, other)
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True
