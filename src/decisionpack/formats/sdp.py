"""The Structured Decision Prompt, exactly as its schema has it."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictStr, model_validator

from decisionpack.errors import InputError
from decisionpack.model import Decision, Entry, Model, Origin, timestamp
from decisionpack.model.question import DEFAULT_ESCAPE_HATCH

ID_PATTERN = r"^D-[a-z]+-[0-9]{3}$"
MOST_OPTIONS = 4
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)", re.IGNORECASE | re.ASCII)


def _whole(number: Any) -> Any:
    """To JSON Schema, 1.0 is an integer."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _date_time(text: str) -> str:
    with suppress(ValueError):
        if _RFC_3339.fullmatch(text) and datetime.fromisoformat(text.upper()):
            return text
    raise ValueError(f"{text!r} is not a date and time. Write it like 2026-01-31T09:30:00Z")


Index = Annotated[int, Field(strict=True, ge=0), BeforeValidator(_whole)]
DateTime = Annotated[StrictStr, AfterValidator(_date_time), Field(json_schema_extra={"format": "date-time"})]


class SdpOption(Model):
    label: StrictStr
    description: StrictStr


class SdpRecommendation(Model):
    option_index: Index
    rationale: StrictStr


class Resolution(Model):
    """The schema types the two texts as strings and describes them as null, so null is read and never written."""

    selected_option: Index | None = None
    selected_label: StrictStr | None = None
    options_snapshot: tuple[StrictStr, ...] = ()
    custom_response: StrictStr | None = None
    timestamp: DateTime = ""


class Sdp(Model):
    """A Structured Decision Prompt."""

    id: Annotated[StrictStr, Field(pattern=ID_PATTERN)]
    phase: StrictStr
    agent: StrictStr
    context: StrictStr
    options: Annotated[tuple[SdpOption, ...], Field(min_length=2, max_length=MOST_OPTIONS)]
    recommendation: SdpRecommendation
    escape_hatch: StrictStr = DEFAULT_ESCAPE_HATCH
    resolution: Resolution = Field(default_factory=Resolution)

    @model_validator(mode="after")
    def _indexes_point_at_options(self) -> Self:
        require_option("recommendation.option_index", self.recommendation.option_index, len(self.options))
        require_option("resolution.selected_option", self.resolution.selected_option, len(self.options))
        return self


def require_option(place: str, index: int | None, count: int) -> None:
    if index is not None and index >= count:
        raise ValueError(f"{place}: {index} points at no option. It counts from 0, so use 0 to {count - 1}")


def why_not_an_sdp(entry: Entry) -> str:
    question = entry.question
    if not re.fullmatch(ID_PATTERN, entry.alias):
        return "no agent asked it, so it has no SDP id, phase or agent"
    if question.origin is Origin.LOG or not question.recommendation:
        return "it came from a log, which keeps no descriptions and no recommendation"
    return ""


def sdp_document(entry: Entry) -> tuple[dict[str, Any], list[str]]:
    """The SDP, and the names of what it can't hold."""
    question = entry.question
    if (why := why_not_an_sdp(entry)) or not question.recommendation:
        raise InputError(f"{entry.id} can't be written as an SDP: {why}. `dpack show {entry.id} --json` has it whole.")
    document = {
        **sdp_heading(entry),
        "options": [{"label": option.label, "description": option.impact} for option in question.options],
        "recommendation": {"option_index": question.recommendation.option, "rationale": question.recommendation.reason},
    }
    if question.escape_hatch:
        document["escape_hatch"] = question.escape_hatch
    if entry.decision and entry.status == "answered":
        document["resolution"] = resolution(entry, entry.decision)
    additions = {
        "severity": question.severity != "warning",
        "modules": question.modules,
        "paths": question.paths,
        "rules": any(option.rules for option in question.options),
        "multiple": question.multiple,
        "only_if": question.only_if,
        "the discussion": question.thread,
        "assumptions": question.assumptions,
        "claims": any(option.claims for option in question.options),
        "the person's reason": entry.decision and entry.decision.reason,
    }
    return document, [name for name, present in additions.items() if present]


def sdp_heading(entry: Entry) -> dict[str, Any]:
    source = entry.question.source
    return {"id": entry.alias, "phase": source.phase, "agent": source.agent, "context": entry.question.told_in_full}


def resolution(entry: Entry, decision: Decision) -> dict[str, Any]:
    fields = {
        "selected_label": decision.label,
        "options_snapshot": [option.label for option in entry.question.options],
        "custom_response": decision.text,
        "timestamp": decision.at and timestamp(decision.at),
    }
    return {"selected_option": decision.option, **{name: value for name, value in fields.items() if value}}
