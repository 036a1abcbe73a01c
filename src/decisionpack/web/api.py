"""The JSON API: a few routes for any program, and the ledger's own operations for our client."""

import asyncio
import re
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Security
from fastapi.security import HTTPBearer
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import Response

from decisionpack.formats.listing import entry_json, reply_json
from decisionpack.formats.prompt import Prompt, Statement, parse_statement
from decisionpack.limits import MAX_TOOL_WAIT_SECONDS
from decisionpack.model import Answer, Model, Stated
from decisionpack.project import LedgerView, Project
from decisionpack.service import agent_questions
from decisionpack.service.agent_questions import wait_async
from decisionpack.service.decider import Decider
from decisionpack.service.operations import GUARDS, perform
from decisionpack.service.submissions import Submission
from decisionpack.web.bearer import SCOPE_KEY

router = APIRouter(prefix="/api/v1", dependencies=[Security(HTTPBearer(auto_error=False))])
Wait = Annotated[float, Query(ge=0, le=MAX_TOOL_WAIT_SECONDS, description="Seconds to wait")]


def _channel(request: Request) -> str:
    said = request.headers.get("dpack-channel", "")
    return f"{said}, by token" if re.fullmatch(r"[\w ,]{1,40}", said) else "API, by token"


async def _agent(request: Request) -> LedgerView:
    project: Project = request.scope[SCOPE_KEY]
    return project.as_agent("", _channel(request))


async def _person(request: Request) -> Decider:
    return Decider(request.scope[SCOPE_KEY], _channel(request))


AsAgent = Annotated[LedgerView, Depends(_agent)]
AsPerson = Annotated[Decider, Depends(_person)]


class Reply(Model):
    choice: str | None = Field(None, description="An option's letter or number")
    text: str | None = Field(None, description="The person's own answer, or an option's value")
    reason: str = ""


@router.post("/questions")
def ask(prompt: Prompt, ledger: AsAgent, request: Request) -> dict[str, Any]:
    """Ask a person. The same question always gives the same id."""
    questions = agent_questions.parse(ledger, prompt, "the question")
    entry = agent_questions.ask(request.scope[SCOPE_KEY], ledger, questions)[0]
    return agent_questions.reminders(ledger) | reply_json(entry)


@router.get("/questions")
def open_questions(ledger: AsAgent, offset: Annotated[int, Query(ge=0, le=10**9)] = 0) -> dict[str, Any]:
    """Up to 100 open questions, the most severe first."""
    return {"questions": [entry_json(entry) for entry in ledger.queue("", "", offset, 100)]}


@router.get("/questions/{id}")
async def question(id: str, ledger: AsAgent, wait: Wait = 0) -> dict[str, Any]:
    """A question and its answer. Running out of time leaves it pending."""
    return entry_json((await wait_async(ledger, [id], wait))[0])


@router.post("/questions/{id}/answer")
def answer(id: str, reply: Reply, decider: AsPerson) -> dict[str, Any]:
    """Answer, with a person's token. The first answer stands. `similar` lists the decisions that it contradicts."""
    return _submitted(decider, Submission(Answer(question=id, **reply.model_dump())))


def _submitted(decider: Decider, given: Submission | Stated) -> dict[str, Any]:
    outcome = decider.submit(given, unattended=True).unless_refused()
    return reply_json(outcome.entry) | {"notices": [notice.text for notice in outcome.warnings]}


class Remark(Model):
    text: str


class AgentsResponse(Remark):
    revise: Prompt | None = None
    agent: str = Field("", max_length=200)


@router.post("/questions/{id}/discuss")
def discuss(id: str, remark: Remark, decider: AsPerson) -> dict[str, Any]:
    """Send a remark to the waiting agent, with a person's token. It decides nothing."""
    return reply_json(decider.discuss(id, remark.text))


@router.post("/questions/{id}/respond")
def respond(id: str, response: AgentsResponse, request: Request) -> dict[str, Any]:
    """Reply to a person's remark. `revise` gives the question new words, and `agent` says whose work is redone."""
    # So that the token's name signs the message, whatever `agent` says.
    project = request.scope[SCOPE_KEY]
    ledger = project.view_of(project.as_client(_channel(request)))
    return reply_json(
        agent_questions.respond(ledger, id, response.text, response.agent or ledger.actor.name, response.revise)
    )


@router.post("/decisions")
def decide(statement: Statement, decider: AsPerson) -> dict[str, Any]:
    """Record a decision that nobody asked about, with a person's token."""
    return _submitted(decider, parse_statement(statement))


@router.get("/changes", include_in_schema=False)
async def changes(ledger: AsAgent, after: int, wait: Wait = 0) -> dict[str, int]:
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    with ledger.subscribe((), lambda: loop.call_soon_threadsafe(woken.set)), suppress(TimeoutError):
        if await run_in_threadpool(ledger.position) == after:
            await asyncio.wait_for(woken.wait(), wait)
    return {"position": await run_in_threadpool(ledger.position)}


@router.post("/ledger/{name}", include_in_schema=False)
async def call(name: str, request: Request) -> Response:
    if name not in GUARDS:
        raise HTTPException(501, f"This server has no operation {name!r}. Upgrade it.")
    arguments = request.scope[SCOPE_KEY], name, request.headers, await request.body(), _channel(request)
    return Response(await run_in_threadpool(perform, *arguments), media_type="application/json")
