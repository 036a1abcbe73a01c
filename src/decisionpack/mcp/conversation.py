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
from pydantic import TypeAdapter, ValidationError

from decisionpack.mcp import forms
from decisionpack.model import Entry
from decisionpack.project import LedgerView, Project
from decisionpack.service import agent_questions
from decisionpack.service.agent_questions import wait_async
from decisionpack.service.decider import Decider
from decisionpack.service.objections import Objection
from decisionpack.service.precedents import with_precedents
from decisionpack.service.previews import of_options
from decisionpack.service.submissions import Submission

_FORMS_PER_CALL = 5
_CHANNEL = "MCP form, relayed by the host"


# An answer, and the keys of the objections that the person is asked to confirm.
_Held = tuple[Submission, list[str]]
_HELD = TypeAdapter(dict[str, _Held])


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
        ledger: LedgerView,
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
        current = await wait_async(
            self._ledger, [entry.uid for entry in entries], min(seconds or 0, self._time_left()), agent
        )
        # An answer ends the wait before the files that follow from it are written.
        tasks_by_key = self._open_forms.tasks if self._open_forms else {}
        answered = [tasks_by_key.get(forms.form_key(entry)) for entry in current if not entry.is_open]
        if finishing := [task for task in answered if task]:
            await asyncio.wait(finishing, timeout=self._time_left())
        return agent_questions.updated(entries, current)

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
        if self._params.input_responses is None and self._params.request_state is None:
            requests = {forms.form_key(entry): ElicitRequest(params=await self._form(entry)) for entry in shown}
            if requests:
                raise FormsNeededError(InputRequiredResult(input_requests=dict(requests), request_state="{}"))
            return
        # No process keeps anything between calls, so an answer that awaits confirming travels in the request's state.
        held: dict[str, _Held] = {}
        with suppress(ValidationError):
            held = _HELD.validate_json(self._params.request_state or "{}")
        by_uid, requests, still_held = {entry.uid: entry for entry in entries}, {}, {}
        for key, reply in (self._params.input_responses or {}).items():
            uid, _, wording = key.partition(".")
            if uid not in by_uid or (key in held and not forms.is_confirmed(reply)):
                continue
            submission, confirmed = held.get(key) or (forms.submission_in(by_uid[uid], wording, reply), [])
            if submission and (objections := await asyncio.to_thread(self._submit, open_forms, submission, confirmed)):
                requests[key] = ElicitRequest(params=forms.confirmation(by_uid[uid], objections))
                still_held[key] = submission, [*confirmed, *(objection.key for objection in objections)]
        if requests:
            state = _HELD.dump_json(still_held).decode()
            raise FormsNeededError(InputRequiredResult(input_requests=dict(requests), request_state=state))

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
        reply = await self._reply_to(open_forms, entry, await self._form(entry))
        submission = forms.submission_in(entry, entry.question.wording, reply)
        confirmed: list[str] = []
        while submission and (objections := await asyncio.to_thread(self._submit, open_forms, submission, confirmed)):
            if not forms.is_confirmed(await self._reply_to(open_forms, entry, forms.confirmation(entry, objections))):
                return
            confirmed += [objection.key for objection in objections]

    async def _reply_to(
        self, open_forms: OpenForms, entry: Entry, form: ElicitRequestFormParams
    ) -> ElicitResult | None:
        """An answer given elsewhere closes the form."""
        showing = asyncio.ensure_future(self._show(open_forms, form))
        racers = [showing, asyncio.ensure_future(wait_async(self._ledger, [entry.uid], None, collects=False))]
        try:
            await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for racer in racers:
                racer.cancel()
            await asyncio.gather(*racers, return_exceptions=True)
        return None if showing.cancelled() else showing.result()

    async def _show(self, open_forms: OpenForms, form: ElicitRequestFormParams) -> ElicitResult | None:
        with suppress(MCPError, ValidationError):
            async with open_forms.turn:
                return await self._session.elicit_form(form.message, form.requested_schema)
        return None

    def _submit(self, open_forms: OpenForms, submission: Submission, confirmed: Sequence[str]) -> list[Objection]:
        """Returns what needs confirming. A refused answer leaves the question as it stands, as the agent is told."""
        decider = Decider(self._project, _CHANNEL)
        outcome = decider.submit(submission, confirmed=confirmed)
        if any(objection.kind == "question" for objection in outcome.objections):
            # The agent is right there to answer it, and a remark decides nothing.
            outcome = decider.submit(submission.as_a_remark())
        open_forms.problems += [notice.text for notice in outcome.notices if notice.is_a_problem]
        return outcome.objections
