"""Tools for an agent's own questions."""

import asyncio
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field

from decisionpack.errors import InputError
from decisionpack.formats.listing import found_json, reply_json
from decisionpack.formats.prompt import Forgiving, Prompt, unstringified
from decisionpack.formats.rules import as_list
from decisionpack.limits import MAX_PROMPTS_PER_CALL, MAX_TOOL_WAIT_SECONDS
from decisionpack.mcp.toolkit import Call, Result, Tool, first_page
from decisionpack.model import Entry
from decisionpack.service import agent_questions

Seconds = Annotated[float, Field(ge=0)]
Offset = Annotated[int, Field(ge=0, le=10**9)]
_NEXT = {
    "pending": "No person has answered yet. Do not guess, and do not take the recommendation as the answer. Go on with "
    "work that doesn't depend on it, then call `wait` with this id. If there is no such work, tell the user that "
    "`dpack inbox` has a question, and stop. The answer keeps.",
    "remarked": "A person wrote the last of `messages`. It decides nothing. Call `respond`, then `wait` again.",
    "assumed": "Go on with your assumption, and tell the user. It is no decision: `wait` for this id later.",
    "deferred": "The person put this off. Leave the work that depends on it undone, and say so.",
    "answered": "This is a person's decision. Follow it.",
    "withdrawn": "Nobody will answer this. Ask it again if it still matters.",
    "revoked": "The decision was revoked and binds no more. Ask again if it still matters.",
}


class AskArguments(Forgiving):
    """One prompt's keys stand beside these, and `parse_prompts` checks them."""

    model_config = ConfigDict(extra="allow")

    questions: Annotated[
        list[dict[str, Any]] | None,
        Field(description="To ask several at once: a list of objects with the keys above"),
        BeforeValidator(unstringified),
    ] = None
    wait_seconds: Seconds | None = Field(None, description="Wait this long, up to 45. 0 never waits and shows no form")

    @classmethod
    def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
        schema = Prompt.model_json_schema(*args, **kwargs)
        schema["properties"] |= super().model_json_schema(*args, **kwargs)["properties"]
        del schema["required"]
        return schema


async def ask(call: Call, arguments: AskArguments) -> Result:
    """Ask a person to decide. Give `context`, 2 to 4 `options` and a `recommendation`.

    The question is saved at once. Asking the same thing again is safe: a decided question returns its decision.
    `status` "pending" means that nobody has answered. `similar` lists earlier decisions, as hints only.
    """
    one = arguments.model_extra or {}
    defaults = {"agent": call.ledger.actor.name, "phase": "general"}
    if arguments.questions is not None:
        defaults |= {key: one.pop(key) for key in list(defaults) if key in one}
        if one:
            raise InputError(f"ask: {', '.join(one)} can't stand beside `questions`. Put it into each question.")

    def commit() -> list[Entry]:
        given = one if arguments.questions is None else arguments.questions
        questions = agent_questions.parse(call.ledger, given, "ask", **defaults)
        defaults["agent"] = questions[0].source.agent
        return agent_questions.ask(call.project, call.ledger, questions)

    entries = await call.converse(await asyncio.to_thread(commit), arguments.wait_seconds, defaults["agent"])
    return replies(entries, several=arguments.questions is not None)


class WaitArguments(Forgiving):
    id: str = ""
    ids: Annotated[
        list[str],
        Field(max_length=MAX_PROMPTS_PER_CALL, description="Instead of `id`, to wait for several"),
        BeforeValidator(lambda value: as_list(unstringified(value))),
    ] = Field(default_factory=list)
    timeout: Seconds = Field(MAX_TOOL_WAIT_SECONDS, description="Seconds, up to 45. 0 only looks")
    agent: str = Field("", max_length=200, description="Your name, if another agent asked it")


async def wait(call: Call, arguments: WaitArguments) -> Result:
    """Wait for a person's answer, or collect one that came while you were away. Any process can, by id.

    It returns within 45 s. "pending" is not an answer: call it again later.
    """
    names = [*filter(None, [arguments.id]), *arguments.ids]
    if not names:
        raise InputError("wait: give `id` or `ids`.")
    entries = await asyncio.to_thread(lambda: [call.ledger.get(name) for name in names])
    return replies(await call.converse(entries, arguments.timeout, arguments.agent), several=bool(arguments.ids))


class RespondArguments(Forgiving):
    id: str
    text: str
    revise: Annotated[dict[str, Any] | None, BeforeValidator(unstringified)] = Field(
        None, description="The question in new words, with the keys of `ask`"
    )
    agent: str = Field("", max_length=200, description="Your name, if several agents asked it")


def respond(call: Call, arguments: RespondArguments) -> Result:
    """Reply to a person's remark on a question, or say that you have redone what a decision overturned."""
    entry = agent_questions.respond(call.ledger, arguments.id, arguments.text, arguments.agent, arguments.revise)
    return replies([entry], several=False)


class WithdrawArguments(Forgiving):
    id: str
    reason: str = Field("", max_length=2000)


def withdraw(call: Call, arguments: WithdrawArguments) -> Result:
    """Take back an agent's unanswered question that no longer matters, so that it costs nobody's attention."""
    return replies([call.ledger.withdraw(arguments.id, arguments.reason)], several=False)


class SearchArguments(Forgiving):
    query: str = Field("", description="Words to look for; empty lists the newest")
    offset: Offset = 0


def search_decisions(call: Call, arguments: SearchArguments) -> Result:
    """Search what people have decided. Do this before asking. A result with `binding` false is only a hint."""
    found = call.ledger.search(arguments.query, 21, arguments.offset)
    page = first_page([found_json(entry) for entry in found[:20]])
    return {"decisions": page, "next_offset": arguments.offset + len(page) if len(found) > len(page) else None}


def replies(entries: list[Entry], *, several: bool) -> Result:
    if not several:
        return {**reply_json(entries[0]), "next": _NEXT.get(_state(entries[0]), "")}
    page = first_page([reply_json(entry) for entry in entries])
    rest = {"not_shown": [entry.id for entry in entries[len(page) :]]} if len(page) < len(entries) else {}
    return {"questions": page, **rest, "next": {state: _NEXT.get(state, "") for state in map(_state, entries)}}


def _state(entry: Entry) -> str:
    thread = entry.question.thread
    if entry.is_open and thread and thread[-1].from_person:
        return "remarked"
    return "assumed" if entry.status == "pending" and entry.question.assumptions else entry.status


TOOLS: list[Tool[Any]] = [
    Tool(AskArguments, ask),
    Tool(WaitArguments, wait),
    Tool(RespondArguments, respond),
    Tool(WithdrawArguments, withdraw),
    Tool(SearchArguments, search_decisions, read_only=True),
]
