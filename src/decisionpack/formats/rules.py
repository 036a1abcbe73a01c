"""Rules as agents and people write them. Patterns run on RE2, whose matching time is linear in the text."""

import re
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from decisionpack.model import Model, Rule


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """A pattern for UTF-8 bytes, in which `^` and `$` match at each line."""
    import re2

    options = re2.Options()
    options.log_errors = False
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


class WrittenRule(Model):
    """A check that starts to apply when its option is chosen. Give `forbid` or `require`."""

    forbid: Pattern | None = Field(None, description="A regular expression that no file may match")
    require: Pattern | None = Field(None, description="A regular expression that some file must match")
    paths: Globs = Field(alias="in", description="Globs, such as src/**/*.py")

    @model_validator(mode="after")
    def _has_one_pattern(self) -> Self:
        if (self.forbid is None) == (self.require is None) or not self.paths:
            raise ValueError('give exactly one of "forbid" and "require", and at least one glob under "in"')
        return self

    def rule(self) -> Rule:
        return Rule.model_validate(self.plain())
