"""Who acts, what they answer, and how the ledger holds it."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field

from decisionpack.errors import InputError
from decisionpack.model.base import Layer, Location, Model, Severity, fingerprint, letter, unique
from decisionpack.model.effects import Effect
from decisionpack.model.origins import Origin
from decisionpack.model.question import Claim, Question, Rule, Source
from decisionpack.model.talk import Assumption

# A note is `noted` until a person has seen it, and `filed` if they then left it unbinding.
Status = Literal["pending", "deferred", "answered", "withdrawn", "revoked", "noted", "filed"]
OPEN: tuple[Status, ...] = ("pending", "deferred")
NOT_AN_ISSUE = "Not an issue"
_TELLING_LETTERS = 4
# DEC-001, D-design-001, or DEC-001-3f9a where two questions share the alias.
_ID = re.compile(r"([a-z]+) ((?:-[a-z]+)? -[0-9]{3,9}) (?:-([0-9a-f]{4,20}))?", re.VERBOSE)
_EXCERPT = re.compile(r"(.+?):\d+: (.*)")


def long_id(alias: str, fingerprint: str) -> str:
    """The letters come from the fingerprint: the one permanent id that all clones and all of its decisions share."""
    return f"{alias}-{fingerprint[-_TELLING_LETTERS:]}"


def split_id(name: str) -> tuple[str, str]:
    """An id as a person typed it: the alias, and the letters that follow it. Both are empty for anything else."""
    parts = _ID.fullmatch(name.strip().lower())
    return (parts[1].upper() + parts[2], parts[3] or "") if parts else ("", "")


class Branch(Model):
    """Where a decision was made, if not on the trunk. With `has_work`, `commit` was not on the trunk yet."""

    name: str = Field(max_length=300)
    commit: str = Field(pattern=r"^[0-9a-f]{40,64}$")
    has_work: bool = False


class Actor(Model):
    name: str
    channel: str
    branch: Branch | None = None


class Answer(Model):
    """A person's reply, not yet checked: options' letters or numbers, their own text, or "not an issue".

    `fingerprint` and `wording`, when given, must match the question as it stands.
    """

    question: str
    choice: str | None = None
    text: str | None = None
    dismiss: bool = False
    reason: str = ""
    fingerprint: str | None = None
    wording: str | None = None
    # When superseding in one's own words: the earlier decision's rules go on applying.
    keep_rules: bool = False


class Stated(Model):
    """A decision that nobody asked about. With a `place`, it is adopted from there, where it stands under `topic`."""

    text: str
    reason: str = ""
    modules: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    topic: str = ""
    place: Location | None = None
    # The person doesn't want it adopted, and is not to be asked again.
    declined: bool = False
    core: bool = False
    other_places: tuple[Location, ...] = ()
    # What breaks its rules today, and is let pass.
    accepted: tuple[Location, ...] = ()
    # From a model's reading: the proposal's id, that model, and the fingerprints of the decisions that it restates.
    proposal: str = ""
    by: str = ""
    replaces: tuple[str, ...] = ()

    @property
    def places(self) -> tuple[Location, ...]:
        return (self.place, *self.other_places) if self.place else ()

    @property
    def question(self) -> Question:
        source = Source.of(Origin.STATED, text=self.text)
        if self.place:
            source = Source.of(Origin.ADOPTED, text=self.text, locations=self.places, ref=self.proposal, agent=self.by)
        identity = self.text, self.topic, *sorted(self.modules), *sorted(self.paths)
        return Question(
            fingerprint=fingerprint(self.proposal or source.found_as, *identity),
            text=self.topic or self.text,
            context="",
            options=(),
            modules=self.modules,
            paths=self.paths,
            source=source,
        )


class Decision(Model):
    """A recorded answer. `option` counts from 0, and is None for the person's own text and for "not an issue"."""

    id: str = Field(pattern=r"^d_[0-9a-f]{20}$")
    option: int | None = None
    # When several were chosen. `text` then holds their labels in full.
    options: tuple[int, ...] = ()
    label: str = ""
    impact: str = ""
    text: str = ""
    dismissed: bool = False
    reason: str = ""
    modules: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    claims: tuple[Claim, ...] = ()
    rules: tuple[Rule, ...] = ()
    by: str
    channel: str
    # None only where an imported log gave no time.
    at: datetime | None
    # Every earlier decision on the same question, so that a missing record can't bring an old one back.
    supersedes: tuple[str, ...] = ()
    revokes: bool = False
    # What broke the rules when a person accepted it. Only other violations fail.
    accepted: tuple[Location, ...] = ()
    branch: Branch | None = None
    # Every agent hears a core decision when it starts.
    core: bool = False
    # Where a person has said that it applies, in place of its question's paths.
    paths: tuple[str, ...] | None = None
    # Who changed its rules, reach, reason or accepted violations, if not its author. `at` and `channel` are theirs.
    amended_by: str = ""

    @property
    def saved_by(self) -> str:
        return self.amended_by or self.by

    @property
    def credit(self) -> str:
        """It goes on from "by"."""
        return f"{self.by}, amended by {self.amended_by}" if self.amended_by else self.by

    @property
    def binds(self) -> bool:
        return not self.dismissed and not self.revokes

    @property
    def chosen(self) -> tuple[int, ...]:
        return self.options if self.option is None else (self.option,)

    @property
    def option_id(self) -> str:
        return "custom" if self.option is None else letter(self.option)

    @property
    def order(self) -> str:
        """What was decided, in one text that could be handed to an agent."""
        return ": ".join(filter(None, (self.label, self.text)))

    def title_on(self, question: Question) -> str:
        """A decision that nobody asked about is its own question, so its title changes with it."""
        if question.is_unasked and question.text == question.source.text and self.binds:
            return self.order
        return question.headline

    def says_the_same_as(self, other: "Decision") -> bool:
        return (self.order, self.dismissed, self.revokes) == (other.order, other.dismissed, other.revokes)


class Record(Model):
    """A decision with its question as it was answered. This is what travels between ledgers, and it never changes."""

    alias: str = Field(pattern=r"^[A-Z]+(-[a-z]+)?-[0-9]{3,9}$")
    question: Annotated[Question, AfterValidator(Question.for_a_record)]
    # A record travels on its branch, so it need not name it.
    decision: Annotated[Decision, AfterValidator(lambda decision: decision.but(branch=None))]


class Hint(Model):
    """An earlier decision, an unpromoted note or an open question that resembles a question. It never answers it."""

    id: str
    question: str
    answer: str
    reason: str = ""
    binding: bool = True
    # The number, from 1, of an option that would go against this decision.
    contradicted_by_option: int | None = None
    is_open: bool = False


class Entry(Model):
    """A question as the ledger holds it. `uid` never collides across clones.

    `id` is the short alias. Where two clones gave that to different questions, a few letters follow it.
    """

    id: str
    uid: str
    status: Status
    asked_at: datetime
    question: Question
    decision: Decision | None = None
    imported: bool = False
    agents: tuple[str, ...] = ()
    similar: tuple[Hint, ...] = ()
    # Why it was deferred or withdrawn. Set when an agent collects it.
    remark: str = ""
    # Its row can't be parsed, so the question is a stand-in and any decision is missing.
    damaged: bool = False
    # A person has written something that the collecting agent was not given before.
    has_news: bool = False

    @property
    def alias(self) -> str:
        return split_id(self.id)[0]

    @property
    def scope(self) -> tuple[str, ...]:
        """The only files that a person limited it to. An agent's paths only say what its question concerns."""
        if self.decision and self.decision.paths is not None:
            return self.decision.paths
        return self.question.paths if self.question.is_unasked or self.question.is_a_choice else ()

    @property
    def paths(self) -> tuple[str, ...]:
        """The files that it concerns. Empty for all."""
        return self.scope if self.decision and self.decision.paths is not None else self.question.paths

    @property
    def title(self) -> str:
        return self.decision.title_on(self.question) if self.decision else self.question.headline

    @property
    def is_core(self) -> bool:
        return bool(self.decision and self.decision.core)

    @property
    def is_stored(self) -> bool:
        """False while only a record in `decisions/` holds the question."""
        return self.uid.startswith("q_")

    @property
    def decided_at(self) -> datetime:
        return (self.decision and self.decision.at) or self.asked_at

    def told_apart(self) -> Self:
        return self.but(id=long_id(self.alias, self.question.fingerprint))

    def is_named(self, name: str) -> bool:
        alias, letters = split_id(name)
        return name == self.uid or (alias == self.alias and self.question.fingerprint.endswith(letters))

    @property
    def answer(self) -> str | None:
        """The standing answer in words, or None while there is none."""
        return self.decision.order if self.decision and self.status == "answered" else None

    def is_ruling_out(self, label: str) -> bool:
        """Whether it was answered with other options than this one, or as no issue."""
        if not self.decision or self.status != "answered":
            return False
        is_offered, chosen = any(option.label == label for option in self.question.options), self._chosen_labels
        return self.decision.dismissed or bool(chosen and is_offered and label not in chosen)

    @property
    def _chosen_labels(self) -> list[str]:
        chosen = self.decision.chosen if self.decision else ()
        return [option.label for at, option in enumerate(self.question.options) if at in chosen]

    @property
    def binds(self) -> bool:
        is_decided = self.status == "answered" and self.decision is not None and self.decision.binds
        return is_decided and not self.question.origin.is_about_decisions

    @property
    def waits_for(self) -> str:
        """The id of the question that must be answered first, if any."""
        condition = self.question.only_if
        return condition.id if condition and condition.state == "waiting" and self.is_open else ""

    @property
    def is_moot(self) -> bool:
        condition = self.question.only_if
        return self.status == "withdrawn" and condition is not None and condition.state == "moot"

    def option_indexes(self, choice: str) -> list[int]:
        """`choice` is a letter or a number, or several with commas between them."""
        count = len(self.question.options)
        if not count:
            raise InputError(f"{self.id} has no options. Give your words with --custom TEXT.")
        names = {name: index for index in range(count) for name in (letter(index), str(index + 1))}
        parts = choice.upper().replace(",", " ").split()
        if not parts or not names.keys() >= set(parts):
            raise InputError(f"{self.id} has no option {choice!r}. Choose A to {letter(count - 1)}, or 1 to {count}.")
        indexes = sorted({names[part] for part in parts})
        if len(indexes) > 1 and not self.question.multiple:
            raise InputError(f"{self.id} takes only one option. Choose one, or write your own answer.")
        return indexes

    @property
    def overturned(self) -> list[Assumption]:
        """Where an agent went on with another option than the person chose."""
        if not self.binds:
            return []
        decided = (*self._chosen_labels, self.answer)
        return [assumed for assumed in self.question.assumptions if assumed.label not in decided]

    @property
    def redo(self) -> list[str]:
        """What each of those agents must redo."""
        if self.question.is_a_choice and self.overturned:
            places = ", ".join(map(str, self.question.source.locations))
            return [
                f"The code has “{self.overturned[0].label}” at {places}, but {self.id} decided “{self.answer}”. Redo "
                "it. That is done once those lines have changed."
            ]
        return [
            f"{assumed.agent} went on with “{assumed.label}”, but {self.id} decided “{self.answer}”. Redo what rests "
            f"on that assumption{' in ' if self.question.paths else ''}{', '.join(self.question.paths)}, then say so "
            f"with `respond` on {self.id}."
            for assumed in self.overturned
        ]

    @property
    def meaning(self) -> tuple[Effect, str]:
        """The effect and the value of the answer. A person's own words are a value."""
        if not self.decision:
            return "choose", ""
        chosen = next((option for option in self.question.options if option.label == self.decision.label), None)
        effect, value = self.question.meaning_of(chosen) if chosen else ("choose", "")
        return effect, self.decision.text or value

    @property
    def background(self) -> str:
        """The context without the lines that only repeat the source's quotes."""
        quoted = {(place.path, place.quote) for place in (*self.question.source.locations, *self.question.evidence)}
        lines = ((line, _EXCERPT.fullmatch(line)) for line in self.question.context.split("\n"))
        places = tuple(f"{place}: " for place in self.question.source.locations if place.quote)
        return "\n".join(
            line
            for line, excerpt in lines
            if not line.startswith(places) and not (excerpt and excerpt.groups() in quoted)
        )

    def as_hint(self) -> Hint | None:
        hint = Hint(id=self.id, question=self.title, answer=self.question.source.text, binding=False)
        if self.decision and self.status == "answered":
            return hint.but(answer=self.decision.order, reason=self.decision.reason, binding=self.decision.binds)
        return hint if self.status in ("noted", "filed") else None

    @property
    def is_open(self) -> bool:
        return self.status in OPEN


class Stale(Model):
    """What rested on a question's decisions, and needs another look when it changes."""

    modules: tuple[str, ...]
    stories: tuple[str, ...]
    files: tuple[str, ...]
    agents: tuple[str, ...]
    decisions: tuple[str, ...]

    @classmethod
    def of(
        cls,
        question: Question,
        made: Sequence[Decision],
        collectors: Sequence[str] = (),
        dependents: Sequence[str] = (),
    ) -> Self:
        source = question.source
        stories = {Origin.GAP: [source.ref], Origin.OPEN_QUESTION: source.refs}.get(question.origin, ())
        globs = [glob for decision in made for rule in decision.rules for glob in rule.paths]
        return cls(
            modules=unique([*question.modules, *(module for decision in made for module in decision.modules)]),
            stories=unique(filter(None, stories)),
            files=unique([*question.paths, *(place.path for place in source.locations), *globs]),
            agents=unique([*collectors, *(assumed.agent for assumed in question.assumptions)]),
            decisions=tuple(dependents),
        )


class Summary(NamedTuple):
    """One line of a list. It is read without parsing the question, so that long lists are quick."""

    id: str
    status: Status
    severity: Severity
    question: str

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls(entry.id, entry.status, entry.question.severity, entry.question.headline)


class Event(Model):
    """One line of the append-only history. `question` is a permanent id, and `alias` its short name."""

    sequence: int
    type: str
    at: datetime
    actor: Actor
    question: str | None = None
    alias: str | None = None
    data: dict[str, Any]
