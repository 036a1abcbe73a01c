"""Rules as agents and people write them. Regular expressions run on RE2, whose matching time is linear in the text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from decisionpack.formats.shapes import validated
from decisionpack.formats.syntax import language_named, matchers_for
from decisionpack.model import Model, Rule
from decisionpack.model.question import RULE_KINDS


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """A pattern for UTF-8 bytes, that matches within a line."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    try:
        return re2.compile(b"(?m)" + pattern.encode(), options)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(
            f"not a usable pattern ({problem}). Use RE2 syntax: no look-around or back-references"
        ) from None


def _pattern(pattern: str) -> str:
    compiled(pattern)
    return pattern


def _inside_the_project(glob: str) -> str:
    if re.match(r"!?([/\\~]|[A-Za-z]:)", glob) or ".." in re.split(r"[/\\]", glob) or not glob.isprintable():
        raise ValueError(f"{glob!r} is not inside the project. Write it relative to the project's root, without ..")
    return glob


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Pattern = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_pattern)]
Glob = Annotated[str, Field(min_length=1, max_length=300), AfterValidator(_inside_the_project)]
Globs = Annotated[tuple[Glob, ...], Field(max_length=100), BeforeValidator(as_list)]


def _name(name: str) -> str:
    if not re.fullmatch(r"[\w@*][\w@./:*-]*", name := name.strip()):
        raise ValueError(f"{name!r} is not a name. Leave out versions, extras and spaces")
    return name


_Name = Annotated[str, Field(max_length=200), AfterValidator(_name)]
# Every byte of a tool's schema costs an agent's context, so it leaves the limits out.
_PLAIN_LIST = WithJsonSchema({"type": "array", "items": {"type": "string"}})
_Names = Annotated[tuple[_Name, ...], Field(max_length=100), BeforeValidator(as_list), _PLAIN_LIST]


class WrittenRule(Model):
    """A check that applies once the option is chosen. Give one kind."""

    forbid: Pattern | None = Field(None, description="RE2; no line may match")
    require: Pattern | None = None
    paths: Globs = Field((), alias="in", description="Globs")
    forbid_dependency: _Names = ()
    require_dependency: _Names = ()
    forbid_import: _Names = ()
    forbid_code: str = Field("", max_length=1000, description="An ast-grep pattern, such as print($$$)")
    language: Annotated[str, AfterValidator(lambda name: name and language_named(name))] = ""
    forbid_file: Annotated[Globs, _PLAIN_LIST] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        """Structured output fills in every key."""
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _is_one_usable_check(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in RULE_KINDS) != 1:
            raise ValueError(f"give exactly one of {', '.join(RULE_KINDS)}")
        if (self.forbid or self.require) and not self.paths:
            raise ValueError('a regular expression needs at least one glob under "in"')
        if bool(self.forbid_code) != bool(self.language):
            raise ValueError('"forbid_code" and "language" go together. Give both or neither')
        if self.forbid_code:
            _require_a_usable_pattern(self.forbid_code, self.language)
        return self

    def rule(self) -> Rule:
        return Rule.model_validate(self.plain())


def _require_a_usable_pattern(pattern: str, language: str) -> None:
    try:
        matchers_for(pattern, language)
    except ValueError as error:
        if language != "typescript":
            raise ValueError(f"forbid_code: {error}") from None
        # It may be JSX.
        _require_a_usable_pattern(pattern, "tsx")


def parse_rule(data: Any, name: str) -> Rule:
    return validated(WrittenRule, data.plain() if isinstance(data, Rule) else data, name).rule()


def require_usable(rules: Iterable[Rule], name: str) -> None:
    """For rules that were stored or sent, which may be the catalogue's."""
    for rule in rules:
        parse_rule(rule.but(about=""), name)
