"""A check's report as SARIF 2.1.0, as GitHub's code scanning takes it."""

from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import quote

from decisionpack.binding.records import FOLDER
from decisionpack.binding.report import Report, Violation
from decisionpack.language.words import shortened

# For what breaks no one decision.
_GENERAL = {
    "open_question": "A question is still open",
    "record": "A decision's record was changed",
    "unread": "A file could not be read",
}
_HELP = "Change the work so that it follows the decision. Only a person can change the decision, with dpack supersede."


def sarif(report: Report, text_of: Callable[[str], str]) -> dict[str, Any]:
    """`text_of` gives a file's text, since a region must say where its line ends."""
    from importlib.metadata import version  # Slow to import, and every check loads this file.

    text_of = cache(text_of)
    first: dict[str, Violation] = {}
    for violation in report.violations:
        first.setdefault(_subject(violation), violation)
    rules = [_rule(name, violation) for name, violation in first.items()]
    run = {
        "tool": {"driver": {"name": "decisionpack", "version": version("decisionpack"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(_subject(violation), violation, text_of) for violation in report.violations],
        "properties": report.model_dump(exclude={"violations"}),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _subject(violation: Violation) -> str:
    return violation.id if violation.decision else violation.kind


def _rule(name: str, violation: Violation) -> dict[str, Any]:
    said = violation.decision or _GENERAL[violation.kind]
    return {
        "id": name,
        "shortDescription": _message(shortened(said, 200)),
        "fullDescription": _message(shortened(f"{said}{violation.reason and ' Reason: '}{violation.reason}", 900)),
        "help": _message(_HELP if violation.decision else "dpack check says what to do about it."),
        "defaultConfiguration": {"level": "error"},
    }


def _result(rule: str, violation: Violation, text_of: Callable[[str], str]) -> dict[str, Any]:
    lines = text_of(violation.path).split("\n") if violation.path else []
    width = len("".join(lines[violation.line - 1 : violation.line]))
    region = {"startLine": violation.line, "startColumn": 1, "endLine": violation.line, "endColumn": width + 1}
    # Viewers drop a result that has no place.
    place = {"artifactLocation": {"uri": quote(violation.path or FOLDER)}, "region": region}
    message = _message(str(violation.but(path="")))
    return {"ruleId": rule, "level": "error", "message": message, "locations": [{"physicalLocation": place}]}


def _message(text: str) -> dict[str, str]:
    """Brackets would make a link, and braces a placeholder."""
    return {"text": text.translate({ord("["): "\\[", ord("]"): "\\]", ord("{"): "{{", ord("}"): "}}"})}
