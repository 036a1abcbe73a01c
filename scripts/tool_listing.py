"""Print src/decisionpack/mcp/tools.json, with one line for each tool."""

import json

from decisionpack.mcp.server import TOOLS

print("[", ",\n".join(json.dumps(tool.definition()) for tool in TOOLS.values()), "]", sep="\n")
