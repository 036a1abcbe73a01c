"""A small plan with one unmarked conflict, and replies to it."""

import json

from tests.support import dpack, write

SPEC, API = "specs/001-loans/spec.md", "specs/001-loans/contracts/api.yaml"
LINES = [
    "# Loans",
    "",
    "- **FR-001**: A tool is **due after 14 days**, the member’s “loan period”.",
    "- **FR-002**: A late tool costs a fine,",
    "  which is paid at the desk.",
    "- **FR-003**: Receipts go out as [NEEDS CLARIFICATION: which form?]",
    "",
    "Receipts: PDF only",
    "",
    "The desk decides.",
    "",
    "The desk decides.",
]


def write_loans():
    write(SPEC, "\n".join(LINES) + "\n")
    write(API, "openapi: 3.0.0\npaths: {}\nx-days:\n  default: 21\n")


def cite(quote, line=3, path=SPEC):
    return {"path": path, "line": line, "quote": quote}


SIDES = [cite("due after 14 days"), cite("default: 21", 4, API)]


def point(*evidence, **more):
    return {
        "kind": "ambiguity" if evidence else "conflict",
        "severity": "critical",
        "question": "Does a loan last 14 days or 21?",
        "context": "Fines depend on it.",
        "options": [{"label": f"Lend for {days} days", "impact": "One side changes."} for days in (14, 21)],
        "evidence": list(evidence or SIDES),
        **more,
    }


def reply(*points, code=0, options=(), **more):
    data = {"read": [SPEC, API], "points": list(points), **more}
    return dpack("review", *options, "--reply", "-", "--json", stdin=json.dumps(data), code=code).json


def assignment(*options):
    return dpack("review", "--json", *options).json


def assigned(*options):
    return [document["path"] for document in assignment(*options)["documents"]]
