"""SNIPER's `decisions.yaml`: a `decisions` list of flat records."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import Field, StrictStr, field_validator, model_validator

from decisionpack.formats.sdp import ID_PATTERN, Resolution, Sdp, require_option, resolution, sdp_heading
from decisionpack.formats.shapes import validated
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import NOT_AN_ISSUE, Decision, Entry, Model, Option, Origin, Question, Record, Source, digest


class LogRecord(Resolution):
    id: Annotated[StrictStr, Field(pattern=ID_PATTERN)]
    phase: StrictStr
    agent: StrictStr
    context: StrictStr

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, data: Any) -> Any:
        """A whole resolved prompt is a record too."""
        if not isinstance(data, dict) or "options" not in data:
            return data
        prompt = Sdp.model_validate(data)
        labels = {"options_snapshot": [option.label for option in prompt.options]}
        return prompt.model_dump(include={"id", "phase", "agent", "context"}) | labels | prompt.resolution.plain()

    @field_validator("timestamp", mode="before")
    @classmethod
    def _as_rfc_3339(cls, written: Any) -> Any:
        """YAML libraries put a space before the time, and `date` leaves the colon out of the offset."""
        if not isinstance(written, str):
            return written
        return re.sub(r"(?<=[+-]\d\d)(?=\d\d$)", ":", written.replace(" ", "T", 1))

    @model_validator(mode="after")
    def _holds_one_answer(self) -> Self:
        labels = self.options_snapshot
        if len(labels) > MAX_OPTIONS:
            raise ValueError(f"options_snapshot: more than {MAX_OPTIONS} options. Keep those that were offered")
        if labels and self.selected_option is not None:
            require_option("selected_option", self.selected_option, len(labels))
            if self.selected_label not in (None, labels[self.selected_option]):
                raise ValueError("selected_label: it is not the label of selected_option. Correct one of them")
        if not (self.label + (self.custom_response or "")).strip():
            raise ValueError("it holds no answer. Give selected_label or custom_response, or remove the record")
        return self

    @property
    def label(self) -> str:
        by_index = self.options_snapshot and self.selected_option is not None
        return self.selected_label or (self.options_snapshot[self.selected_option or 0] if by_index else "")


class SdpLog(Model):
    """A log of resolved Structured Decision Prompts."""

    decisions: tuple[LogRecord, ...] | None


def parse_log(data: Any, name: str) -> list[Record]:
    if isinstance(data, dict) and "decisions" not in data and "id" in data:
        return [_record(validated(LogRecord, data, name))]
    log = validated(SdpLog, {"decisions": data} if isinstance(data, list) else data, name)
    return [_record(logged) for logged in log.decisions or ()]


def _record(logged: LogRecord) -> Record:
    question = Question(
        fingerprint="",
        text="",
        context=logged.context,
        options=tuple(Option(label=label, impact="") for label in logged.options_snapshot),
        source=Source.of(Origin.LOG, phase=logged.phase, agent=logged.agent),
    )
    labels = logged.options_snapshot
    decision = Decision(
        id=f"d_{digest(logged.plain())[:20]}",
        option=labels.index(logged.label) if logged.label in labels else logged.selected_option,
        label=logged.label,
        text=logged.custom_response or "",
        dismissed=logged.custom_response == NOT_AN_ISSUE,
        by="unknown",
        channel="SDP log",
        at=datetime.fromisoformat(logged.timestamp.upper()).astimezone(UTC) if logged.timestamp else None,
    )
    return Record(alias=logged.id, question=question.but(fingerprint=question.fingerprint_in_a_log), decision=decision)


def log_document(entries: Sequence[Entry]) -> dict[str, Any]:
    return {"decisions": [sdp_heading(one) | resolution(one, one.decision) for one in entries if one.decision]}
