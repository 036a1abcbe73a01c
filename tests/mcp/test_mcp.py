"""The MCP server, from real clients."""

import asyncio
import json
import subprocess

import pytest
from mcp import MCPError
from mcp_types import ElicitResult

from tests.mcp_client import PACK, PROTOCOLS, connect
from tests.support import DPACK, OUT, ROOT, dpack, gap, needs, output, prompt, questions, statuses, write, write_plan

pytestmark = pytest.mark.anyio
each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
ID = "D-design-001"


@each_protocol
async def test_no_tool_can_answer_and_a_late_answer_is_collected_by_another_server(protocol, here):
    async with connect(protocol, longest_wait=0.2) as tools:
        listed = (await tools.client.list_tools()).tools
        assert list(here.iterdir()) == []
        assert not [tool.name for tool in listed if "answer" in tool.name or len(tool.description) > 2000]
        assert "$ref" not in json.dumps([tool.input_schema for tool in listed])
        assert "Only a person decides" in tools.client.instructions
        assert "run_pack" in (await tools.client.get_prompt("decision_pack")).messages[0].content.text

        for reply in (await tools("ask", **prompt(), wait_seconds=999), await tools("wait", id=ID)):
            assert (reply["id"], reply["status"], reply["answer"]) == (ID, "pending", None)
            assert "Do not guess" in reply["next"]
        assert "own answer" in await tools.error("ask", **prompt(resolution={"selected_option": 0}))
        assert "choice: unknown key" in await tools.error("wait", id=ID, choice="A")
        several = await tools("ask", questions=json.dumps([prompt(), prompt("mail")]))
        assert (await tools("withdraw", id=several["questions"][1]["id"]))["status"] == "withdrawn"
    dpack("answer", ID, "B", code=0)
    async with connect(protocol) as tools:
        assert (await tools("wait", id=ID))["answer"]["text"] == "Use PostgreSQL"
        assert [one["id"] for one in (await tools("search_decisions", query="search"))["decisions"]] == [ID]


@each_protocol
async def test_only_a_filled_form_answers(protocol):
    replies = [
        ElicitResult(action="decline", content={"choice": "A. Use SQLite"}),
        ElicitResult(action="cancel"),
        ElicitResult(action="accept"),
        ElicitResult(action="accept", content={"custom": " ", "reason": "None"}),
        ElicitResult(action="accept", content={"choice": "C. Custom response / discuss further"}),
        ElicitResult(action="accept", content={"choice": "B. Use PostgreSQL", "reason": "Growth"}),
    ]

    async def on_form(_context, form):
        assert "Recommended: It is small." in form.message
        assert "default" not in json.dumps(form.requested_schema)
        return replies.pop(0)

    async with connect(protocol, on_form) as tools:
        assert (await tools("ask", **prompt(), wait_seconds=0))["status"] == "pending"
        assert [(await tools("ask", **prompt()))["status"] for _ in range(6)] == ["pending"] * 5 + ["answered"]
    answer = questions()[ID]["answer"]
    assert (answer["option"], answer["reason"], answer["channel"]) == ("B", "Growth", "MCP form, relayed by the host")


@pytest.mark.parametrize("protocol", PROTOCOLS[:2])
async def test_a_form_outlives_the_call_that_opened_it(protocol):
    filled = asyncio.Event()

    async def on_form(_context, _form):
        await filled.wait()
        return ElicitResult(action="accept", content={"custom": "Files"})

    async with connect(protocol, on_form, longest_wait=1) as tools:
        assert (await tools("ask", **prompt()))["status"] == "pending"
        filled.set()
        assert (await asyncio.to_thread(dpack, "wait", ID, "--timeout", 60)).code == 0


async def test_an_answer_from_elsewhere_beats_an_open_form():
    async def on_form(_context, _form):
        dpack("answer", ID, "A", code=0)
        return ElicitResult(action="accept", content={"custom": "Too late"})

    async with connect(on_form=on_form) as tools:
        assert (await tools("ask", **prompt()))["answer"]["option"] == "A"


async def choose_option_one(_context, form):
    return ElicitResult(action="accept", content={"choice": form.requested_schema["properties"]["choice"]["enum"][1]})


@each_protocol
async def test_the_pack_workflow(protocol):
    write_plan([gap("GET /a"), gap("GET /b")])
    async with connect(protocol, choose_option_one) as tools:
        assert await tools("tracker_read", **PACK, fields=["md.a"]) == {"md": {"a": ["shop"]}}
        assert (await tools("run_pack"))["open"] == 2
        assert "still wait" in await tools.error("tracker_update", **PACK, status="completed")
        forged = {"db": "tester", "gd": [], "cd": [], "sm": {"tq": 0, "tg": 0, "tc": 0, "ma": [], "la": []}}
        assert "Only a person" in await tools.error("node_write", **PACK, output_key="decisions", data=forged)
        assert "not inside the project" in await tools.error("run_pack", plan="..")
        await tools("wait", ids=["GQ-001", "GQ-002"])
        assert (await tools("run_pack"))["status"] == "completed"
        decided = (await tools("node_read", **PACK, input_key="decisions"))["data"]
        assert [one["so"] for one in decided["gd"]] == ["A", "A"]
        await tools("node_write", **PACK, output_key="decisions", data=decided)
        failure = {"id": "1", "type": "error", "message": "Stuck", **PACK}
        await tools("tracker_update", **PACK, status="failed", add_intervention=failure)
        assert (await tools("tracker_read", **PACK, fields=["iv"]))["iv"] == [failure]


@each_protocol
async def test_the_reply_to_a_packs_last_form_says_that_its_file_could_not_be_written(protocol):
    async def on_form(context, form):
        (OUT / "decisions.json").mkdir()
        return await choose_option_one(context, form)

    write_plan([gap("GET /a")])
    dpack("run", code=3)
    async with connect(protocol, on_form) as tools:
        assert "could not be written" in json.dumps(await tools("wait", id="GQ-001"))


async def test_an_agent_improves_questions_under_the_same_validation(terminal):
    write_plan([gap("GET /a"), gap("GET /b"), gap("GET /c")])
    dpack("run", code=3)
    dpack("answer", "GQ-003", "A", code=0)
    before = questions()["GQ-001"]
    session = terminal("run")
    session.reply("Choose 1-", "1")
    session.wait_for("Reason: ")
    async with connect() as tools:

        async def write_node(change, call=tools.error):
            data = (await tools("node_read", **PACK, input_key="gaps_questions"))["data"]
            change(data["qs"])
            return await call("node_write", **PACK, output_key="gaps_questions", data=data)

        assert "can be dropped" in await write_node(lambda asked: asked.pop(0))
        assert "'zz'" in await write_node(lambda asked: asked[0].update(zz=1))
        assert "needs 2 to 5" in await write_node(lambda asked: asked[0]["op"].pop())
        assert "source can't change" in await write_node(lambda asked: asked[0]["sg"].update(sv="info"))
        assert "is answered" in await write_node(lambda asked: asked[2].update(qt="Other?"))
        assert (await write_node(lambda asked: asked[0]["op"][0].update(lb="Add a feed"), tools))["reworded"] == [
            "GQ-001"
        ]

    session.process.sendline("")
    session.wait_for("reworded after you read it")
    session.wait_for("Add a feed")
    dpack(
        "run", "--answers", write("a.json", {"GQ-001": {"option": "A", "fingerprint": before["fingerprint"]}}), code=2
    )
    assert statuses()["GQ-001"] == "pending"
    assert output("gaps_questions")["questions"][0]["options"][0]["label"] == "Add a feed"


async def test_large_nodes_come_in_pages():
    write_plan([gap(f"GET /thing{number}") for number in range(40)])
    async with connect() as tools:
        await tools("run_pack")
        offset, seen = 0, []
        while offset is not None:
            page = await tools("node_read", **PACK, input_key="gaps_questions", offset=offset)
            assert len(json.dumps(page, separators=(",", ":"))) < 8000
            offset, seen = page["next_offset"], seen + page["data"]["qs"]
        assert len({question["qi"] for question in seen}) == 40
        await tools(
            "node_write", **PACK, output_key="gaps_questions", data={"qs": [seen[9] | {"qt": "Better?"}]}, partial=True
        )
    assert '"Better?"' in (OUT / "gaps_questions.json").read_text()


@pytest.mark.parametrize("sdk", ["sdk", "client"])
async def test_the_typescript_clients_end_to_end(sdk):
    needs((ROOT / "tests/typescript/node_modules").is_dir(), "The TypeScript MCP client")
    command = ["node", ROOT / "tests/typescript/client.mjs", sdk, json.dumps(prompt()), *DPACK, "mcp"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["reply"]["answer"]["text"] == "Use PostgreSQL"


@each_protocol
async def test_an_unknown_tool_or_resource_gets_the_protocols_error(protocol):
    async with connect(protocol) as tools:
        with pytest.raises(MCPError, match="None can answer") as tool:
            await tools("answer")
        with pytest.raises(MCPError) as resource:
            await tools.client.read_resource("decisionpack://other")
    assert (tool.value.code, resource.value.code) == (-32602, -32602 if protocol == PROTOCOLS[-1] else -32002)
