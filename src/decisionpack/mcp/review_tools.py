"""The calling agent as the reader of a plan or of a project's documents, so that no key is needed."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from decisionpack.formats.json_text import json_bytes
from decisionpack.formats.prompt import Forgiving, unstringified
from decisionpack.formats.text import within_limit
from decisionpack.limits import MAX_REPLY_BYTES
from decisionpack.mcp.pack_tools import InAPlan
from decisionpack.mcp.toolkit import Call, Result, Tool, first_page
from decisionpack.service.assignments import Adoption, hand_out, review_of

_LIST = BeforeValidator(unstringified)
_HANDING_IN = (
    "Paths are relative to `folder`; read the files with your own tools. Pass the reply's keys to `submit_review`, "
    "with the same `plan`. If an item is rejected, correct it and send only that again."
)
_HANDING_IN_PROPOSALS = (
    "Paths are relative to `folder`; read the files with your own tools. Pass the reply's keys to `adopt`."
)
_CORRECT_IT = "Correct what was rejected, and send only that again."


class ReviewArguments(InAPlan):
    part: int | None = Field(None, ge=1, description="Only this part of a large plan")
    again: bool = Field(False, description="Also assign what a model has read before")


def review(call: Call, arguments: ReviewArguments) -> Result:
    """Get the assignment for reviewing the project's plan: the method, and the documents that no model has read yet.

    Do this before building from a plan, and after it changes. Follow `instructions`, then call `submit_review`.
    """
    said: list[str] = []
    sources = arguments.locate(call)
    assignment = review_of(
        call.project, call.ledger, sources, said.append, only_part=arguments.part, again=arguments.again
    )
    handed = hand_out(assignment, _HANDING_IN, "`review` with `part`")
    return handed | {"warnings": first_page(said, 400)} if said else handed


class SubmitArguments(InAPlan):
    as_of: float | None = None
    read: Annotated[list[str], _LIST] = Field(default_factory=list, description="The documents that you read whole")
    points: Annotated[list[Any], _LIST] = Field(
        default_factory=list, description="As in `reply_schema`", json_schema_extra={"items": {"type": "object"}}
    )
    mends: Annotated[list[Any], _LIST] = Field(default_factory=list, json_schema_extra={"items": {"type": "object"}})
    settled: Annotated[list[Any], _LIST] = Field(default_factory=list, json_schema_extra={"items": {"type": "object"}})
    clashes: Annotated[list[Any], _LIST] = Field(default_factory=list, json_schema_extra={"items": {"type": "object"}})


def submit_review(call: Call, arguments: SubmitArguments) -> Result:
    """Hand in your reply to `review`. Each point whose quotes are verified becomes a question for a person."""
    said: list[str] = []
    reply = arguments.model_dump(exclude={"plan"})
    within_limit(json_bytes(reply, indent=None), "submit_review", MAX_REPLY_BYTES)
    assignment = review_of(call.project, call.ledger, arguments.locate(call), said.append)
    receipt = assignment.take(reply, "submit_review")
    go_on = (
        _CORRECT_IT
        if receipt.objections
        else "Only a person answers: `wait` for the open ids, or tell the user to run `dpack inbox`."
    )
    if any(item.state == "mend" for item in receipt.accepted):
        go_on += " Carry out the new mends in the plan before you build from it."
    warnings = first_page([*receipt.warnings, *said], 1000)
    return receipt.as_json() | {
        "unreviewed": assignment.coverage().unread_documents,
        "warnings": warnings,
        "next": go_on,
    }


class AdoptArguments(Forgiving):
    part: int | None = Field(None, ge=1)
    read: Annotated[list[str] | None, _LIST] = None
    decisions: Annotated[list[Any] | None, _LIST] = Field(None, json_schema_extra={"items": {"type": "object"}})
    outdated: Annotated[list[Any] | None, _LIST] = Field(None, json_schema_extra={"items": {"type": "object"}})


def adopt(call: Call, arguments: AdoptArguments) -> Result:
    """Distil what the project has decided, when the user asks. Call it for the assignment, then with your reply."""
    assignment = Adoption(call.project, call.ledger)
    assignment.only_part = arguments.part
    reply = arguments.model_dump(exclude={"part"}, exclude_none=True)
    if not reply:
        return hand_out(assignment, _HANDING_IN_PROPOSALS, "`adopt` with `part`") | {
            "unreadable": assignment.unreadable
        }
    within_limit(json_bytes(reply, indent=None), "adopt", MAX_REPLY_BYTES)
    receipt = assignment.take(reply, "adopt")
    go_on = _CORRECT_IT if receipt.objections else "Nothing binds yet. Tell the user to confirm with `dpack adopt`."
    return receipt.as_json() | assignment.progress() | {"next": go_on}


TOOLS: list[Tool[Any]] = [
    Tool(ReviewArguments, review),
    Tool(SubmitArguments, submit_review),
    Tool(AdoptArguments, adopt),
]
