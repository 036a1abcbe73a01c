"""Host set-up, in scratch folders."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from decisionpack import cli
from decisionpack.hosts.adapters import HOSTS
from decisionpack.hosts.adapters.interface import AGENTS_COMMANDS
from decisionpack.hosts.jsonc import JsoncDocument
from decisionpack.hosts.shell import ShellLine
from decisionpack.mcp.server import INSTRUCTIONS
from tests.compatibility.surface import released
from tests.preloaded import path_with_dpack
from tests.support import ask, commit_all, decide, dpack, prompt, snapshot, write


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """`doctor` reads the user's settings for each host, and runs `dpack` by name."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", path_with_dpack())
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.mark.parametrize("host", HOSTS)
def test_setup_can_be_previewed_and_repeated(host, here):
    assert "dpack" in dpack("setup", host, "--dry-run", code=0).out
    assert snapshot(here) == {}
    dpack("setup", host, code=0)
    file, key = HOSTS[host].mcp_file, HOSTS[host].mcp_key
    server = (tomllib if file.endswith(".toml") else json).loads(Path(file).read_text())[key]["decisionpack"]
    words = [server["command"], *server["args"]] if "args" in server else server["command"]
    assert (words[0], words[-2:]) == ("dpack", ["mcp", "--core"])
    written = snapshot(here)
    dpack("setup", host, code=0)
    assert snapshot(here) == written
    dpack("setup", host, "--remove")
    assert list(here.iterdir()) == []


@pytest.mark.parametrize(
    ("host", "before"),
    [
        (
            "vscode",
            '\ufeff// mine\r\n{\r\n\t"servers": { /* } */\r\n\t\t"a": {"url": "http://x"} // last\r\n\t},\r\n}\r\n',
        ),
        ("codex", '# mine\nmodel = "x"  # why\n\n[mcp_servers.a]\ncommand = "a"\n\n[other]\nkey = 1\n'),
    ],
)
def test_setup_keeps_everything_else(host, before):
    file = write(HOSTS[host].mcp_file, before)
    dpack("setup", host, code=0)
    after = file.read_bytes().decode()
    remaining = iter(after)
    assert all(character in remaining for character in before)
    parsed = tomllib.loads(after) if host == "codex" else JsoncDocument(after[1:], "x").get([])
    assert list(parsed[HOSTS[host].mcp_key]) == ["a", "decisionpack"]
    dpack("setup", host, "--remove")
    assert file.read_bytes().decode() == before


JSON = st.recursive(
    st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text(max_size=3), JSON), st.sampled_from([None, 2]))
def test_an_edit_changes_only_its_own_key(data, indent):
    document = JsoncDocument(json.dumps(data, indent=indent), "x")
    document.append(["ours", "list"], 1)
    document.append(["ours", "list"], {"two": 2})
    assert json.loads(document.text) == data | {"ours": {"list": [1, {"two": 2}]}}
    for _ in range(2):
        document.remove(["ours", "list", 0])
    assert json.loads(document.text) == data


def test_claude_gets_hooks_and_deny_rules_beside_the_users_own():
    own = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
    file = write(".claude/settings.json", {"hooks": {"PostToolUse": [own]}, "permissions": {"deny": ["Read(.env)"]}})
    dpack("setup", "claude", code=0)
    settings = json.loads(file.read_text())
    matchers = [hook["matcher"] for hook in settings["hooks"]["PostToolUse"]]
    assert (matchers[0], matchers[2:]) == ("Bash", ["ExitPlanMode", "AskUserQuestion"])
    assert {"Read(.env)", "Bash(dpack answer:*)"} <= set(settings["permissions"]["deny"])


def test_a_broken_config_stops_setup_before_any_change_and_doctor_names_it(here):
    write(".claude/settings.json", '{"hooks": ')
    before = snapshot(here)
    assert ".claude/settings.json: line 1" in dpack("setup", "claude", code=2).err
    assert "PROBLEM claude: .claude/settings.json" in dpack("doctor", code=1).out
    assert snapshot(here) == before


def test_doctor_finds_the_ledger_and_a_half_done_setup(here):
    assert f"{here}/.decisionpack/ledger.db" in dpack("doctor", code=0).out
    dpack("setup", "claude")
    write(".claude/settings.json", {})
    assert "Run `dpack setup claude`" in dpack("doctor", code=1).out


@pytest.mark.parametrize(
    "before",
    [
        'mcp_servers.a.command = "x"\nmodel = "m"\n',
        'mcp_servers = { a = { command = "x" } }\nmodel = "m"\n',
        'mcp_servers.decisionpack.command = "dpack"\nmcp_servers.a.command = "x"\nmodel = "m"\n',
        'model = "m"\n[mcp_servers]\na.command = "x"\n[other]\nkey = 1',
    ],
)
def test_no_key_of_codexs_moves_into_our_table(before):
    file = write(".codex/config.toml", before)
    dpack("setup", "codex")
    after = tomllib.loads(file.read_text())
    assert (after["model"], after["mcp_servers"]["a"]) == ("m", {"command": "x"})
    assert after["mcp_servers"]["decisionpack"].keys() == {
        "command",
        "args",
        "env_vars",
        "startup_timeout_sec",
        "default_tools_approval_mode",
    }
    dpack("setup", "codex", "--remove")
    assert tomllib.loads(file.read_text())["mcp_servers"].keys() == {"a"}


def server(entry):
    return write(".mcp.json", {"mcpServers": {"decisionpack": entry}})


def test_a_wrapper_headers_and_timeouts_stay_and_a_wrong_type_is_explained():
    file = server({"command": "bash", "args": ["-lc", "source env && dpack mcp"]})
    before = file.read_bytes()
    for options in ((), ("--remove",)):
        assert ("That is kept" in dpack("setup", "claude", *options).err, file.read_bytes()) == (True, before)
    server({"type": "http", "url": "https://old.example/mcp", "timeout": 5, "headers": {"X-Team": "a"}})
    dpack("setup", "claude", "--url", "https://new.example")
    entry = json.loads(file.read_text())["mcpServers"]["decisionpack"]
    assert (entry["url"], entry["timeout"], entry["headers"].keys()) == (
        "https://new.example/mcp",
        5,
        {"X-Team", "Authorization"},
    )
    server({"command": "dpack", "args": 5})
    assert ".mcp.json: mcpServers.decisionpack.args: expected a list" in dpack("setup", "claude", code=2).err


@pytest.mark.parametrize(
    ("named", "read"), [(None, "GEMINI.md"), (["AGENTS.md"], "AGENTS.md"), ("NOTES.md", "NOTES.md")]
)
def test_gemini_gets_guidance_in_a_file_that_it_reads_and_our_variables(named, read):
    file = write(".gemini/settings.json", {"context": {"fileName": named}})
    dpack("setup", "gemini")
    assert [path.name for path in Path().glob("*.md")] == [read]
    variables = json.loads(file.read_text())["mcpServers"]["decisionpack"]["env"]
    assert variables["DECISIONPACK_TOKEN"] == "${DECISIONPACK_TOKEN:-}"


def is_denied(command, tool):
    rules = json.loads(Path(".claude/settings.json").read_text())["permissions"]["deny"]
    patterns = [rule[len(tool) + 1 : -1] for rule in rules if rule.startswith(f"{tool}(")]
    return any(
        fnmatchcase(command, form) for one in patterns for form in (one.removesuffix(":*"), one.replace(":*", " *"))
    )


@pytest.mark.parametrize("tool", ["Bash", "PowerShell"])
def test_deny_rules_cover_every_command_that_decides_and_no_other(tool):
    dpack("setup", "claude")
    deciding = {"answer", "decide", "rules", "inbox", "serve"}
    for name, (module, _) in (command for section in cli.COMMANDS.values() for command in section.items()):
        expected = module in deciding or name in ("import", "token")
        assert is_denied(f"dpack {name} x", tool) == expected, name
    assert not is_denied("dpack -C . search token x", tool)
    assert not any(is_denied(f"dpack adopt {flags}", tool) for flags in ("--read --json", "--reply - --by me-you"))


def test_with_no_host_it_shows_what_it_would_change_and_shared_files_stay_while_one_host_uses_them(here):
    assert "Name yours" in dpack("setup", code=2).err
    for sign in (".cursor/rules/a.mdc", ".codex/prompts/a.md", "AGENTS.md"):
        write(sign, "# Ours\n")
    before = snapshot(here)
    shown = dpack("setup", code=3)
    assert ("Codex and Cursor" in shown.err, "Will change AGENTS.md" in shown.out, snapshot(here)) == (
        True,
        True,
        before,
    )
    dpack("setup", "--yes")
    dpack("setup", "codex", "--remove")
    assert ("dpack" in Path("AGENTS.md").read_text(), Path(".agents").exists()) == (True, True)
    dpack("setup", "--remove", "--yes")
    assert snapshot(here) == before


def test_the_released_set_up_is_upgraded_to_a_new_one(here, tmp_path):
    for name, content in released("setup").items():
        write(name, content)
    (fresh := tmp_path / "fresh").mkdir()
    for host in ("claude", "codex"):
        dpack("setup", host)
        dpack("-C", fresh, "setup", host)

    def meaning(root):
        settings = json.loads((root / ".claude/settings.json").read_text())
        hooks = {event: sorted(map(str, groups)) for event, groups in settings["hooks"].items()}
        codex = tomllib.loads((root / ".codex/config.toml").read_text())
        return hooks, sorted(settings["permissions"]["deny"]), codex, (root / "AGENTS.md").read_text()

    assert meaning(here) == meaning(fresh)


def test_the_skill_has_the_tools_instructions_a_question_that_can_be_asked_and_only_real_commands():
    dpack("setup", "codex")
    text = Path(".agents/skills/decisionpack/SKILL.md").read_text()
    front = yaml.safe_load(text.split("---")[1])
    assert (front["name"], len(front["description"]) < 1024, INSTRUCTIONS in text) == ("decisionpack", True, True)
    ask(json.loads(re.search(r"```json(.*?)```", text, re.DOTALL)[1]))
    for name, rest in re.findall(r"`dpack (\w+)([^`]*)`", text):
        assert all(flag in dpack(name, "--help").out for flag in re.findall(r"--[\w-]+", rest)), name


def test_the_real_specify_command_installs_the_extension():
    def specify(*arguments):
        subprocess.run([Path(sys.executable).with_name("specify"), *arguments], check=True, stdin=subprocess.DEVNULL)

    specify("init", "--here", "--force", "--integration", "claude", "--script", "sh", "--ignore-agent-tools")
    assert "specify extension add" in dpack("setup", "claude").err
    specify(*shlex.split(dpack("setup", "speckit").out)[1:])
    hooks = yaml.safe_load(Path(".specify/extensions.yml").read_text())["hooks"]
    assert [(hooks[name][0]["command"], hooks[name][0]["optional"]) for name in ("after_plan", "after_implement")] == [
        ("speckit.decisionpack.review", False),
        ("speckit.decisionpack.check", False),
    ]
    assert any("dpack review --json" in file.read_text() for file in Path(".claude").glob("skills/speckit*/*.md"))
    assert dpack("scan", code=(0, 2)).out == ""


def stop_hooks(handler):
    file = write(".claude/settings.json", {"hooks": {"Stop": [{"hooks": [{"type": "command", **handler}]}]}})
    dpack("setup", "claude")
    return file, json.loads(file.read_text())["hooks"]


@pytest.mark.parametrize("command", ["npm run lint && dpack hook claude", "dpack hook claude; ./notify.sh"])
def test_a_command_that_chains_ours_is_neither_copied_nor_removed(command):
    file, hooks = stop_hooks({"command": command})
    assert (len(hooks["Stop"]), hooks["SessionStart"][0]["hooks"][0]["command"]) == (1, "dpack hook claude")
    assert "Take it out of that by hand" in dpack("setup", "claude", "--remove").err
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}


def test_a_hook_that_lists_its_arguments_is_not_doubled():
    assert len(stop_hooks({"command": "dpack", "args": ["hook", "claude"]})[1]["Stop"]) == 1


def test_comments_above_the_next_table_stay_there():
    theirs = '\n# Keep this pinned\n[mcp_servers.other]\ncommand="other"\n'
    file = write(".codex/config.toml", f'[mcp_servers.decisionpack]\ncommand = "dpack"\nargs = ["mcp"]\n{theirs}')
    dpack("setup", "codex")
    assert file.read_text().endswith(f'"approve"\n{theirs}')
    dpack("setup", "codex", "--remove")
    assert file.read_text() == theirs


def test_comments_stay_when_a_table_of_ours_stands_further_down():
    theirs = '\n# My docs\n[mcp_servers.docs]\ncommand="docs"\n'
    dpack("setup", "codex")
    file = Path(".codex/config.toml")
    file.write_text(f'{file.read_text()}{theirs}[mcp_servers.decisionpack.env]\nA="b"\n# Off for now\n')
    dpack("setup", "codex", "--remove")
    assert file.read_text() == f"{theirs}# Off for now\n"


def test_the_released_required_goes_beside_a_wrapper_too():
    file = write(".codex/config.toml", released("setup")[".codex/config.toml"].replace('"dpack"', '"./dpack.sh"'))
    dpack("setup", "codex")
    assert ("required" in file.read_text(), "./dpack.sh" in file.read_text()) == (False, True)


def test_a_linked_file_stays_while_another_host_uses_it():
    write("AGENTS.md", "# Ours\n")
    Path("GEMINI.md").symlink_to("AGENTS.md")
    for arguments in (["codex"], ["gemini"], ["gemini", "--remove"]):
        dpack("setup", *arguments)
    assert "dpack brief" in Path("AGENTS.md").read_text()


@pytest.mark.parametrize("arguments", [["--db", "x.db", "mcp"], ["-C", ".", "mcp"]])
def test_a_server_with_arguments_of_the_users_own_keeps_all_its_tools(arguments):
    file = server({"command": "dpack", "args": arguments})
    dpack("setup", "claude")
    assert json.loads(file.read_text())["mcpServers"]["decisionpack"]["args"] == arguments


def test_opencode_takes_a_url_and_keeps_a_command_and_a_plugin_of_the_users_own():
    own = {"mcp": {"decisionpack": {"type": "local", "command": ["uv", "run", "dpack", "mcp"]}}}
    file, plugin = write("opencode.json", own), write(HOSTS["opencode"].hooks_file, "// Mine")
    for options in ((), ("--remove",)):
        assert "That is kept" in dpack("setup", "opencode", *options).err
        assert (json.loads(file.read_text()), plugin.read_text()) == (own, "// Mine")
    dpack("setup", "opencode", "--url", "https://team.example")
    headers = {"Authorization": "Bearer {env:DECISIONPACK_TOKEN}"}
    remote = {"type": "remote", "url": "https://team.example/mcp", "headers": headers}
    assert json.loads(file.read_text())["mcp"]["decisionpack"] == remote


def test_no_flag_turns_an_allowed_command_into_one_for_people():
    for name in AGENTS_COMMANDS:
        flags = re.findall(r"(?<!\w)--?[a-z-]+", dpack(name, "--help").out)
        assert not ShellLine(f"dpack {name} {' '.join(flags)}").for_people()
        assert not {"--yes", "--answers"} & set(flags)


@pytest.mark.parametrize(
    ("host", "file", "own"),
    [
        ("claude", ".claude/settings.json", {"permissions": {"allow": ["Bash(ls:*)"]}}),
        ("vscode", ".vscode/settings.json", {"chat.tools.terminal.autoApprove": {"ls": True, "dpack check": False}}),
    ],
)
def test_our_permissions_come_and_go_beside_the_users_own(host, file, own):
    write(file, own)
    dpack("setup", host)
    assert "dpack ask" in Path(file).read_text()
    dpack("setup", host, "--remove")
    assert json.loads(Path(file).read_text()) == own


@pytest.mark.parametrize("host", HOSTS)
def test_doctor_runs_each_hook_and_changes_nothing(host, here, tmp_path):
    dpack("setup", host)
    commit_all()
    decide("No JWT", {"forbid_import": ["jwt"]})
    ask(prompt())
    dpack("answer", "D-design-001", "A")
    write("a.py", "import jwt")
    before = snapshot(here), snapshot(tmp_path / "cache/decisionpack/contexts")
    assert re.search(rf"{host}: set up, and ([6-9]|1\d) hooks ran", dpack("doctor").out)
    assert (snapshot(here), snapshot(tmp_path / "cache/decisionpack/contexts")) == before


@pytest.mark.parametrize(
    ("launcher", "said"),
    [("no-such-launcher ", "fails: .*no-such-launcher"), ("false ", "fails: exit 1"), ("echo ", "prints more")],
)
def test_doctor_names_a_hook_whose_launcher_fails(launcher, said):
    stop_hooks({"command": f"{launcher}dpack hook claude"})
    assert re.search(f"the Stop hook, `{launcher}dpack hook claude`, {said}", dpack("doctor", code=1).out)


def test_doctor_sees_through_an_exit_code_of_0_and_runs_no_chain_of_the_users(monkeypatch):
    stop_hooks({"command": "touch ran && dpack hook claude"})
    dpack("setup", "gemini")
    dpack("doctor")
    assert not Path("ran").exists()
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "gemini: the SessionStart hook, `dpack hook gemini; exit 0`, fails" in dpack("doctor", code=1).out


@pytest.mark.parametrize(
    ("host", "file", "content", "said"),
    [
        ("claude", "~/.claude/settings.json", {"disableAllHooks": True}, "sets disableAllHooks"),
        ("claude", ".claude/settings.local.json", {"disabledMcpjsonServers": ["decisionpack"]}, "never starts"),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n", "sets features.hooks to false"),
        ("codex", "~/.codex/config.toml", "[features\n", "not valid TOML"),
        ("gemini", "~/.gemini/settings.json", {"hooksConfig": {"enabled": False}}, "sets hooksConfig.enabled"),
        ("gemini", "~/.gemini/settings.json", {"hooksConfig": {"disabled": ["decisionpack"]}}, "hooksConfig.disabled"),
        ("gemini", "~/.gemini/settings.json", {"mcp": {"allowed": ["other"]}}, "out of mcp.allowed"),
        ("copilot", ".github/copilot/settings.json", {"disableAllHooks": True}, "sets disableAllHooks"),
        ("copilot", "~/.copilot/config.json", '// Managed\n{"trustedFolders": ["/other"]}', "is not trusted"),
        ("vscode", ".vscode/settings.json", {"chat.useHooks": False}, "sets chat.useHooks"),
        ("opencode", "opencode.json", {"mcp": {"decisionpack": {"enabled": False}}}, "switched off"),
    ],
)
def test_doctor_names_what_would_silently_not_work(host, file, content, said):
    write(Path(file).expanduser(), content)
    dpack("setup", host)
    assert re.search(f"PROBLEM {host}: .*{said}", dpack("doctor", code=1).out)


def test_in_gemini_the_narrowest_rule_of_trust_counts(home, here):
    dpack("setup", "gemini")
    rules = {str(here.with_name("a")): "TRUST_PARENT"}
    write(home / ".gemini/trustedFolders.json", rules)
    dpack("doctor", code=0)
    write(home / ".gemini/trustedFolders.json", rules | {str(here): "DO_NOT_TRUST"})
    assert "you have not trusted this folder" in dpack("doctor", code=1).out
