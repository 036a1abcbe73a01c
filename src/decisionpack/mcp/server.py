"""The server: tools, the workflow prompt and the instructions."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from decisionpack.errors import DecisionPackError
from decisionpack.formats.json_text import dump_json
from decisionpack.limits import MAX_TOOL_WAIT_SECONDS
from decisionpack.mcp import binding_tools, conflict_tools, pack_tools, question_tools, review_tools
from decisionpack.mcp.conversation import Conversation, FormsNeededError, OpenForms
from decisionpack.mcp.listing import BRIEF_URI, SERVER, listings
from decisionpack.mcp.toolkit import Call, Result
from decisionpack.project import Project
from decisionpack.service.agent_questions import reminders
from decisionpack.service.guidance import INSTRUCTIONS

WORKFLOW = """\
Settle what the plan in "{plan}" leaves open, before any of it is built.

1. Call `review`. If it lists documents, follow its instructions and call `submit_review`, once for each part.
2. Call `run_pack`, or without that tool run `dpack run --no-input` on the plan. If nothing is open, go to step 4.
3. Call `wait` with the open ids, the most severe first. Only a person answers. If they stay pending, tell the user to \
run `dpack inbox`, and stop.
4. Call `brief`, follow every decision, and make the edits that the plan still owes.
"""

TOOLS = {
    tool.name: tool
    for tool in (
        *question_tools.TOOLS,
        *review_tools.TOOLS,
        *pack_tools.TOOLS,
        *conflict_tools.TOOLS,
        *binding_tools.TOOLS,
    )
}
# Until protocol 2026-07-28.
_NO_SUCH_RESOURCE = -32002
_Context = ServerRequestContext[Any]


class _Handlers:
    def __init__(
        self, project_of: Callable[[_Context], Project], core: bool, longest_wait: float, shows_forms: bool
    ) -> None:
        self._lists = listings(core)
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
        return types.ListToolsResult.model_validate(self._lists["tools/list"])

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
        tool = TOOLS.get(params.name)
        if not tool:
            said = f"There is no tool {params.name!r}. The tools are {', '.join(TOOLS)}. None can answer."
            raise MCPError(types.INVALID_PARAMS, said)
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
        problems = conversation.take_problems()
        return result | {"problems": problems} if problems else result

    async def list_resources(self, _context: _Context, _params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult.model_validate(self._lists["resources/list"])

    async def read_resource(
        self, context: _Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri != BRIEF_URI:
            code = types.INVALID_PARAMS if context.protocol_version in MODERN_PROTOCOL_VERSIONS else _NO_SUCH_RESOURCE
            raise MCPError(code, f"There is no resource {params.uri!r}; there is {BRIEF_URI}.", {"uri": params.uri})
        try:
            text = (await self._run(context, types.CallToolRequestParams(name="brief")))["brief"]
        except DecisionPackError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=BRIEF_URI, text=text, mime_type="text/plain")]
        )

    async def list_prompts(self, _context: _Context, _params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult.model_validate(self._lists["prompts/list"])

    async def get_prompt(self, _context: _Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != "decision_pack":
            raise MCPError(types.INVALID_PARAMS, f"There is no prompt {params.name!r}; there is decision_pack.")
        text = WORKFLOW.format(plan=(params.arguments or {}).get("plan") or ".")
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])


def build_server(
    project_of: Callable[[_Context], Project],
    *,
    core: bool = False,
    longest_wait: float = MAX_TOOL_WAIT_SECONDS,
    shows_forms: bool = True,
) -> Server[Any]:
    """Hosts start a server just to probe it, so nothing is opened or written before a tool is called."""
    handlers = _Handlers(project_of, core, longest_wait, shows_forms)
    return Server(
        SERVER["name"],
        version=SERVER["version"],
        instructions=INSTRUCTIONS,
        lifespan=handlers.lifespan,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_read_resource=handlers.read_resource,
        on_list_prompts=handlers.list_prompts,
        on_get_prompt=handlers.get_prompt,
    )
