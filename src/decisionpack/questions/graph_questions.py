"""Questions about the module graph: one for each tangle, and one for each unknown module."""

from difflib import get_close_matches

from decisionpack.conflicts.dependencies import Dependencies, is_acyclic
from decisionpack.language.words import joined
from decisionpack.model import Option, Origin, Question, Recommendation, Source, fingerprint

_MOST_CUTS = 3
_MOST_EDGES_TRIED = 60


def graph_questions(graph: Dependencies) -> list[Question]:
    tangles = [_tangle_question(graph, tangle) for tangle in graph.tangles]
    loops = [_loop_question(graph, name) for name, module in graph.modules.items() if name in module.depends_on]
    return tangles + loops + [_unknown_question(graph, name, users) for name, users in graph.unknown().items()]


def _tangle_question(graph: Dependencies, tangle: tuple[str, ...]) -> Question:
    edges = graph.edges_within(tangle)
    names = joined(tangle)
    options = [
        Option(
            label="Remove " + joined((f"the dependency of {name} on {other}" for name, other in cut), most=6),
            impact=f"{joined(dict.fromkeys(name for name, _ in cut))} must get what it needs another way, such as "
            "events or arguments. The modules can then be built in order.",
            modules=tuple(dict.fromkeys(name for edge in cut for name in edge)),
            layers=("be",),
        )
        for cut in _cuts(tangle, edges)
    ]
    options += [
        Option(
            label=f"Move what {names} need from each other into a new shared module",
            impact=f"One more module. {names} then depend on it instead of on each other.",
            layers=("be",),
        ),
        Option(
            label=f"Merge {names} into one module",
            impact="The cycle is gone, but these parts can no longer be built or released separately.",
            layers=("be",),
        ),
    ]
    evidence = "; ".join(f"{name} depends on {other}" for name, other in edges)
    identity = fingerprint("cycle", *tangle)
    return Question(
        fingerprint=identity,
        text=f"{names} depend on each other in a cycle. How should it be broken?",
        context=f"None of them can be built or tested first: {evidence}.",
        options=tuple(options),
        modules=tangle,
        source=_source(graph, tangle, f"CYCLE-{identity[:6]}", "dependency_cycle", evidence),
    )


def _cuts(tangle: tuple[str, ...], edges: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    """The smallest sets of dependencies that we find whose removal leaves no cycle at all."""
    tried = edges[:_MOST_EDGES_TRIED]
    singles = [[edge] for edge in tried if is_acyclic(other for other in edges if other != edge)]
    if singles or len(edges) > _MOST_EDGES_TRIED:
        return singles[:_MOST_CUTS]
    cuts: list[list[tuple[str, str]]] = []
    for base in tangle:
        kept: list[tuple[str, str]] = []
        for edge in sorted(edges, key=lambda edge: edge[0] == base):
            if is_acyclic([*kept, edge]):
                kept.append(edge)
        cut = [edge for edge in edges if edge not in kept]
        if cut not in cuts and len(cut) <= 6:
            cuts.append(cut)
    return sorted(cuts, key=len)[:_MOST_CUTS]


def _loop_question(graph: Dependencies, name: str) -> Question:
    evidence = f"{name} depends on itself"
    asked = f"the module that {name} really depends on"
    return Question(
        fingerprint=fingerprint("cycle", name),
        text=f"{evidence}. What should happen?",
        context=f"{name} lists its own name as a dependency, which may stand where another module was meant.",
        options=(
            Option(label=f"Remove the dependency of {name} on itself", impact="Only the dependency list changes."),
            Option(label=f"State {asked}", impact=f"{name} is then built after that module.", asks_for=asked),
        ),
        modules=(name,),
        source=_source(graph, (name,), f"CYCLE-{fingerprint('cycle', name)[:6]}", "dependency_cycle", evidence),
    )


def _unknown_question(graph: Dependencies, name: str, users: tuple[str, ...]) -> Question:
    who = joined(users)
    evidence = f"{who} {'depends' if len(users) == 1 else 'depend'} on {name}, which is not a module of the plan"
    options = [
        Option(label=f"Add a module {name} to the plan", impact=f"{name} needs stories and a design before {who}."),
        Option(
            label=f"Treat {name} as an outside service and write down its contract",
            impact=f"Nothing is built for {name}; {who} must cope with its interface and its outages.",
        ),
        Option(label=f"Remove the dependency of {who} on {name}", impact=f"{who} must do without {name}."),
    ]
    recommendation = None
    if similar := get_close_matches(name, [other for other in graph.modules if other not in users], 1, cutoff=0.75):
        label = f"Point {who} at the existing module {similar[0]} instead of {name}"
        options.insert(0, Option(label=label, impact="Only the name changes.", modules=(*users, similar[0])))
        recommendation = Recommendation(option=0, reason=f"{name} looks like another spelling of {similar[0]}.")
    return Question(
        fingerprint=fingerprint("unknown module", name),
        text=f"{evidence}. What should happen?",
        context=f"{who} can't be built as planned until this is settled. The plan's modules are "
        f"{joined(graph.modules, most=20)}.",
        options=tuple(option.but(layers=("be",)) for option in options),
        recommendation=recommendation,
        modules=users,
        source=_source(graph, users, f"UNKNOWN-MODULE-{name}", "unknown_dependency", evidence),
    )


def _source(graph: Dependencies, modules: tuple[str, ...], ref: str, category: str, evidence: str) -> Source:
    locations = tuple(place for name in modules[:20] for place in graph.modules[name].locations)
    return Source.of(
        Origin.FINDING, type=category, ref=ref, text=evidence, locations=locations, conflict_type="architectural"
    )
