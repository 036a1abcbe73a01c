"""The calling agent as the conflict detector's judge, so that no key is needed."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from decisionpack.formats.prompt import Forgiving, unstringified
from decisionpack.mcp.pack_tools import InAPlan
from decisionpack.mcp.question_tools import Offset
from decisionpack.mcp.toolkit import Call, Result, Tool, first_page
from decisionpack.model import ConflictType, Verdict
from decisionpack.service import conflicts


class CandidatesArguments(InAPlan):
    offset: Offset = 0


def conflict_candidates(call: Call, arguments: CandidatesArguments) -> Result:
    """Page through pairs of plan statements that may contradict each other, the likeliest first.

    Judge each pair yourself, and pass those that no system could satisfy together to `report_conflicts`. Stop when a
    page has none.
    """
    _, found = conflicts.in_plan(call.project, call.ledger, arguments.locate(call))
    pairs = [
        {
            "a": one.a.key,
            "b": one.b.key,
            "says": [f"{side.module or side.name}: {side.text}" for side in (one.a, one.b)],
        }
        for one in found.possible[arguments.offset : arguments.offset + 40]
    ]
    end = arguments.offset + len(page := first_page(pairs))
    return {"pairs": page, "total": len(found.possible), "next_offset": end if end < len(found.possible) else None}


class Reported(Forgiving):
    a: str
    b: str
    why: str = Field(min_length=3, max_length=500, description="Why both can't hold, in one sentence")
    conflict_type: ConflictType


class ReportArguments(InAPlan):
    conflicts: Annotated[list[Reported], Field(min_length=1, max_length=100), BeforeValidator(unstringified)]


def report_conflicts(call: Call, arguments: ReportArguments) -> Result:
    """Report pairs from `conflict_candidates` that do conflict. Each becomes a question, marked as yours."""
    verdicts = [Verdict(**reported.plain(), by=call.ledger.actor.name) for reported in arguments.conflicts]
    raised = conflicts.report(call.project, call.ledger, arguments.locate(call), verdicts)
    return {"questions": [{"id": entry.id, "status": entry.status} for entry in raised]}


TOOLS: list[Tool[Any]] = [
    Tool(CandidatesArguments, conflict_candidates, read_only=True),
    Tool(ReportArguments, report_conflicts),
]
