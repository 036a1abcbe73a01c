"""The rules that are safe to switch on when one technology is chosen over others. The data is in `footprints.toml`."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

from decisionpack.language.catalogue import Choice, Role, built_in_catalogue
from decisionpack.language.words import FUNCTION_WORDS, terms
from decisionpack.model import Question, Rule

# Tests often stand in for the real thing, as SQLite does for a server.
_NOT_IN_TESTS = (
    "!**/{test,tests,__tests__,spec,e2e}/**",
    "!test_*.py",
    "!*_test.*",
    "!*.{test,spec}.*",
    "!conftest.py",
)
# All that an option may say beside a technology's name, and still be a plain choice of it.
_PLAIN = "use using go keep stay switch adopt choose standardize standardise move only everywhere always project auth"
# A choice for one of these leaves the rest of the code free to use another.
_SPECIAL_PURPOSES = (
    "test testing development dev local prototype demo staging ci cache caching analytics reporting log logging audit "
    "queue search offline mobile desktop edge export import legacy migration fallback second secondary metrics webhook "
    "partner internal admin"
)
_REJECTS = re.compile(r"\b(?:never|not|no|instead of|rather than|over)\b", re.IGNORECASE)
_HEDGES = re.compile(r"\b(?:never|not|no|without|from|unless|or|both)\b|n't", re.IGNORECASE)


def rules_against(role: Role, rivals: Iterable[str], paths: Sequence[str], said: str = "") -> tuple[Rule, ...]:
    """`said` is what the choice was about. Without `paths`, the rules hold everywhere."""
    if role.many and not set(terms(_SPECIAL_PURPOSES)).isdisjoint(terms(said)):
        return ()
    rules = []
    for name in rivals:
        footprint = _footprints().get(role.name, {}).get(name, {})
        for kind, key in (("forbid_dependency", "packages"), ("forbid_import", "imports"), ("forbid_file", "files")):
            if names := footprint.get(key, "").split():
                scope = (*(paths or ["**"]), *_NOT_IN_TESTS) if key == "imports" and role.many else paths
                rules.append(Rule.model_validate({kind: names, "in": scope, "about": name}))
    return tuple(rules)


def with_catalogue_rules(question: Question, paths: Sequence[str]) -> Question:
    """Where options plainly choose between rivals, each keeps the others out. A writer's own rules are left alone."""
    if question.multiple or any(option.rules for option in question.options):
        return question
    chosen = [_plain_choice(question.meaning_of(option)[1] or option.label) for option in question.options]
    options = []
    for option, choice in zip(question.options, chosen, strict=True):
        rivals = {
            other.name: None
            for other in chosen
            if choice and other and other.role == choice.role and other.name != choice.name
        }
        rules = rules_against(choice.role, rivals, paths, question.headline) if choice else ()
        options.append(option.but(rules=rules))
    return question.but(options=tuple(options))


def rules_of_order(order: str, paths: Sequence[str], about: str = "") -> tuple[Rule, ...]:
    """For an order that names the winner and the losers, and nothing else: "Use pnpm, never npm or Yarn"."""
    first, *rest = _REJECTS.split(order)
    winner = _plain_choice(first) if rest else None
    losers = [_plain_choice(part) for said in rest for part in re.split(r",|\b(?:or|and|nor)\b", said) if terms(part)]
    if not winner or not all(loser and loser.role == winner.role and loser.name != winner.name for loser in losers):
        return ()
    return rules_against(winner.role, [loser.name for loser in losers if loser], paths, about)


def folders_of(modules: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"**/{re.sub(r'[^A-Za-z0-9_.-]|^[.]+$', '?', module)}/**" for module in modules)


def _plain_choice(text: str) -> Choice | None:
    found = [choice for choice in built_in_catalogue().find(text[:200]) if choice.role.name in _footprints()]
    if len({choice.name for choice in found}) != 1 or _HEDGES.search(text):
        return None
    for choice in found:
        text = text.replace(choice.span.text, " ")
    others = set(terms(" ".join(word for word in text.split() if word.casefold() not in FUNCTION_WORDS)))
    return found[0] if others <= set(terms(f"{_PLAIN} {found[0].role.name}")) else None


@cache
def _footprints() -> dict[str, dict[str, dict[str, str]]]:
    return tomllib.loads(files(__package__).joinpath("footprints.toml").read_text(encoding="utf-8"))
