"""Write the plugins for Claude Code, Codex and Copilot, and the extension for Gemini CLI, from the adapters."""

import json
import tomllib
from pathlib import Path

from decisionpack.hosts.adapters import HOSTS
from decisionpack.hosts.adapters.interface import PLUGIN
from decisionpack.hosts.servers import SERVER
from decisionpack.service.guidance import skill

ROOT = Path(__file__).resolve().parents[1]
# Gemini's files must lie at the root. Claude Code would load its hooks from there, so the others have a folder.
FOLDER = "plugin"
MANIFEST_FOLDERS = {"claude": ".claude-plugin", "codex": ".codex-plugin", "copilot": ".github/plugin"}


def hooks_of(host):
    events = {}
    for event, entry in host.hooks(suffix=PLUGIN):
        events.setdefault(event, []).append(entry)
    version = {"version": host.hooks_version} if host.hooks_version else {}
    return version | {"hooks": events}


def servers_of(host):
    return {"mcpServers": {SERVER: host.plugin_server()}}


def files():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    about = {key: project[key] for key in ("name", "version", "description")}
    listed = {"name": SERVER, "source": f"./{FOLDER}", "description": about["description"]}
    documents = {
        ".claude-plugin/marketplace.json": {"name": SERVER, "owner": {"name": SERVER}, "plugins": [listed]},
        "gemini-extension.json": about | servers_of(HOSTS["gemini"]),
        "hooks/hooks.json": hooks_of(HOSTS["gemini"]),
    }
    for name, folder in MANIFEST_FOLDERS.items():
        parts = {"hooks": f"./{name}/hooks.json", "mcpServers": f"./{name}/mcp.json", "skills": "./skills/"}
        documents[f"{FOLDER}/{folder}/plugin.json"] = about | parts
        documents[f"{FOLDER}/{name}/hooks.json"] = hooks_of(HOSTS[name])
        documents[f"{FOLDER}/{name}/mcp.json"] = servers_of(HOSTS[name])
    skills = {f"{start}skills/{SERVER}/SKILL.md": skill() for start in ("", f"{FOLDER}/")}
    return skills | {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}


if __name__ == "__main__":
    for path, text in files().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(text, encoding="utf-8")
