"""The same few actions through each surface. A surface that lacks an action leaves it to the command line."""

import asyncio
import html
import json
import logging
import re
from contextlib import ExitStack
from logging.handlers import BufferingHandler
from pathlib import Path

from mcp_types import ElicitResult

from decisionpack import Agent, Person, RefusedError
from tests.mcp_client import connect
from tests.support import ask, dpack, questions, token


class CommandLine:
    """`answer` returns all that the person is told, or None if the answer is refused."""

    def __init__(self, serve):
        self.stack = ExitStack()

    def ask(self, prompt):
        return ask(prompt, code=(0, 3)).json

    def run(self, plan=None):
        listed = dpack("run", *filter(None, [plan]), "--json", code=(0, 3)).json["questions"]
        return [one["id"] for one in listed if one["status"] == "pending"]

    def answer(self, name, number):
        done = dpack("answer", name, number, code=(0, 1))
        return None if done.code else done.out + done.err

    def check(self):
        return [one["kind"] for one in dpack("check", "--json", code=(0, 1)).json["violations"]]

    def brief(self):
        return dpack("brief").out


class Python(CommandLine):
    def ask(self, prompt):
        with Agent("architect") as agent:
            (entry,) = agent.ask_prompts([prompt])
        return {"id": entry.id, "status": entry.status, "similar": [hint.plain() for hint in entry.similar]}

    def run(self, plan=None):
        with Agent("architect") as agent:
            return [entry.id for entry in agent.run(plan or ".") if entry.is_open]

    def answer(self, name, number):
        log, logged = logging.getLogger("decisionpack"), BufferingHandler(100)
        log.addHandler(logged)
        try:
            with Person() as person:
                entry = person.answer(name, number)
        except RefusedError:
            return None
        finally:
            log.removeHandler(logged)
        return str([entry.similar, [record.getMessage() for record in logged.buffer]])

    def check(self):
        with Agent("architect") as agent:
            return [violation.kind for violation in agent.check().violations]

    def brief(self):
        with Agent("architect") as agent:
            return agent.brief()


class Mcp(CommandLine):
    def ask(self, prompt):
        return self.call("ask", **prompt)

    def run(self, plan=None):
        return [one["id"] for one in self.call("run_pack", plan=plan or ".")["first_open"]]

    def answer(self, name, number):
        shown = []

        async def fill_in(_context, form):
            shown.append(form.message)
            fields = form.requested_schema["properties"]
            # A form without a box for words asks to confirm.
            choice = fields["choice"]["enum"][number if "custom" in fields else 1]
            return ElicitResult(action="accept", content={"choice": choice})

        reply = self.call("wait", fill_in, id=name, timeout=1)
        return str([shown, reply]) if reply["answer"]["selected_option"] == number - 1 else None

    def check(self):
        return [one["kind"] for one in self.call("check")["violations"]]

    def brief(self):
        return self.call("brief")["brief"]

    def call(self, tool, on_form=None, **arguments):
        async def once():
            async with connect(on_form=on_form) as tools:
                return await tools(tool, **arguments)

        return asyncio.run(once())


class JsonApi(CommandLine):
    def __init__(self, serve):
        super().__init__(serve)
        self._serve, self._clients = serve, {}

    @property
    def client(self):
        """A server for each folder that the test works in."""
        if Path.cwd() not in self._clients:
            secret = token("tester", "person")
            client = self._serve().client(headers={"Authorization": f"Bearer {secret}"}, follow_redirects=True)
            self._clients[Path.cwd()] = self.stack.enter_context(client)
            client.get("/", params={"token": secret})
        return self._clients[Path.cwd()]

    def ask(self, prompt):
        return self.client.post("/api/v1/questions", json=prompt).json()

    def answer(self, name, number):
        reply = self.client.post(f"/api/v1/questions/{name}/answer", json={"choice": str(number)})
        return None if reply.status_code == 409 else reply.raise_for_status().text


class Web(JsonApi):
    def answer(self, name, number):
        hidden = re.findall(r'"hidden" name="(\w+)" value="(.*?)"', self.client.get(f"/questions/{name}").text)
        form = dict(hidden) | {"choice": number, "wording": questions()[name]["wording"]}
        reply = self.client.post(f"/questions/{name}", data=form)
        return None if reply.status_code == 409 else html.unescape(reply.raise_for_status().text)


class Hook(CommandLine):
    def brief(self):
        payload = json.dumps({"hook_event_name": "SessionStart", "cwd": str(Path.cwd())})
        return dpack("hook", "claude", stdin=payload).json["hookSpecificOutput"]["additionalContext"]
