"""The compressed keys of each node. A dot means nesting: `gd.qi` is `{"gd": [{"qi": …}]}`."""

from typing import Any

from decisionpack.errors import InputError


def _under(parent: str, keys: dict[str, str]) -> dict[str, str]:
    return {f"{parent}.{key}": name for key, name in keys.items()}


def _questions(source: dict[str, str]) -> dict[str, str]:
    options = _under("op", {"oi": "option_id", "lb": "label", "ip": "impact"})
    question = {"qi": "question_id", **source, "qt": "question_text", "op": "options", **options}
    question |= {"ro": "recommended_option", "cx": "context"}
    return {"ga": "generated_at", "qs": "questions", **_under("qs", question)}


_DECISION = {
    "qi": "question_id",
    "so": "selected_option",
    "rt": "reasoning",
    "is": "impact_summary",
    "am": "affects_modules",
    "al": "affects_layers",
}
_LOCATIONS = {"lo": "locations", "lo.pa": "path", "lo.ln": "line", "lo.qu": "quote"}
_GAP = {"gt": "gap_type", "ds": "description", "sv": "severity", "rf": "refs", "id": "identity", **_LOCATIONS}
_CHAIN = {"si": "story_id", "mi": "module_id", "st": "chain_status", "gp": "gaps", **_under("gp", _GAP)}
_FINDING = {
    "fi": "finding_id",
    "ca": "category",
    "ds": "description",
    "sv": "severity",
    "rv": "review_type",
    "ti": "title",
    "su": "suggestion",
    "am": "affected_modules",
    "id": "identity",
    "kd": "kind",
    "al": "alternatives",
    "sa": "suggested_at",
    "rf": "refs",
    **_LOCATIONS,
}
_STATEMENT = {"mo": "module", "tx": "text", "tp": "topic", "ia": "is_an_answer", **_LOCATIONS, "lo": "location"}

KEYMAPS: dict[str, dict[str, str]] = {
    "global_flow": {"md": "modules", **_under("md", {"mi": "module_id", "dp": "depends_on", **_LOCATIONS})},
    "traceability": {"ch": "chains", **_under("ch", _CHAIN)},
    "findings": {"fs": "findings", **_under("fs", _FINDING)},
    "statements": {"ss": "statements", **_under("ss", _STATEMENT)},
    "gaps_questions": _questions({"sg": "source_gap", "sg.si": "story_id", "sg.gt": "gap_type", "sg.sv": "severity"}),
    "conflicts_questions": _questions(
        {"cs": "conflict_source", "cs.fi": "finding_id", "cs.mi": "modules_involved", "cs.ct": "conflict_type"}
    ),
    "decisions": {
        "ga": "generated_at",
        "db": "decided_by",
        "gd": "gap_decisions",
        **_under("gd", _DECISION),
        "cd": "conflict_decisions",
        **_under("cd", _DECISION),
        "sm": "summary",
        "sm.tq": "total_questions",
        "sm.tg": "total_gap_decisions",
        "sm.tc": "total_conflict_decisions",
        "sm.ma": "modules_affected",
        "sm.la": "layers_affected",
    },
}

# A key at one level -> its translation, and the level beneath it.
_Tree = dict[str, tuple[str, "_Tree"]]


def compress(node: str, data: dict[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = _translate(data, _tree(KEYMAPS[node], "", expanding=False), node)
    return result


def expand(node: str, data: dict[str, Any]) -> dict[str, Any]:
    """Restore the full names. Any other key, a full name included, is rejected by name."""
    result: dict[str, Any] = _translate(data, _tree(KEYMAPS[node], "", expanding=True), node)
    return result


def _tree(keymap: dict[str, str], parent: str, *, expanding: bool) -> _Tree:
    tree: _Tree = {}
    for path, name in keymap.items():
        above, _, key = path.rpartition(".")
        if above == parent:
            beneath = _tree(keymap, path, expanding=expanding)
            tree[key if expanding else name] = (name if expanding else key, beneath)
    return tree


def _translate(value: Any, tree: _Tree, place: str) -> Any:
    if not tree or not isinstance(value, list | dict):
        return value
    if isinstance(value, list):
        return [_translate(item, tree, place) for item in value]
    if unknown := [key for key in value if key not in tree]:
        allowed = ", ".join(f"{key} ({name})" for key, (name, _) in tree.items())
        raise InputError(f"{place}: unknown key {', '.join(map(repr, unknown))}. The keys here are {allowed}.")
    return {tree[key][0]: _translate(item, tree[key][1], f"{place}.{key}") for key, item in value.items()}


def short_names(node: str) -> dict[str, str]:
    return {name: path.rpartition(".")[2] for path, name in KEYMAPS[node].items()}
