"""One decision as a Markdown file: the record in front matter, and a MADR-shaped body for people."""

import re
import unicodedata

from decisionpack.errors import InputError
from decisionpack.formats.file_names import CLOSED_FOLDER
from decisionpack.formats.listing import describe_rule
from decisionpack.formats.shapes import validated
from decisionpack.formats.text import Text, printable_line
from decisionpack.formats.yaml_text import dump_yaml, parse_yaml
from decisionpack.language.words import shortened
from decisionpack.model import Origin, Record, digest, timestamp
from decisionpack.model.versions import FORMAT, oldest_format_of

_PARTS = re.compile(r"\A---[ \t]*\n(.*?\n)---[ \t]*\n(.*)", re.DOTALL)
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~]|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_RESTORE = "Records never change: restore it from git, and use `dpack supersede` to decide anew."


class EditedRecordError(InputError):
    """A record that can be read, but is not as it was written."""


def file_name(record: Record) -> str:
    words = re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", record.decision.order).casefold())
    date = timestamp(record.decision.at)[:10] if record.decision.at else "undated"
    return "-".join(filter(None, [date, "-".join(words[:6])[:50], record.decision.id])) + ".md"


def own_id(record: Record) -> str:
    """The id of a copy of another repository's decision. It comes from the content, so every clone makes the same."""
    return "d_" + digest(record.but(decision=record.decision.but(id="")).plain())[:20]


def is_a_copy(record: Record) -> bool:
    return bool(record.question.followed_from) and record.decision.id == own_id(record)


def path_of(record: Record) -> str:
    """Inside the records' folder."""
    folders = [record.question.followed_from] if is_a_copy(record) and is_a_name(record.question.followed_from) else []
    if not record.decision.binds:
        folders.append(CLOSED_FOLDER)
    return "/".join([*folders, file_name(record)])


def is_a_name(name: str) -> bool:
    """For a followed repository. It becomes a folder, and part of ids."""
    return bool(re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name)) and name != CLOSED_FOLDER


def render(record: Record) -> str:
    """In the oldest format that holds it, so that teammates on an earlier release can read it."""
    data, body = record.plain(), _body(record)
    front = {"decisionpack": oldest_format_of(record), **data, "digest": _digest(data, body)}
    return f"---\n{dump_yaml(front)}---\n{body}"


def parse(source: Text) -> Record:
    if marker := _CONFLICT.search(source.text):
        line = source.text.count("\n", 0, marker.start()) + 1
        cure = f"Records never change, so take one side whole: `git checkout --ours -- {source.name}`, or `--theirs`."
        raise InputError.at(source.name, f"line {line}", "the record holds git's conflict markers", cure)
    parts = _PARTS.match(source.text)
    data = parse_yaml(Text(source.name, "\n" + parts[1])) if parts else None
    if not parts or not isinstance(data, dict) or "decisionpack" not in data:
        raise InputError.at(source.name, "line 1", "this is not a decision record: its front matter is gone", _RESTORE)
    if (version := data.pop("decisionpack")) not in range(1, FORMAT + 1):
        problem = f"the record has format {version}, and this release reads formats up to {FORMAT}"
        raise InputError.at(source.name, "decisionpack", problem, "Upgrade decisionpack.")
    stated = data.pop("digest", None)
    record = validated(Record, data, source.name)
    if stated != _digest(data, parts[2]):
        raise EditedRecordError.at(source.name, "", "the record was edited after it was written", _RESTORE)
    return record


def _digest(data: object, body: str) -> str:
    """A formatter may rewrap the body and change its marks, but not its words."""
    return "sha256:" + digest(data, re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", body)))[:32]


def plain_line(text: str) -> str:
    """One line in which nothing is markup."""
    return _MARKUP.sub(lambda mark: "\\" + mark[0], printable_line(text))


def _body(record: Record) -> str:
    question, decision = record.question, record.decision
    outcome = f"{'Decided' if question.is_unasked else 'Chosen option'}: {plain_line(decision.order)}"
    if not decision.binds:
        outcome = (
            "Revoked: the earlier decision no longer binds."
            if decision.revokes
            else "Not an issue. This binds nothing."
        )
    options = "\n".join(f"* {plain_line(': '.join(filter(None, (one.label, one.impact))))}" for one in question.options)
    sections = [
        f"# {record.alias}: {plain_line(shortened(decision.title_on(question), 200))}",
        f"Decided by {plain_line(decision.credit)} at {timestamp(decision.at)}, "
        f"through {plain_line(decision.channel)}.",
        question.origin is Origin.ADOPTED and f"Adopted from {plain_line(str(question.source.locations[0]))}.",
        not question.is_unasked and "## Context and Problem Statement",
        *map(plain_line, question.context.splitlines()),
        *(("## Considered Options", options) if options else ()),
        question.thread and "## Discussion",
        "\n".join(f"* {plain_line(f'{message.by}: {message.text}')}" for message in question.thread),
        "## Decision Outcome",
        outcome,
        decision.reason and f"Because: {plain_line(decision.reason)}",
        decision.core and "This is a core decision: every agent hears it at the start.",
        decision.paths and f"It applies to {plain_line(', '.join(decision.paths))}.",
        decision.supersedes and f"Supersedes {plain_line(', '.join(decision.supersedes))}.",
        *(("### Consequences", plain_line(decision.impact)) if decision.impact else ()),
        *(
            ("### Confirmation", "\n".join(f"* {plain_line(describe_rule(rule))}" for rule in decision.rules))
            if decision.rules
            else ()
        ),
        decision.accepted and "Accepted violations:",
        "\n".join(f"* {plain_line(f'{place.path}: {place.quote}')}" for place in decision.accepted),
    ]
    return "\n" + "\n\n".join(section for section in sections if section) + "\n"
