"""Technologies and strategies by the role that they fill. The data is in `catalogue.toml`."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from decisionpack.language.phrases import Span
from decisionpack.model import ConflictType, Layer, Model

_TOKEN = re.compile(r"[A-Za-z0-9]+[#+]*")


class Role(Model):
    """Each choice is its name, then other spellings, joined by `|`. A spelling after `=` must match in case.

    With `many`, a project may well use several of the choices for different things, so only two choices for the same
    thing conflict.
    """

    name: str
    choices: tuple[str, ...]
    conflict_type: ConflictType = "architectural"
    layers: tuple[Layer, ...] = ()
    many: bool = False


@dataclass(frozen=True)
class Choice:
    """A mention of `name` as a way to fill `role`. One mention can fit several roles."""

    span: Span
    role: Role
    name: str


class Catalogue:
    def __init__(self, roles: Iterable[Role]) -> None:
        self._spellings: dict[tuple[str, ...], list[tuple[Role, str, str | None]]] = {}
        for role in roles:
            for choice in role.choices:
                spellings = choice.split("|")
                for spelling in spellings:
                    exact = spelling[1:] if spelling.startswith("=") else None
                    key = tuple(map(_folded, _TOKEN.findall(spelling)))
                    self._spellings.setdefault(key, []).append((role, spellings[0].lstrip("="), exact))
        self._longest = {key[0]: len(key) for key in sorted(self._spellings, key=len) if key}

    def find(self, text: str) -> list[Choice]:
        """The longest spelling wins: "React Native" is not also "React"."""
        tokens = list(_TOKEN.finditer(text))
        words = [_folded(token[0]) for token in tokens]
        found: list[Choice] = []
        for first, token in enumerate(tokens):
            if words[first] not in self._longest:
                continue
            if (found and token.start() < found[-1].span.end) or text[token.start() - 1 : token.start()] == "_":
                continue
            for last in reversed(range(first, min(first + self._longest[words[first]], len(tokens)))):
                span = Span(text[token.start() : tokens[last].end()], token.start(), tokens[last].end())
                fits = {
                    Choice(span, role, name): None
                    for role, name, exact in self._spellings.get(tuple(words[first : last + 1]), ())
                    if exact in (None, span.text) and ", " not in span.text and not text.startswith("_", span.end)
                }
                if fits:
                    found += fits
                    break
        return found


@lru_cache(maxsize=50_000)
def _folded(word: str) -> str:
    word = word.casefold()
    return word[:-1] if len(word) > 3 and word.endswith("s") and word != "https" else word


@cache
def built_in_roles() -> tuple[Role, ...]:
    data = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text(encoding="utf-8"))
    return tuple(Role(name=name, **fields) for name, fields in data.items())


@cache
def built_in_catalogue() -> Catalogue:
    return Catalogue(built_in_roles())


def catalogue_with(extra: Mapping[str, Sequence[str]]) -> Catalogue:
    """`extra` adds choices to a role of ours, or adds a role."""
    if not extra:
        return built_in_catalogue()
    roles = {role.name.casefold(): role for role in built_in_roles()}
    for name, choices in extra.items():
        role = roles.get(name.casefold(), Role(name=name, choices=()))
        roles[name.casefold()] = role.but(choices=(*role.choices, *choices))
    return Catalogue(roles.values())
