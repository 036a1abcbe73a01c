"""A person's answers, written down for `dpack run --answers`."""

from typing import Any

from decisionpack.formats.json_text import parse_json
from decisionpack.formats.loose import Fields, bare
from decisionpack.formats.text import Text
from decisionpack.model import Answer

_KEYS = ("option", "custom", "value", "not_an_issue", "reason", "fingerprint", "wording")


def parse_answers(source: Text) -> list[Answer]:
    document = Fields(parse_json(source), source.name)
    return [_answer(question, entry, document) for question, entry in document.raw.items()]


def _answer(question: str, entry: Any, document: Fields) -> Answer:
    if not isinstance(entry, dict):
        if isinstance(entry, bool) or not isinstance(entry, str | int):
            raise document.error(question, "this is no answer", 'Write a letter such as "A", or {"custom": "…"}.')
        return Answer(question=question, choice=str(entry))

    fields = Fields(entry, document.file, question)
    for key in entry:
        if bare(key) not in map(bare, _KEYS):
            raise fields.error(key, "unknown key", f"Use {', '.join(_KEYS)}.")
    choice = fields.text("option") or None
    if choice and fields.text("custom") and choice.casefold() != "custom":
        raise fields.error("custom", "an option is chosen too", 'Keep one; a remark on an option goes in "reason".')
    return Answer(
        question=question,
        choice=None if fields.text("custom") else choice,
        text=fields.text("custom", "value") or None,
        dismiss=bool(fields.flag("not_an_issue")),
        reason=fields.text("reason"),
        fingerprint=fields.text("fingerprint") or None,
        wording=fields.text("wording") or None,
    )
