"""The server: tools, the workflow prompt and the instructions."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from decisionpack.errors import DecisionPackError, InputError
from decisionpack.formats.json_text import dump_json
from decisionpack.limits import MAX_TOOL_WAIT_SECONDS
from decisionpack.mcp import binding_tools, conflict_tools, pack_tools, question_tools, review_tools
from decisionpack.mcp.conversation import Conversation, FormsNeededError, OpenForms
from decisionpack.mcp.toolkit import Call, Result
from decisionpack.project import Project
from decisionpack.service.asking import reminders

INSTRUCTIONS = """\
decisionpack puts questions to a person and remembers the answers, across agents and restarts.
Call `brief` before you plan or change code, and `check` before you finish.
Before you build from a plan or spec, and after it changes, call `review` and follow it: you read, and it verifies.

Ask when the plan leaves something open and a wrong guess is costly to undo: scope, architecture, data, security, \
money, or two requirements that clash. Call `search_decisions` first, and ask related questions in one call.
Don't ask what the code, the docs or an earlier decision already say, about small reversible details, or for \
permission to carry on.

Only a person decides. "pending" is never a yes, and your recommendation is not the answer. Never answer through the \
shell. Follow a decision even if you disagree; to propose a change, `ask` with `replaces`."""

WORKFLOW = """\
Settle what the plan in "{plan}" leaves open, before any of it is built.

1. Call `review`. If it lists documents, follow its instructions and call `submit_review`, once for each part.
2. Call `run_pack`. If nothing is open, go to step 4.
3. Call `wait` with the open ids, the most severe first. Only a person answers. If they stay pending, tell the user to \
run `dpack inbox`, and stop.
4. Call `brief`, follow every decision, and make the edits that the plan still owes.
"""

_TOOLS = {
    tool.name: tool
    for tool in (
        *question_tools.TOOLS,
        *review_tools.TOOLS,
        *pack_tools.TOOLS,
        *conflict_tools.TOOLS,
        *binding_tools.TOOLS,
    )
}
_BRIEF = "decisionpack://brief"
_Context = ServerRequestContext[Any]


class _Handlers:
    def __init__(self, project_of: Callable[[_Context], Project], longest_wait: float, shows_forms: bool) -> None:
        self._project_of = project_of
        self._longest_wait = longest_wait
        self._open_forms = OpenForms() if shows_forms else None

    @asynccontextmanager
    async def lifespan(self, _server: Server[Any]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if self._open_forms:
                await self._open_forms.close()

    async def list_tools(self, _context: _Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=inspect.getdoc(tool.function),
                    input_schema=tool.schema(),
                    annotations=types.ToolAnnotations(
                        read_only_hint=tool.read_only,
                        destructive_hint=False,
                        idempotent_hint=True,
                        open_world_hint=False,
                    ),
                )
                for name, tool in _TOOLS.items()
            ]
        )

    async def call_tool(
        self, context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            result, failed = await self._run(context, params), False
        except FormsNeededError as needed:
            return needed.result
        except (DecisionPackError, OSError) as error:
            result, failed = {"error": str(error)}, True
        # Some hosts read only the structured result, and others only the text.
        text = types.TextContent(text=result["error"] if failed else dump_json(result, indent=None))
        return types.CallToolResult(content=[text], structured_content=result, is_error=failed)

    async def _run(self, context: _Context, params: types.CallToolRequestParams) -> Result:
        tool = _TOOLS.get(params.name)
        if not tool:
            raise InputError(f"There is no tool {params.name!r}. The tools are {', '.join(_TOOLS)}. None can answer.")
        arguments = tool.parse(params.arguments or {})
        project = self._project_of(context)
        client = context.session.client_params
        ledger = project.as_agent(client.client_info.name[:200] if client else "agent", "mcp")
        # A server would refuse a form's answer, since it arrives with the agent's token.
        open_forms = None if project.server else self._open_forms
        conversation = Conversation(project, ledger, context, params, open_forms, self._longest_wait)
        # An async tool only makes its coroutine in the thread; the others do their blocking work there.
        result = await asyncio.to_thread(tool.function, Call(project, ledger, conversation), arguments)
        result = result if isinstance(result, dict) else await result
        result = await asyncio.to_thread(reminders, ledger) | result
        return result | {"problems": conversation.problems} if conversation.problems else result

    async def list_resources(self, _context: _Context, _params: object) -> types.ListResourcesResult:
        resource = types.Resource(
            uri=_BRIEF, name="brief", description="The standing decisions", mime_type="text/plain"
        )
        return types.ListResourcesResult(resources=[resource])

    async def read_resource(
        self, context: _Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri != _BRIEF:
            raise MCPError(types.INVALID_PARAMS, f"There is no resource {params.uri!r}; there is {_BRIEF}.")
        try:
            text = (await self._run(context, types.CallToolRequestParams(name="brief")))["brief"]
        except DecisionPackError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=_BRIEF, text=text, mime_type="text/plain")]
        )

    async def list_prompts(self, _context: _Context, _params: object) -> types.ListPromptsResult:
        plan = types.PromptArgument(name="plan", description="The plan's folder", required=False)
        description = "Find what the plan leaves open, and have a person decide it."
        return types.ListPromptsResult(
            prompts=[types.Prompt(name="decision_pack", description=description, arguments=[plan])]
        )

    async def get_prompt(self, _context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != "decision_pack":
            raise MCPError(types.INVALID_PARAMS, f"There is no prompt {params.name!r}; there is decision_pack.")
        text = WORKFLOW.format(plan=(params.arguments or {}).get("plan") or ".")
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])


def build_server(
    project_of: Callable[[_Context], Project], *, longest_wait: float = MAX_TOOL_WAIT_SECONDS, shows_forms: bool = True
) -> Server[Any]:
    """Hosts start a server just to probe it, so nothing is opened or written before a tool is called."""
    handlers = _Handlers(project_of, longest_wait, shows_forms)
    return Server(
        "decisionpack",
        version=version("decisionpack"),
        instructions=INSTRUCTIONS,
        lifespan=handlers.lifespan,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
