"""The Decision Pack's tools, with its argument names and compressed keys."""

import asyncio
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from decisionpack.errors import RefusedError
from decisionpack.formats import keymap
from decisionpack.formats.prompt import Forgiving, unstringified
from decisionpack.mcp.question_tools import Offset, Seconds
from decisionpack.mcp.toolkit import Call, Result, Tool, first_page
from decisionpack.model import Intervention
from decisionpack.service.plans import PackRun, Sources, inside
from decisionpack.service.scans import coverage

_Names = Annotated[list[str], BeforeValidator(unstringified)]


class InAPlan(Forgiving):
    plan: str = Field(".", description="A folder or Markdown file")

    def locate(self, call: Call) -> Sources:
        return inside(call.project, self.plan)


class RunArguments(InAPlan):
    modules: _Names = Field(default_factory=list, description="Ask only about these")
    wait_seconds: Seconds = Field(0, description="Show the first open questions to the person, and wait up to 45 s")


async def run_pack(call: Call, arguments: RunArguments) -> Result:
    """Find what the project's plan leaves open, and turn it into questions for a person. Safe to repeat.

    Rules find only what is marked: while `unreviewed` is not 0, call `review`. With "paused", `wait` for the open ids.
    With "completed", `node_read` the key "decisions".
    """
    said: list[str] = []
    sources = arguments.locate(call)
    out = await asyncio.to_thread(lambda: PackRun.resumed(call.project, call.ledger, sources).nodes.out)
    run = PackRun(call.project, call.ledger, sources, out=out, only_modules=arguments.modules, say=said.append)
    await asyncio.to_thread(run.prepare)
    if arguments.wait_seconds:
        await call.converse(run.open_entries[:5], arguments.wait_seconds, "")
    completed = await asyncio.to_thread(run.finish)
    listed = [
        {"id": one.id, "severity": one.question.severity, "question": one.question.text} for one in run.open_entries
    ]
    return {
        "status": "completed" if completed else "paused",
        "unread_files": list(run.nodes.source.unread)[:20],
        "unreviewed": (await asyncio.to_thread(coverage, call.project, call.ledger, sources)).unread_documents,
        "total": len(run.entries),
        "open": len(listed),
        "first_open": first_page(listed, 5000),
        "warnings": first_page([line for line in said if not line.startswith("CP-")], 1500),
    }


class _PackArguments(InAPlan):
    agent_id: Literal["decision_pack"]

    def run(self, call: Call) -> PackRun:
        return PackRun.resumed(call.project, call.ledger, self.locate(call))


class NodeReadArguments(_PackArguments):
    input_key: str = Field(description=", ".join(keymap.KEYMAPS))
    offset: Offset = 0


def node_read(call: Call, arguments: NodeReadArguments) -> Result:
    """Read one of the pack's inputs or outputs. `data` uses compressed keys, which `keys` explains.

    While `next_offset` is not null, there are more items.
    """
    data = arguments.run(call).nodes.read(arguments.input_key)
    items = [(key, item) for key, value in data.items() if isinstance(value, list) for item in value]
    page = first_page(items[arguments.offset :], 7000)
    end = arguments.offset + len(page)
    paged = {
        key: [item for owner, item in page if owner == key] if isinstance(value, list) else value
        for key, value in data.items()
    }
    keys = " ".join(f"{key}={name}" for name, key in keymap.short_names(arguments.input_key).items())
    return {"data": paged, "keys": keys, "total": len(items), "next_offset": end if end < len(items) else None}


class NodeWriteArguments(_PackArguments):
    output_key: str = Field(description="gaps_questions, conflicts_questions or decisions")
    data: Annotated[dict[str, Any], Field(description="As `node_read` gives it"), BeforeValidator(unstringified)]
    partial: bool = Field(False, description="`qs` holds only the questions to change, each with all of its keys")


def node_write(call: Call, arguments: NodeWriteArguments) -> Result:
    """Write one of the pack's outputs, in compressed keys. Use it to improve unanswered questions.

    You may change `qt`, `cx`, `op` (2 to 5, each an order that an agent could carry out) and `ro`. To give a reason for
    `ro`, end `cx` with a line such as "Recommended: A. Because…". You can't add or drop a question, or change its
    source. An option that sets a record's status keeps that effect under its id.
    "decisions" is accepted only when it equals what people answered.
    """
    changed = arguments.run(call).write_node(arguments.output_key, arguments.data, partial=arguments.partial)
    return {"written": arguments.output_key, "reworded": changed}


class TrackerReadArguments(_PackArguments):
    fields: _Names = Field(["md.a", "ag"], description="md.a (active modules), ag (status), iv (interventions)")


def tracker_read(call: Call, arguments: TrackerReadArguments) -> Result:
    """Read the pack's tracker."""
    run = arguments.run(call)
    result = run.tracker.read(arguments.fields)
    if "md" in result and not run.tracker.state().out:
        result["md"]["a"] = list(run.nodes.source.module_ids())
    return result


class TrackerUpdateArguments(_PackArguments):
    status: Literal["running", "paused", "completed", "failed"]
    add_intervention: Annotated[Intervention | None, BeforeValidator(unstringified)] = None


def tracker_update(call: Call, arguments: TrackerUpdateArguments) -> Result:
    """Report the pack's status. "completed" is refused while a question is open; with "failed", add an intervention."""
    run = arguments.run(call)
    if arguments.status == "completed":
        run.prepare()
        if not run.finish():
            waiting = ", ".join(entry.id for entry in run.open_entries[:10])
            raise RefusedError(f"The pack is not complete: {waiting} still wait for a person.")
    if arguments.status != "completed" or arguments.add_intervention:
        run.tracker.update(arguments.status, arguments.add_intervention)
    return run.tracker.read(["ag"])


TOOLS: list[Tool[Any]] = [
    Tool(RunArguments, run_pack),
    Tool(NodeReadArguments, node_read, read_only=True),
    Tool(NodeWriteArguments, node_write),
    Tool(TrackerReadArguments, tracker_read, read_only=True),
    Tool(TrackerUpdateArguments, tracker_update),
]
