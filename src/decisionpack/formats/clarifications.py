"""An answer as a line of a document's Clarifications, in spec-kit's form."""

from decisionpack.model import Entry


def clarification(entry: Entry) -> str:
    return asked(entry) + answer_of(entry)


def asked(entry: Entry) -> str:
    """How the line begins, whatever the answer."""
    return f"- Q: {one_line(entry.question.source.text)} → A: "


def answer_of(entry: Entry) -> str:
    """Without our own wording around it."""
    assert entry.decision
    return one_line(entry.meaning[1] or entry.decision.label)


def one_line(text: str) -> str:
    return " ".join("".join(character if character.isprintable() else " " for character in text).split()).replace(
        "<", "\\<"
    )
