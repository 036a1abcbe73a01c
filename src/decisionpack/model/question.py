"""A question and what it offers."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from decisionpack.digests import digest
from decisionpack.limits import MAX_OPTIONS, MIN_OPTIONS
from decisionpack.model.base import ConflictType, Layer, Location, Model, Severity, fingerprint
from decisionpack.model.effects import Effect, implied_by
from decisionpack.model.origins import ORIGINS, Origin, StoredKind, origin_stored_as
from decisionpack.model.talk import Assumption, Condition, Message

DEFAULT_ESCAPE_HATCH = "Custom response / discuss further"
# Where a person's own words do something else than answer the question, the label says what.
_OWN_WORDS = {
    Origin.AGENT: DEFAULT_ESCAPE_HATCH,
    Origin.OFFER: "Make it a decision in your own words, without any check",
    Origin.PROPOSAL: "Turn it down in your own words, which add no check",
    Origin.CLASH: "Close it in your own words; both decisions go on binding",
}
RULE_KINDS = (
    "forbid",
    "require",
    "must_have",
    "forbid_dependency",
    "require_dependency",
    "forbid_import",
    "forbid_code",
    "forbid_syntax",
    "forbid_file",
    "frozen",
)

# A label that orders nothing: "Other", "Something else (say what)".
_CATCH_ALL = re.compile(
    r"""\W*(?:others?|custom|something\ (?:else|different)
    |(?:an?\ )?(?:other|another|different)\ (?:option|approach|answer)
    |none\ of\ (?:these|them|the\ above)|sonstiges|autre|otro|outro|другое|其他|その他|기타)
    \s*(?:\(.*\)|[:/,–—-]\s*(?:please|specify|describe|say|tell|explain|other|custom|discuss)\b.*|\W*)""",
    re.IGNORECASE | re.VERBOSE,
)


class Claim(Model):
    """A subject has a value within a scope of modules. An empty scope means everywhere."""

    subject: str
    value: str
    scope: tuple[str, ...] = ()


class Rule(Model):
    """A check on the files of `paths`, or on all. Exactly one of the fields in `RULE_KINDS` is set.

    `forbid`, `require`, `must_have` and `when` are regular expressions. `forbid_code` is an ast-grep pattern in
    `language`, and `forbid_syntax` a whole rule as JSON. On a rule from the catalogue, `about` names the technology
    that it keeps out.
    """

    forbid: str | None = None
    require: str | None = None
    paths: tuple[str, ...] = Field((), alias="in")
    forbid_dependency: tuple[str, ...] = ()
    require_dependency: tuple[str, ...] = ()
    forbid_import: tuple[str, ...] = ()
    forbid_code: str = ""
    language: str = ""
    forbid_file: tuple[str, ...] = ()
    about: str = ""
    skip_comments: bool = False
    must_have: str = ""
    when: str = ""
    frozen: tuple[str, ...] = ()
    allow_types: bool = False
    forbid_syntax: str = ""
    # Code that it was proved to flag, which tells a person more than its pattern does.
    example: str = ""

    @property
    def kind(self) -> str:
        return next((kind for kind in RULE_KINDS if getattr(self, kind)), "")

    @property
    def requires(self) -> bool:
        """Some file must meet it. Otherwise, no file may break it."""
        return self.kind.startswith("require")

    def moved_to(self, paths: tuple[str, ...]) -> Self:
        """It still spares what it spared."""
        return self.but(paths=(*(paths or ("**",)), *(glob for glob in self.paths if glob.startswith("!"))))


class Option(Model):
    """One thing that a person can order. With `asks_for`, choosing it also takes a text, such as a missing value.

    Read `effect` through `Question.meaning_of`. For an open question, a claim with no subject is the chosen value.
    """

    label: str
    impact: str
    modules: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    asks_for: str = ""
    claims: tuple[Claim, ...] = ()
    rules: tuple[Rule, ...] = ()
    effect: Effect | None = None

    @property
    def takes(self) -> str:
        """What the person must write when they choose it. Empty for most."""
        return self.asks_for or ("what you want instead" if _CATCH_ALL.fullmatch(self.label[:200]) else "")

    def with_value(self, text: str) -> str:
        return f"{self.label}: {text}" if self.takes else self.label

    def as_asked(self) -> Self:
        return self.but(rules=tuple(rule for rule in self.rules if not rule.about))


class Recommendation(Model):
    option: int
    reason: str


class Source(Model):
    """What raised a question. Read `origin`: `kind`, `found_as` and a contest's `type` are only how that is stored.

    From a plan, `type` is a gap type or a finding category, and `ref` a story id or a finding id. From an agent, `ref`
    is the id that it asked for. A note's answer is its `text`. A contest is about the question with the fingerprint
    `ref`, and a proposal or a clash about those that its question `depends_on`. A choice's `refs` are a `Footing`, and
    a followed decision's hold its id at its source.
    """

    kind: StoredKind
    type: str = ""
    # Also the kind that `scan` shows, for a finding of our own.
    found_as: str = ""
    ref: str = ""
    text: str = ""
    locations: tuple[Location, ...] = ()
    refs: tuple[str, ...] = ()
    conflict_type: ConflictType | None = None
    phase: str = ""
    agent: str = ""

    @classmethod
    def of(cls, origin: Origin, **details: Any) -> Self:
        row = ORIGINS[origin]
        return cls(**{"kind": row.kind, "found_as": row.found_as, "type": row.type} | details)

    @property
    def origin(self) -> Origin:
        return origin_stored_as(self.kind, self.type if self.kind == "contest" else self.found_as)


class Question(Model):
    """Two questions with one fingerprint are the same question, however each is worded.

    `depends_on` and `replaces` hold fingerprints: of decisions that this builds on, and of one that it would change.
    """

    fingerprint: str
    text: str
    context: str
    options: Annotated[tuple[Option, ...], Field(max_length=MAX_OPTIONS)]
    recommendation: Recommendation | None = None
    severity: Severity = "warning"
    modules: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    source: Source
    escape_hatch: str = ""
    depends_on: tuple[str, ...] = ()
    replaces: str = ""
    reworded_by: str = ""
    # The verified quotes of the model that reworded it, and whether that model found it already answered there.
    evidence: tuple[Location, ...] = ()
    looks_settled: bool = False
    multiple: bool = False
    only_if: Condition | None = None
    thread: tuple[Message, ...] = ()
    assumptions: tuple[Assumption, ...] = ()

    @model_validator(mode="after")
    def _offers_a_choice(self) -> Self:
        if len(self.options) < MIN_OPTIONS and not self.is_unasked and self.origin not in (Origin.LOG, Origin.NOTE):
            raise ValueError(f"a question needs at least {MIN_OPTIONS} options")
        if self.recommendation and not 0 <= self.recommendation.option < len(self.options):
            raise ValueError("the recommendation must point at an option")
        return self

    @property
    def origin(self) -> Origin:
        return self.source.origin

    @property
    def headline(self) -> str:
        """A plain SDP has no question text, only context."""
        return self.text or self.context

    @property
    def is_reviewed(self) -> bool:
        """A model's review raised it. `source.agent` names that model."""
        return self.origin is Origin.REVIEW

    @property
    def is_a_choice(self) -> bool:
        """An agent went with its first option without asking. It holds nobody up."""
        return self.origin is Origin.CHOICE

    @property
    def is_unasked(self) -> bool:
        """A person recorded the decision without a question, or adopted it from a document."""
        return self.origin.is_unasked

    @property
    def followed_from(self) -> str:
        """The name of the repository that it was decided in, if that is not this one."""
        return self.source.ref if self.origin is Origin.STATED else ""

    @property
    def is_distilled(self) -> bool:
        """It was adopted from a model's proposal, whose id is `source.ref`."""
        return self.origin is Origin.ADOPTED and bool(self.source.ref)

    @property
    def places(self) -> tuple[Location, ...]:
        known = {str(place) for place in self.source.locations if place.quote}
        return (*self.source.locations, *(place for place in self.evidence if str(place) not in known))

    @property
    def told_in_full(self) -> str:
        """The context and the question as one text, for formats that have no place for the question."""
        return " ".join(filter(None, (self.context, self.text)))

    @property
    def own_words_label(self) -> str:
        return self.escape_hatch or _OWN_WORDS.get(self.origin, "Write your own answer")

    @property
    def invites_talk(self) -> bool:
        """Its last choice may be a remark as well as an answer."""
        return self.origin is Origin.AGENT

    @property
    def fingerprint_in_a_log(self) -> str:
        """An SDP log keeps only this much of a question."""
        return fingerprint("log", self.told_in_full, *(option.label for option in self.options))

    @property
    def wording(self) -> str:
        """A digest of what a person reads before choosing, so that an answer to other words can be refused."""
        # An agent's question never changes its rules, and the catalogue's are no part of what it asked.
        options = map(Option.as_asked, self.options) if self.origin is Origin.AGENT else self.options
        offered = [option.but(effect=None).plain() for option in options]
        return digest(self.text, offered, *(["multiple"] if self.multiple else []))[:8]

    def with_talk_of(self, other: "Question | None") -> Self:
        """Only the ledger adds to a thread, so whoever writes a question's words can't bring or drop one."""
        return self.but(thread=other.thread if other else (), assumptions=other.assumptions if other else ())

    def meaning_of(self, option: Option) -> tuple[Effect, str]:
        """The option's effect and value."""
        if not self.origin.is_a_finding:
            return option.effect or "choose", ""
        effect, value = (option.effect, "") if option.effect else implied_by(option.label, self.origin)
        if self.origin is Origin.OPEN_QUESTION and option.claims and not option.claims[0].subject:
            value = option.claims[0].value
        return effect, value

    def for_a_record(self) -> Self:
        """Without what agents assumed, and in format 1 wherever that can hold its meaning."""
        options = []
        for option in self.options:
            bare = option.but(effect=None)
            options.append(bare if self.meaning_of(bare) == self.meaning_of(option) else option)
        return self.but(options=tuple(options), assumptions=())
