"""What the server offers, as plain data, so that it can be listed before any tool is loaded.

`make docs` writes `tools.json` from the tools' code. `core_tools.json` is written by hand: hosts send it with every
request, so it names only the everyday arguments. Each tool still takes them all.
"""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SERVER = {"name": "decisionpack", "version": version("decisionpack")}
BRIEF_URI = "decisionpack://brief"
_RESOURCE = {"uri": BRIEF_URI, "name": "brief", "description": "The standing decisions", "mimeType": "text/plain"}
_PROMPT = {
    "name": "decision_pack",
    "description": "Find what the plan leaves open, and have a person decide it.",
    "arguments": [{"name": "plan", "description": "The plan's folder", "required": False}],
}


def listings(core: bool) -> dict[str, Json]:
    """The result of each method that lists something."""
    tools = _tools_in("tools.json")
    if core:
        tools = {name: tools[name] | shorter for name, shorter in _tools_in("core_tools.json").items()}
    return {
        "tools/list": {"tools": list(tools.values())},
        "resources/list": {"resources": [_RESOURCE]},
        "prompts/list": {"prompts": [_PROMPT]},
    }


def _tools_in(file: str) -> dict[str, Json]:
    return {tool["name"]: tool for tool in json.loads(Path(__file__).with_name(file).read_bytes())}
