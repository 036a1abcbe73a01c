"""Tools that hold an agent to what was decided."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from decisionpack.formats.listing import reply_json
from decisionpack.formats.prompt import Forgiving, unstringified
from decisionpack.formats.rules import as_list
from decisionpack.mcp.question_tools import Offset
from decisionpack.mcp.toolkit import Call, Result, Tool, first_page
from decisionpack.model import Layer
from decisionpack.service import agent_questions
from decisionpack.service import brief as briefing
from decisionpack.service.assignments import hand_out
from decisionpack.service.check import Check
from decisionpack.service.choices import keep_up
from decisionpack.service.previews import of_options

_LIST = BeforeValidator(lambda value: as_list(unstringified(value)))
BRIEF_BUDGET = 6000
_HANDING_IN = (
    "Call `check` again with the reply's keys, and the same `paths`, `whole`, `staged` and `since`. "
    "Then mend what is broken."
)


class BriefArguments(Forgiving):
    modules: Annotated[tuple[str, ...], _LIST] = ()
    layers: Annotated[tuple[Layer, ...], _LIST] = ()
    phase: str = ""
    paths: Annotated[tuple[str, ...], _LIST] = Field((), description="Files that you are about to change")
    search: str = ""
    budget: int = Field(BRIEF_BUDGET, ge=300, le=100_000, description="In characters")
    offset: Offset = 0


def brief(call: Call, arguments: BriefArguments) -> Result:
    """Read the standing decisions, the most relevant first. Do this before you plan or change code."""
    focus = briefing.Focus(**arguments.model_dump(exclude={"budget", "offset"}))
    keep_up(call.ledger)
    written = briefing.brief(call.project, call.ledger, focus, arguments.budget, arguments.offset)
    next_offset = arguments.offset + len(written.decisions) if written.left_out else None
    return {"brief": written.text, "left_out": written.left_out, "next_offset": next_offset, "notes": written.notes}


class CheckArguments(Forgiving):
    paths: Annotated[tuple[str, ...], _LIST] = Field((), description="Only these files and folders")
    staged: bool = False
    since: str | None = Field(None, description="Only files changed since this git ref")
    judge: bool = False
    whole: bool = Field(False, description="Judge `paths` as they are, changed or not")
    as_of: str = ""
    verdicts: Annotated[list[dict[str, Any]] | None, BeforeValidator(unstringified)] = None
    choices: Annotated[list[dict[str, Any]] | None, BeforeValidator(unstringified)] = None


def check(call: Call, arguments: CheckArguments) -> Result:
    """Check the work against the standing decisions. Do this before you finish, and fix what it finds.

    With `judge` it gives you the change and the decisions that no rule can check; then pass `verdicts` and `choices`.
    An open question is for a person: tell the user about it.
    """
    scope = arguments.model_dump(include={"paths", "staged", "since", "whole"})
    checking = Check(call.project, call.ledger, **scope)
    remarks = []
    if arguments.verdicts is not None or arguments.choices is not None:
        reply = {"as_of": arguments.as_of, "verdicts": arguments.verdicts or [], "choices": arguments.choices or []}
        receipt = checking.judge().take(reply, "check")
        remarks = [
            *(f"The person will see {choice.id}: {choice.text}" for choice in receipt.accepted),
            *receipt.warnings,
        ]
    elif arguments.judge:
        return hand_out(checking.judge(), _HANDING_IN)
    report = checking.run()
    violations = first_page([violation.plain() for violation in report.violations], 6000)
    return {
        "ok": report.ok,
        "summary": report.summary,
        "violations": violations,
        "notes": [*remarks, *report.notes][:5],
    }


class ProposeArguments(Forgiving):
    id: str
    rules: Annotated[list[Any], _LIST] = Field(
        min_length=1,
        max_length=20,
        description="As in `ask`, or {rule, breaks, keeps}",
        json_schema_extra={"items": {"type": "object"}},
    )
    reason: str = Field("", max_length=2000)


def propose_rules(call: Call, arguments: ProposeArguments) -> Result:
    """Propose checks for a standing decision. A person confirms them."""
    entry = agent_questions.propose_rules(call.project, call.ledger, arguments.id, arguments.rules, arguments.reason)
    return {"id": entry.id, "status": entry.status, "today": of_options(call.project, entry.question.options)[0]}


class OfferArguments(Forgiving):
    decision: str = Field(description="A short order")
    reason: str = Field("", max_length=2000)
    paths: Annotated[tuple[str, ...], _LIST] = Field((), description="Globs")
    rules: Annotated[list[Any], _LIST] = Field(
        default_factory=list,
        max_length=20,
        description="As in `propose_rules`",
        json_schema_extra={"items": {"type": "object"}},
    )


def propose_decision(call: Call, arguments: OfferArguments) -> Result:
    """Offer a lasting rule that the user has stated, such as "we never do that here". It binds once they confirm it."""
    offered = arguments.decision, arguments.reason, arguments.paths, arguments.rules
    entry = agent_questions.propose_decision(call.project, call.ledger, *offered)
    waiting = {"next": "Go on. Tell the user that `dpack inbox` confirms it."} if entry.is_open else {}
    return reply_json(entry) | waiting


TOOLS: list[Tool[Any]] = [
    Tool(BriefArguments, brief, read_only=True),
    Tool(CheckArguments, check, read_only=True),
    Tool(ProposeArguments, propose_rules),
    Tool(OfferArguments, propose_decision),
]
