"""Whole ast-grep rules: reading one as it is written, and fitting it to a grammar."""

import json
import re
from functools import lru_cache
from typing import Any

from decisionpack.errors import InputError
from decisionpack.formats.syntax import METAVARIABLE, is_a_kind, matchers_for, parse
from decisionpack.formats.text import Text

_LONGEST_RULE = 4000
_NAMING = ("kind", "pattern", "any", "all", "matches")
_NESTED = ("inside", "has", "precedes", "follows", "not", "stopBy", "any", "all")
_KEYS = tuple(dict.fromkeys((*_NAMING, *_NESTED, "regex", "nthChild", "field")))
_BESIDE_THE_RULE = ("constraints", "utils")
# What a rule file says besides, which changes no match.
_REMARKS = ("id", "language", "message", "note", "severity", "url", "metadata", "fix")
_NOTHING = {"kind": "ERROR", "regex": r"\b\B"}


def canonical(written: Any) -> str:
    """JSON text for a rule, or a whole rule file, given as an object or as JSON or YAML text."""
    from decisionpack.formats.yaml_text import parse_data

    if isinstance(written, str):
        try:
            written = parse_data(Text("the rule", written))
        except InputError as error:
            raise ValueError(str(error).rstrip(".")) from None
    if not isinstance(written, dict):
        raise ValueError('write one object, such as {"kind": "call", "has": {"pattern": "eval"}}')
    rule = {key: value for key, value in written.items() if key not in _REMARKS}
    if isinstance(rule.get("rule"), dict):
        rule |= rule.pop("rule")
    if rule.keys().isdisjoint(_NAMING):
        raise ValueError('say what code it finds, with "kind" or "pattern" at its top')
    text = json.dumps(rule, sort_keys=True, ensure_ascii=False)
    if len(text) > _LONGEST_RULE:
        raise ValueError(f"it has more than {_LONGEST_RULE:,} characters. Split it into several rules")
    return text


@lru_cache(maxsize=1024)
def config_for(text: str, grammar: str, *, strict: bool) -> Any:
    """What ast-grep takes. Unless `strict`, a part that this grammar lacks, such as JSX, matches nothing."""
    rule = json.loads(text)
    named = {key: rule.pop(key) for key in _BESIDE_THE_RULE if key in rule}
    config = {"rule": _fitted(rule, grammar, strict)}
    for key, rules in named.items():
        if not isinstance(rules, dict):
            raise ValueError(f'"{key}" must be an object that holds a rule for each name')
        config[key] = {name.removeprefix("$"): _fitted(inner, grammar, strict) for name, inner in rules.items()}
    empty = parse("", grammar)
    try:
        empty.find_all(config)  # type: ignore[call-overload]
    except Exception as error:  # ast-grep raises no narrower kind.
        causes = re.split(r"\n +\d+: |Caused by:", str(error).partition("Stack backtrace")[0])
        raise ValueError(f"ast-grep refuses it: {' '.join(causes[-1].split()).rstrip('.')}") from None
    return config


def _fitted(rule: Any, grammar: str, strict: bool) -> Any:
    """Its patterns mean what they do in `forbid_code`."""
    if isinstance(rule, list):
        return [_fitted(inner, grammar, strict) for inner in rule]
    if not isinstance(rule, dict):
        return rule
    if unknown := sorted(rule.keys() - set(_KEYS)):
        raise ValueError(f"{unknown[0]!r} is no key of a rule. Use {', '.join(_KEYS)}")
    fitted = rule | {key: _fitted(rule[key], grammar, strict) for key in _NESTED if key in rule}
    kind, pattern = rule.get("kind"), rule.get("pattern")
    try:
        if isinstance(kind, str) and not is_a_kind(kind, grammar):
            raise ValueError(f"tree-sitter's {grammar} grammar has no kind {kind!r}. Correct it, or use a pattern")
        if isinstance(pattern, str) and METAVARIABLE.sub("", pattern).strip():
            matchers = matchers_for(fitted.pop("pattern"), grammar)
            fitted["all"] = [{"any": matchers}, *(fitted.get("all") or ())]
    except (ValueError, TypeError) as error:
        if strict:
            raise ValueError(f"{pattern or kind!r}: {error}") from None
        return _NOTHING
    return fitted
