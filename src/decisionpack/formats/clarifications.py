"""An answer as a line of a document's Clarifications, in spec-kit's form."""

import re

from decisionpack.formats.text import printable_line
from decisionpack.language.words import shortened
from decisionpack.model import Entry

# A decision beside the sentence that asked for it. Brackets in the answer are written as square ones.
NOTE = re.compile(r"\(Decision(?: on “[^”\n]{0,300}”)?: [^()\n]*\)")


def clarification(entry: Entry) -> str:
    return asked(entry) + answer_of(entry)


def asked(entry: Entry) -> str:
    """How the line begins, whatever the answer."""
    return f"- Q: {one_line(entry.question.source.text)} → A: "


def note(entry: Entry, topic: str = "") -> str:
    about = f" on “{shortened(one_line(topic).replace('”', ''), 200)}”" if topic else ""
    return f"(Decision{about}: {answer_of(entry).replace('(', '[').replace(')', ']')})"


def answer_of(entry: Entry) -> str:
    """Without our own wording around it."""
    assert entry.decision
    return one_line(entry.meaning[1] or entry.decision.label)


def one_line(text: str) -> str:
    return printable_line(text).replace("<", "\\<")
