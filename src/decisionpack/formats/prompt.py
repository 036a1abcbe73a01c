"""What `ask` takes: an SDP, with our additions and with the slips that models make."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from decisionpack.errors import InputError
from decisionpack.formats.json_text import without_lone_surrogates
from decisionpack.formats.loose import severity_named, snake
from decisionpack.formats.rules import Globs, WrittenRule, as_list
from decisionpack.formats.sdp import ID_PATTERN, MOST_OPTIONS, require_option
from decisionpack.formats.shapes import validated
from decisionpack.language.footprints import folders_of, rules_of_order
from decisionpack.limits import MAX_PROMPTS_PER_CALL
from decisionpack.model import (
    Assumption,
    Claim,
    Condition,
    Model,
    Option,
    Origin,
    Question,
    Recommendation,
    Severity,
    Source,
    Stated,
    fingerprint,
    letter,
    unique,
)


def unstringified(value: Any) -> Any:
    """Models do send arrays and objects as JSON strings."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def _as_text(value: Any) -> Any:
    """An unquoted YAML label such as 8080 is still a label."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    return without_lone_surrogates(value)


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("this is empty. Write something that a person can read")
    return text


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("this must be one line of printable text")
    return text.strip()


def _names(value: Any) -> Any:
    value = unstringified(value)
    return [name for name in value.split(",") if name.strip()] if isinstance(value, str) else value


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number that counts from 0, found true or false")
    return value


MOST_CHARACTERS = 20_000
_Text = Annotated[str, Field(max_length=MOST_CHARACTERS), BeforeValidator(_as_text)]
_Filled = Annotated[_Text, AfterValidator(_filled)]
_Name = Annotated[
    str, Field(max_length=200), BeforeValidator(_as_text), AfterValidator(_filled), AfterValidator(_one_line)
]
_Names = Annotated[tuple[_Name, ...], Field(max_length=100), BeforeValidator(_names)]
OptionIndex = Annotated[int, Field(ge=0, description="Counts from 0"), BeforeValidator(_not_a_flag)]
AnySeverity = Annotated[Severity, BeforeValidator(lambda word: severity_named(str(word)) or word)]


class Forgiving(Model):
    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        """A null is an absent key, and a camelCase key is its snake_case twin."""
        data = unstringified(data)
        if not isinstance(data, dict):
            return data
        named = ((key if snake(str(key)) in data else snake(str(key)), value) for key, value in data.items())
        return {key: value for key, value in named if value is not None}


class PromptClaim(Forgiving):
    """What the option makes true, such as database: PostgreSQL."""

    subject: _Name
    value: _Name
    scope: _Names = Field((), description="Modules")


class PromptOption(Forgiving):
    label: Annotated[_Filled, Field(max_length=1000, description="A short order that an agent could carry out")]
    description: Annotated[_Filled, Field(description="What it means, with its trade-off")]
    rules: Annotated[tuple[WrittenRule, ...], Field(max_length=20), BeforeValidator(unstringified)] = ()
    claims: Annotated[tuple[PromptClaim, ...], Field(max_length=20), BeforeValidator(unstringified)] = ()


class PromptRecommendation(Forgiving):
    option_index: OptionIndex
    rationale: _Filled


class PromptCondition(Forgiving):
    id: _Name
    option: Annotated[_Name, Field(description="A letter")]


class Prompt(Forgiving):
    """A Structured Decision Prompt, with decisionpack's additions."""

    id: Annotated[str, Field(pattern=ID_PATTERN, max_length=100)] = ""
    phase: Annotated[_Name, Field(description="Such as design or implementation")]
    agent: Annotated[_Name, Field(description="Your name or role")]
    question: Annotated[_Text, Field(description="One sentence")] = ""
    context: Annotated[_Filled, Field(description="What you are doing and what raised this, in 1 to 3 sentences")]
    options: Annotated[
        tuple[PromptOption, ...], Field(min_length=2, max_length=MOST_OPTIONS), BeforeValidator(unstringified)
    ]
    recommendation: PromptRecommendation
    escape_hatch: Annotated[_Text, Field(max_length=1000, description="Label for free text")] = ""
    severity: AnySeverity = "warning"
    modules: _Names = ()
    paths: Annotated[Globs, Field(description="Files or globs that it concerns"), BeforeValidator(unstringified)] = ()
    depends_on: Annotated[_Names, Field(description="Ids of decisions it builds on")] = ()
    replaces: Annotated[str, Field(description="Id of a decision to change")] = ""
    multiple: Annotated[bool, Field(description="Several options may be chosen")] = False
    only_if: Annotated[PromptCondition | None, Field(description="Ask only if that question gets that option")] = None
    assuming: Annotated[OptionIndex | None, Field(description="The option you go on with, if you can't wait")] = None

    @model_validator(mode="before")
    @classmethod
    def _brings_no_answer(cls, data: Any) -> Any:
        if not isinstance(data := unstringified(data), dict):
            return data
        given = data.get("resolution")
        if given and (not isinstance(given, dict) or any(value not in (None, "", []) for value in given.values())):
            raise ValueError("resolution: an agent can't bring its own answer. Remove this key; a person fills it in")
        renamed = {"question_text": "question", "text": "question"}
        return {renamed.get(key, key): value for key, value in data.items() if key != "resolution"}

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        require_option("recommendation.option_index", self.recommendation.option_index, len(self.options))
        require_option("assuming", self.assuming, len(self.options))
        if len({option.label.strip() for option in self.options}) < len(self.options):
            raise ValueError("options: two have the same label. Make each label name its own choice")
        return self


class Statement(Forgiving):
    """A decision that nobody asked about."""

    text: Annotated[_Filled, Field(description="An order, such as: Use pnpm, never npm")]
    reason: _Text = ""
    modules: _Names = ()
    paths: Annotated[Globs, Field(description="The only files that it is about")] = ()
    rules: Annotated[tuple[WrittenRule, ...], Field(max_length=20)] = ()
    core: bool = Field(False, description="Every agent hears it at the start")


def parse_globs(globs: Sequence[str]) -> tuple[str, ...]:
    return unique(validated(Statement, {"text": "any", "paths": globs}, "the decision").paths)


def parse_statement(data: Any) -> Stated:
    """Its rules keep to its paths. Without any, it gets the catalogue's."""
    if isinstance(data, dict) and data.get("paths") and isinstance(data.get("rules"), list | tuple):
        scope = {"in": parse_globs(as_list(data["paths"]))}
        data = data | {"rules": [_scoped(rule, scope) for rule in data["rules"]]}
    written = validated(Statement, data, "the decision")
    paths = unique(written.paths)
    rules = unique(rule.rule().but(paths=rule.paths or paths) for rule in written.rules)
    return Stated(
        text=written.text.strip(),
        reason=written.reason,
        modules=unique(written.modules),
        paths=paths,
        core=written.core,
        rules=rules or rules_of_order(written.text, paths or folders_of(written.modules)),
    )


def _scoped(rule: Any, scope: dict[str, Any]) -> Any:
    """A regular expression needs paths before it is valid."""
    return scope | rule if isinstance(rule, dict) and "paths" not in rule else rule


def parse_prompts(data: Any, name: str, question_named: Callable[[str], Question], **defaults: str) -> list[Question]:
    """One prompt, a list, or `{"questions": [...]}`. `question_named` looks up those that they refer to."""
    if isinstance(data, dict) and data.keys() == {"questions"}:
        data = unstringified(data["questions"])
    items = data if isinstance(data, list) else [data]
    if not 1 <= len(items) <= MAX_PROMPTS_PER_CALL:
        raise InputError.at(name, "", f"it holds {len(items)} questions", f"Ask 1 to {MAX_PROMPTS_PER_CALL} at once.")
    questions, problems = [], []
    earlier: dict[str, Question] = {}
    for index, item in enumerate(map(unstringified, items)):
        try:
            filled = {**defaults, **item} if isinstance(item, dict) else item
            prompt = validated(Prompt, filled, f"{name}[{index}]" if isinstance(data, list) else name)
            questions.append(question_from(prompt, lambda other: earlier.get(other) or question_named(other)))
            earlier[prompt.id] = questions[-1]
        except InputError as problem:
            problems.append(str(problem))
    if problems:
        raise InputError("\n".join([*problems, "Nothing was asked."]))
    return questions


def question_from(prompt: Prompt, question_named: Callable[[str], Question]) -> Question:
    options = tuple(
        Option(
            label=option.label,
            impact=option.description,
            rules=tuple(rule.rule() for rule in option.rules),
            claims=tuple(
                Claim(subject=c.subject, value=c.value, scope=c.scope or prompt.modules) for c in option.claims
            ),
        )
        for option in prompt.options
    )
    question = Question(
        fingerprint="",
        text=prompt.question.strip(),
        context=prompt.context,
        options=options,
        recommendation=Recommendation(
            option=prompt.recommendation.option_index, reason=prompt.recommendation.rationale
        ),
        severity=prompt.severity,
        modules=unique(prompt.modules),
        paths=unique(prompt.paths),
        source=Source.of(Origin.AGENT, ref=prompt.id, phase=prompt.phase, agent=prompt.agent),
        escape_hatch=prompt.escape_hatch,
        depends_on=tuple(question_named(name).fingerprint for name in prompt.depends_on),
        replaces=question_named(prompt.replaces).fingerprint if prompt.replaces else "",
        multiple=prompt.multiple,
    )
    if prompt.only_if:
        condition = _condition(prompt.only_if, question_named(prompt.only_if.id))
        question = question.but(only_if=condition, depends_on=unique([*question.depends_on, condition.fingerprint]))
    if prompt.assuming is not None:
        question = question.but(assumptions=(Assumption(agent=prompt.agent, label=options[prompt.assuming].label),))
    return question.but(fingerprint=agent_fingerprint(question))


def _condition(written: PromptCondition, leader: Question) -> Condition:
    labels = {
        name: option.label for at, option in enumerate(leader.options) for name in (letter(at), option.label.upper())
    }
    if written.option.upper() not in labels:
        raise InputError(f"only_if.option: {written.id} has no option {written.option!r}. Give its letter, such as A.")
    return Condition(fingerprint=leader.fingerprint, label=labels[written.option.upper()])


def agent_fingerprint(question: Question) -> str:
    """Who asks, under which id and with which recommendation doesn't make it another question."""
    offered = [
        part
        for option in question.options
        for part in (option.label, option.impact, json.dumps([one.plain() for one in (*option.rules, *option.claims)]))
    ]
    scope = json.dumps([sorted(question.modules), sorted(question.paths), question.replaces])
    condition = (question.only_if.fingerprint, question.only_if.label) if question.only_if else ()
    return fingerprint(
        "agent", question.told_in_full, scope, *offered, *condition, *(["multiple"] if question.multiple else [])
    )
