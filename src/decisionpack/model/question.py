"""A question and what it offers."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from decisionpack.limits import MAX_OPTIONS, MIN_OPTIONS
from decisionpack.model.base import ConflictType, Layer, Location, Model, Severity, digest


class Claim(Model):
    """A subject has a value within a scope of modules. An empty scope means everywhere."""

    subject: str
    value: str
    scope: tuple[str, ...] = ()


class Rule(Model):
    """A pattern that must never match (`forbid`) or must match somewhere (`require`) in the files of `paths`."""

    forbid: str | None = None
    require: str | None = None
    paths: tuple[str, ...] = Field(alias="in")


class Option(Model):
    """One thing that a person can order. With `asks_for`, choosing it also takes a text, such as a missing value."""

    label: str
    impact: str
    modules: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    asks_for: str = ""
    claims: tuple[Claim, ...] = ()
    rules: tuple[Rule, ...] = ()


class Recommendation(Model):
    option: int
    reason: str


class Source(Model):
    """What raised a question. `type` is a gap type or a finding category, and `ref` a story id or a finding id."""

    kind: Literal["gap", "finding"]
    type: str = ""
    ref: str = ""
    text: str = ""
    locations: tuple[Location, ...] = ()
    conflict_type: ConflictType | None = None


class Question(Model):
    """Two questions with one fingerprint are the same question, however each is worded."""

    fingerprint: str
    text: str
    context: str
    options: Annotated[tuple[Option, ...], Field(min_length=MIN_OPTIONS, max_length=MAX_OPTIONS)]
    recommendation: Recommendation | None = None
    severity: Severity = "warning"
    modules: tuple[str, ...] = ()
    source: Source
    reworded_by: str = ""

    @model_validator(mode="after")
    def _recommends_an_option(self) -> Self:
        if self.recommendation and not 0 <= self.recommendation.option < len(self.options):
            raise ValueError("the recommendation must point at an option")
        return self

    @property
    def wording(self) -> str:
        """A digest of what a person reads before choosing, so that an answer to other words can be refused."""
        return digest(self.text, [option.plain() for option in self.options])[:8]
