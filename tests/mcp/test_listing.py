"""What the server offers, whole and as the core set."""

import json
import re

import pytest

from decisionpack.mcp.listing import listings
from decisionpack.mcp.server import TOOLS, WORKFLOW
from decisionpack.service.guidance import IN_SHORT, INSTRUCTIONS, skill
from tests.mcp_client import PACK, connect
from tests.support import prompt

WHOLE, CORE = ({tool["name"]: tool for tool in listings(core)["tools/list"]["tools"]} for core in (False, True))
# Gemini CLI sends the most: it lengthens each name, and gives each tool an argument of its own.
GEMINI_ADDS_TO_EACH = 290


def sent_bytes(tools):
    definitions = [{key: tool[key] for key in ("name", "description", "inputSchema")} for tool in tools.values()]
    return len(json.dumps(definitions, separators=(",", ":")))


def departures(shorter, whole, place):
    for key in ("type", "enum"):
        if shorter.get(key) != whole.get(key):
            yield f"{place}.{key}"
    if "items" in shorter:
        yield from departures(shorter["items"], whole["items"], place)
    if "properties" in shorter and set(shorter.get("required", ())) != set(whole.get("required", ())):
        yield f"{place}.required"
    for name, shape in shorter.get("properties", {}).items():
        yield from departures(shape, whole["properties"].get(name, {}), f"{place}.{name}")


def test_the_list_of_tools_is_up_to_date():
    assert list(WHOLE.values()) == [tool.definition() for tool in TOOLS.values()], "Run `make docs`."


def test_the_definitions_stay_small():
    assert sent_bytes(WHOLE) < 16_000
    assert sent_bytes(CORE) + GEMINI_ADDS_TO_EACH * len(CORE) <= 7000
    assert len(INSTRUCTIONS) < 2000


@pytest.mark.parametrize("name", CORE)
def test_a_core_tool_lists_only_what_it_takes_and_lets_hosts_pass_the_rest(name):
    assert list(departures(CORE[name]["inputSchema"], WHOLE[name]["inputSchema"], name)) == []
    assert "additionalProperties" not in json.dumps(CORE[name])


def test_agents_are_told_of_no_tool_that_the_core_set_lacks_without_its_command():
    def lacking(text):
        return set(re.findall(r"`(\w+)`", text)) & WHOLE.keys() - CORE.keys()

    assert lacking(INSTRUCTIONS + IN_SHORT + json.dumps(CORE)) == set()
    assert [name for name in lacking(skill()) if f"`dpack {name} " not in skill()] == []
    assert (lacking(WORKFLOW), "`dpack run " in WORKFLOW) == ({"run_pack"}, True)


@pytest.mark.anyio
async def test_the_core_server_still_takes_every_tool_and_argument():
    async with connect(flags=["--core"]) as tools:
        for _ in ("before the tools are loaded", "after"):
            assert [tool.name for tool in (await tools.client.list_tools()).tools] == list(CORE)
            asked = await tools("ask", **prompt(), modules=["shop"], wait_seconds=0)
        assert (await tools("withdraw", id=asked["id"]))["status"] == "withdrawn"
        assert "choice: unknown key" in await tools.error("tracker_read", **PACK, choice="A")
