"""The JSON API: a few routes for any program, and the ledger's own operations for our client."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Security
from fastapi.security import HTTPBearer
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from decisionpack.errors import InputError
from decisionpack.formats.listing import entry_json, reply_json
from decisionpack.formats.prompt import Prompt, agent_fingerprint, question_from
from decisionpack.formats.rules import WrittenRule
from decisionpack.formats.sdp import ID_PATTERN
from decisionpack.formats.shapes import validated
from decisionpack.ledger import Ledger, PersonLedger, wait_async, wire
from decisionpack.limits import MAX_TOOL_WAIT_SECONDS
from decisionpack.model import Answer, Model, Question, fingerprint
from decisionpack.project import Project
from decisionpack.web.bearer import SCOPE_KEY

router = APIRouter(prefix="/api/v1", dependencies=[Security(HTTPBearer(auto_error=False))])
Wait = Annotated[float, Query(ge=0, le=MAX_TOOL_WAIT_SECONDS, description="Seconds to wait")]


def _channel(request: Request) -> str:
    said = request.headers.get("dpack-channel", "")
    return f"{said}, by token" if re.fullmatch(r"[\w ,]{1,40}", said) else "API, by token"


async def _agent(request: Request) -> Ledger:
    project: Project = request.scope[SCOPE_KEY]
    return project.as_agent("", _channel(request))


async def _person(request: Request) -> PersonLedger:
    project: Project = request.scope[SCOPE_KEY]
    if not project.token or project.token.role != "person":
        raise HTTPException(403, "This is an agent's token, and only a person can decide.")
    return project.as_person(_channel(request))


AsAgent = Annotated[Ledger, Depends(_agent)]
AsPerson = Annotated[PersonLedger, Depends(_person)]


class Reply(Model):
    choice: str | None = Field(None, description="An option's letter or number")
    text: str | None = Field(None, description="The person's own answer, or an option's value")
    reason: str = ""


@router.post("/questions")
def ask(prompt: Prompt, ledger: AsAgent) -> dict[str, Any]:
    """Ask a person. The same question always gives the same id."""
    return reply_json(ledger.ask([question_from(prompt, lambda name: ledger.get(name).question.fingerprint)])[0])


@router.get("/questions")
def open_questions(ledger: AsAgent, offset: Annotated[int, Query(ge=0, le=10**9)] = 0) -> dict[str, Any]:
    """Up to 100 open questions, the most severe first."""
    return {"questions": [entry_json(entry) for entry in ledger.queue("", "", offset, 100)]}


@router.get("/questions/{id}")
async def question(id: str, ledger: AsAgent, wait: Wait = 0) -> dict[str, Any]:
    """A question and its answer. Running out of time leaves it pending."""
    return entry_json((await wait_async(ledger, [id], wait))[0])


@router.post("/questions/{id}/answer")
def answer(id: str, reply: Reply, ledger: AsPerson) -> dict[str, Any]:
    """Answer, with a person's token. The first answer stands."""
    return reply_json(ledger.answer([Answer(question=id, **reply.model_dump())])[0])


@router.get("/changes", include_in_schema=False)
async def changes(ledger: AsAgent, after: int, wait: Wait = 0) -> dict[str, int]:
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    with ledger.subscribe((), lambda: loop.call_soon_threadsafe(woken.set)), suppress(TimeoutError):
        if await run_in_threadpool(ledger.position) == after:
            await asyncio.wait_for(woken.wait(), wait)
    return {"position": await run_in_threadpool(ledger.position)}


@router.post("/ledger/{name}", include_in_schema=False)
async def call(name: str, request: Request) -> Response:
    if name not in (*wire.FOR_AGENTS, *wire.FOR_PEOPLE):
        raise HTTPException(501, f"This server has no operation {name!r}. Upgrade it.")
    ledger = await (_agent if name in wire.FOR_AGENTS else _person)(request)
    operation, body = wire.operation(name), await request.body()

    def perform() -> bytes:
        try:
            arguments = dict(operation.arguments.model_validate_json(body))
            if guard := _GUARDS.get(name):
                guard(arguments)
            return operation.result.dump_json(getattr(ledger, name)(**arguments))
        except (ValueError, OverflowError) as error:
            raise InputError(f"{name}: {str(error)[:500]}") from None

    return Response(await run_in_threadpool(perform), media_type="application/json")


def _check_rules(question: Question) -> None:
    for option in question.options:
        for rule in option.rules:
            validated(WrittenRule, rule.plain(), "rules")


def _guard_asking(arguments: dict[str, Any]) -> None:
    """A made-up fingerprint could plant other words under a question that somebody asks later."""
    for question in arguments["questions"]:
        source = question.source
        as_a_note = fingerprint("note", question.text, source.text, *(option.label for option in question.options))
        expected = {"agent": agent_fingerprint(question), "note": as_a_note}.get(source.kind)
        if question.fingerprint != expected or (source.ref and not re.fullmatch(ID_PATTERN, source.ref)):
            raise ValueError("a question's kind, id or fingerprint doesn't fit its content")
        _check_rules(question)


def _guard_pack(arguments: dict[str, Any]) -> None:
    reading = arguments.get("reading")
    if not (reading.key if reading else arguments["key"]).checkout.startswith(wire.REMOTE_CHECKOUT):
        raise ValueError("a client can only speak for its own checkouts")
    for question in reading.questions if reading else ():
        if question.source.kind not in ("gap", "finding"):
            raise ValueError("a plan raises only gaps and findings")
        _check_rules(question)


def _guard_rewording(arguments: dict[str, Any]) -> None:
    for question in arguments["questions"]:
        _check_rules(question)


_GUARDS: dict[str, Callable[[dict[str, Any]], None]] = {
    "ask": _guard_asking,
    "record_reading": _guard_pack,
    "track": _guard_pack,
    "reword": _guard_rewording,
}
