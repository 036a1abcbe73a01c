"""Rules as agents and people write them."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from decisionpack.cache import remembered
from decisionpack.errors import InputError, MissingLibraryError
from decisionpack.formats.expressions import compiled
from decisionpack.formats.globs import can_be_compiled, is_a_glob, split_globs
from decisionpack.formats.shapes import validated
from decisionpack.formats.syntax import exact_matchers, language_named
from decisionpack.formats.syntax_rules import canonical, config_for
from decisionpack.model import Model, Rule
from decisionpack.model.question import RULE_KINDS

# "/src/**" starts at the project's root, as in .gitignore, but "/home/ada/shop/src" is a path of the machine.
_OUTSIDE = re.compile(
    r"""^!? (?: [\\~] | // | [A-Za-z]: | /(?:home|Users|root|tmp|private|var|etc|mnt)/\w )
    | (?:^|[/\\]) \.\. (?:$|[/\\])""",
    re.VERBOSE,
)


def _pattern(pattern: str) -> str:
    # Without its library, a rule is taken as written, and a check says that it was not run.
    with suppress(MissingLibraryError):
        compiled(pattern)
    return pattern


def _usable_globs(texts: tuple[str, ...]) -> tuple[str, ...]:
    for text in texts:
        if not (globs := split_globs(text)):
            raise ValueError(f"{text!r} holds no glob. Write one such as src/**")
        if not text.isprintable() or any(map(_OUTSIDE.search, (text, *globs))):
            raise ValueError(f"{text!r} is not inside the project. Write it relative to the project's root, without ..")
        if not all(map(is_a_glob, globs)):
            raise ValueError(f"{text!r} is not a usable glob. Write a range as [a-zA-Z], and a plain bracket as \\[")
    usable = tuple(glob for text in texts for glob in split_globs(text))
    if len(usable) > 1 and not can_be_compiled(usable):
        raise ValueError("these globs are too much to match together. Use fewer, or shorter ones")
    return usable


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Pattern = Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(_pattern)]
_OptionalPattern = Annotated[str, Field(max_length=1000), AfterValidator(_pattern), WithJsonSchema({"type": "string"})]
_Glob = Annotated[str, Field(min_length=1, max_length=300)]
Globs = Annotated[tuple[_Glob, ...], Field(max_length=100), BeforeValidator(as_list), AfterValidator(_usable_globs)]


def _name(name: str) -> str:
    # "./src/db" is "src/db". A folder at the root keeps a slash, which tells it from a library.
    name = re.sub(r"^\.?/([^/]*)/?", r"\1/", name.strip())
    if not re.fullmatch(r"[\w@*][\w@./:*-]*", name):
        raise ValueError(f"{name!r} is not a name. Leave out versions, extras and spaces")
    return name


def _syntax_rule(written: Any) -> str:
    return canonical(written) if written else ""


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
    must_have: Annotated[_OptionalPattern, Field(description="RE2; in each file that matches `when`")] = ""
    when: _OptionalPattern = ""
    skip_comments: bool = False
    allow_types: bool = False
    forbid_syntax: Annotated[str, Field(description="An ast-grep rule"), BeforeValidator(_syntax_rule)] = ""
    frozen: Annotated[Globs, _PLAIN_LIST] = ()

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, data: Any) -> Any:
        """Structured output fills in every key. An object under `forbid_code` is a whole rule."""
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None and value != ""}
        if isinstance(given.get("forbid_code"), dict) and "forbid_syntax" not in given:
            given["forbid_syntax"] = given.pop("forbid_code")
        return given

    @model_validator(mode="after")
    def _is_one_usable_check(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in RULE_KINDS) != 1:
            raise ValueError(f"give exactly one of {', '.join(RULE_KINDS)}")
        if (self.forbid or self.require or self.must_have) and not self.paths:
            raise ValueError('a regular expression needs at least one glob under "in"')
        if self.when and not self.must_have:
            raise ValueError('"when" goes only with "must_have"')
        if bool(self.forbid_code or self.forbid_syntax) != bool(self.language):
            raise ValueError('"language" and either "forbid_code" or "forbid_syntax" go together. Give both or neither')
        if self.allow_types and not self.forbid_import:
            raise ValueError('"allow_types" goes only with "forbid_import"')
        if self.language:
            with suppress(MissingLibraryError):
                self._require_usable_code(self.language)
        return self

    def _require_usable_code(self, grammar: str) -> None:
        try:
            if self.forbid_code:
                exact_matchers(self.forbid_code, grammar)
            else:
                config_for(self.forbid_syntax, grammar, strict=True)
        except ValueError as error:
            if grammar != "typescript":
                raise ValueError(f"{'forbid_code' if self.forbid_code else 'forbid_syntax'}: {error}") from None
            # It may be JSX.
            self._require_usable_code("tsx")

    def rule(self) -> Rule:
        rule = Rule.model_validate(self.plain())
        # The other kinds never see comments.
        return rule if self.forbid or self.require or self.must_have else rule.but(skip_comments=False)


def parse_rule(data: Any, name: str) -> Rule:
    return validated(WrittenRule, data.plain() if isinstance(data, Rule) else data, name).rule()


def unusable_among(rules: Sequence[Rule]) -> dict[Rule, str]:
    """Stored rules that can't be run, each with the reason. An earlier release may have saved one."""
    reasons = remembered(list[str], lambda: list(map(_why_unusable, rules)), rules) if rules else []
    return {rule: why for rule, why in zip(rules, reasons, strict=True) if why}


def _why_unusable(rule: Rule) -> str:
    try:
        require_usable([rule], json.dumps(rule.plain(), ensure_ascii=False))
    except InputError as error:
        return str(error)
    return ""


def require_usable(rules: Iterable[Rule], name: str) -> None:
    """For rules that were stored or sent, which may be the catalogue's."""
    for rule in rules:
        parse_rule(rule.but(about="", example=""), name)
