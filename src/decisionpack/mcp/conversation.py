"""Waiting inside a tool call, and showing questions through the host. This is the pack's `conversation_handler`."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.session import ServerSession
from mcp_types import CallToolRequestParams, ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from decisionpack.errors import InputError, RefusedError
from decisionpack.ledger import Ledger, wait_async
from decisionpack.mcp import forms
from decisionpack.model import Entry
from decisionpack.project import Project
from decisionpack.service import asking
from decisionpack.service.deciding import Decider
from decisionpack.service.precedents import with_precedents
from decisionpack.service.previews import of_options

_FORMS_PER_CALL = 5
_CHANNEL = "MCP form, relayed by the host"


class FormsNeededError(Exception):
    """On the 2026-07-28 protocol, forms are a tool's result, and the host then calls the tool again."""

    def __init__(self, result: InputRequiredResult) -> None:
        self.result = result


class OpenForms:
    """Forms on the older protocols. Each outlives the call that opened it, so that a slow answer is not lost."""

    def __init__(self) -> None:
        self.tasks: dict[str, asyncio.Task[None]] = {}
        self.turn = asyncio.Lock()
        # What went wrong after a form's answer was saved, until a reply has said so.
        self.problems: list[str] = []

    async def close(self) -> None:
        for task in (tasks := list(self.tasks.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class Conversation:
    """With `open_forms` None, the caller is known to be an agent and not a person's host, so no form is shown."""

    def __init__(
        self,
        project: Project,
        ledger: Ledger,
        context: ServerRequestContext[Any],
        params: CallToolRequestParams,
        open_forms: OpenForms | None,
        longest_wait: float,
    ) -> None:
        self._project = project
        self._ledger = ledger
        self._session: ServerSession = context.session
        self._is_modern = context.protocol_version in MODERN_PROTOCOL_VERSIONS
        self._params = params
        self._open_forms = open_forms
        self._longest_wait = longest_wait
        self._deadline = asyncio.get_running_loop().time() + longest_wait

    async def __call__(self, entries: Sequence[Entry], seconds: float | None, agent: str) -> list[Entry]:
        """Wait up to `seconds`. With None, wait only while a form is in front of the person."""
        shown = [entry for entry in entries if forms.can_show(entry)][:_FORMS_PER_CALL]
        # An agent that goes on with an assumption, or that has a remark to read, must not be kept waiting.
        if any(entry.has_news or (seconds is None and entry.question.assumptions) for entry in entries):
            seconds = 0
        if self._open_forms and seconds != 0 and self._can_show_forms():
            if self._is_modern:
                await self._exchange_forms(self._open_forms, entries, shown)
            elif (tasks := [self._keep_open(self._open_forms, entry) for entry in shown]) and seconds is None:
                await asyncio.wait(tasks, timeout=self._time_left())
        current = await wait_async(self._ledger, asking.in_ledger(entries), min(seconds or 0, self._time_left()), agent)
        # An answer ends the wait before the files that follow from it are written.
        tasks_by_key = self._open_forms.tasks if self._open_forms else {}
        answered = [tasks_by_key.get(forms.form_key(entry)) for entry in current if not entry.is_open]
        if finishing := [task for task in answered if task]:
            await asyncio.wait(finishing, timeout=self._time_left())
        return asking.updated(entries, current)

    def take_problems(self) -> list[str]:
        problems = self._open_forms.problems if self._open_forms else []
        return [problems.pop(0) for _ in range(len(problems))]

    def _time_left(self) -> float:
        return max(self._deadline - asyncio.get_running_loop().time(), 0)

    def _can_show_forms(self) -> bool:
        declared = self._session.client_capabilities.elicitation if self._session.client_capabilities else None
        if declared is None or (declared.form is None and declared.url is not None):
            return False
        return self._is_modern or self._session.can_send_request

    async def _exchange_forms(self, open_forms: OpenForms, entries: Sequence[Entry], shown: list[Entry]) -> None:
        if self._params.input_responses is not None or self._params.request_state is not None:
            by_uid = {entry.uid: entry for entry in entries}
            for key, reply in (self._params.input_responses or {}).items():
                uid, _, wording = key.partition(".")
                if uid in by_uid:
                    await asyncio.to_thread(self._record, open_forms, by_uid[uid], wording, reply)
        elif shown:
            requests = {forms.form_key(entry): ElicitRequest(params=await self._form(entry)) for entry in shown}
            raise FormsNeededError(InputRequiredResult(input_requests=dict(requests), request_state="shown"))

    async def _form(self, entry: Entry) -> ElicitRequestFormParams:
        similar = (await asyncio.to_thread(with_precedents, self._project, self._ledger, entry)).similar
        previews = await asyncio.to_thread(of_options, self._project, entry.question.options)
        return ElicitRequestFormParams(
            message=forms.message(entry, similar, previews), requested_schema=forms.schema(entry)
        )

    def _keep_open(self, open_forms: OpenForms, entry: Entry) -> asyncio.Task[None]:
        key = forms.form_key(entry)
        if key not in open_forms.tasks:
            open_forms.tasks[key] = asyncio.create_task(self._show_until_settled(open_forms, entry))
            open_forms.tasks[key].add_done_callback(lambda _: open_forms.tasks.pop(key))
        return open_forms.tasks[key]

    async def _show_until_settled(self, open_forms: OpenForms, entry: Entry) -> None:
        """An answer given elsewhere closes the form."""
        showing = asyncio.ensure_future(self._show(open_forms, entry))
        racers = [showing, asyncio.ensure_future(wait_async(self._ledger, [entry.uid], None, collects=False))]
        try:
            await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for racer in racers:
                racer.cancel()
            await asyncio.gather(*racers, return_exceptions=True)
        if not showing.cancelled() and (reply := showing.result()):
            await asyncio.to_thread(self._record, open_forms, entry, entry.question.wording, reply)

    async def _show(self, open_forms: OpenForms, entry: Entry) -> ElicitResult | None:
        form = await self._form(entry)
        with suppress(MCPError, ValidationError):
            async with open_forms.turn:
                return await self._session.elicit_form(form.message, form.requested_schema)
        return None

    def _record(self, open_forms: OpenForms, entry: Entry, wording: str, reply: object) -> None:
        # A refused answer leaves the question as it stands, and that is what the agent is told.
        with suppress(InputError, RefusedError):
            if remark := forms.remark_in(entry, reply):
                Decider(self._project, _CHANNEL).discuss(entry.uid, remark)
            elif answer := forms.answer_in(entry, wording, reply):
                outcome = Decider(self._project, _CHANNEL).answer([answer])
                open_forms.problems += [notice.text for notice in outcome.notices if notice.is_a_problem]
