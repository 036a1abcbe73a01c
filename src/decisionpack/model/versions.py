"""Which fields each format added. The ledger, its client and the decision files all count formats this way."""

from typing import Any

from decisionpack.model.base import Model
from decisionpack.model.decision import Actor, Decision, Entry, Hint, Record
from decisionpack.model.judgement import Judgement
from decisionpack.model.pack import PackState
from decisionpack.model.question import Option, Question, Rule

FORMAT = 3
ADDED: dict[type[Model], dict[str, int]] = {
    Option: {"effect": 2},
    Question: dict.fromkeys(("evidence", "looks_settled", "multiple", "only_if", "thread", "assumptions"), 2),
    Rule: dict.fromkeys(
        ("forbid_dependency", "require_dependency", "forbid_import", "forbid_code", "language", "forbid_file", "about"),
        2,
    )
    | dict.fromkeys(("skip_comments", "must_have", "when", "frozen", "allow_types", "forbid_syntax", "example"), 3),
    Actor: {"branch": 2},
    Decision: {"accepted": 2, "branch": 2, "options": 2, "core": 3, "paths": 3, "amended_by": 3},
    Hint: {"is_open": 2},
    Entry: {"damaged": 2, "has_news": 2},
    Judgement: {"lines": 3, "clears": 3},
    PackState: {"branch": 2, "in_settings": 2, "points": 2, "reviewed": 2},
}


def in_format(value: Any, number: int) -> Any:
    """`value` with every field that is newer than that format at its default, so that it is not written."""
    if number >= FORMAT:
        return value
    if type(value) in (list, tuple):
        return type(value)(in_format(item, number) for item in value if _format_needed_by(item) <= number)
    if not isinstance(value, Model):
        return value
    fields = type(value).model_fields
    newer = {name: fields[name].default for name, added in ADDED.get(type(value), {}).items() if added > number}
    return value.but(**{name: in_format(item, number) for name, item in value} | newer)


def oldest_format_of(value: Model) -> int:
    return next(number for number in range(1, FORMAT + 1) if in_format(value, number) == value)


def holds_whole(value: Entry | Record, number: int) -> bool:
    """Whether that format loses nothing of a record, or nothing that an entry's decision orders or lets pass."""
    older = in_format(value, number)
    if isinstance(value, Record):
        return bool(older == value)
    if value.decision is None:
        return True
    # The decision's text repeats the chosen options, and its branch and who amended it only earn a remark.
    binding = value.decision.but(options=(), branch=None, amended_by="")
    return bool(in_format(binding, number) == binding and older.meaning == value.meaning)


def _format_needed_by(item: object) -> int:
    """In an older format, this item of a list would say something else, so it is left out."""
    if isinstance(item, Rule):
        return max(ADDED[Rule].get(name, 1) for name in (item.kind, *item.plain()) if name != "about")
    if isinstance(item, Hint) and item.is_open:
        return ADDED[Hint]["is_open"]
    return 1
