"""Each plugin, installed from this repository's files by its host's own commands."""

import pytest

from scripts import plugins
from tests.real_hosts.seal import PATH_WITHOUT_DPACK
from tests.real_hosts.shop import CORE, FOR_BILLING, HIDDEN_BREAK, READ, first_with, set_up
from tests.support import ROOT, commit_all, git, write

INSTALL = {
    "claude": "claude plugin marketplace add $0 && claude plugin install decisionpack@decisionpack",
    "codex": "codex plugin marketplace add $0 && codex plugin add decisionpack@decisionpack",
    "copilot": "copilot plugin marketplace add $0 && copilot plugin install decisionpack@decisionpack",
    "gemini": "GEMINI_CLI_TRUST_WORKSPACE=true gemini extensions install $0 --consent",
}
SEARCH = {"mcp": "search_decisions", "arguments": {"query": "cookies"}}


@pytest.fixture(params=INSTALL)
def host(request, seal):
    for path in plugins.files():
        write(seal.work / "repository" / path, (ROOT / path).read_bytes())
    seal.run("sh", "-c", INSTALL[request.param], seal.work / "repository")
    return request.param


def test_the_committed_plugins_are_what_make_docs_writes():
    files = plugins.files()
    assert {path: (ROOT / path).read_text() for path in files} == files
    assert {str(path.relative_to(ROOT)) for path in (ROOT / plugins.FOLDER).rglob("*.json")} <= files.keys()


def test_a_plugin_brings_the_hooks_the_tools_and_the_skill(seal, shop, host):
    search = SEARCH
    if host == "claude":
        search = {"tool": "mcp__plugin_decisionpack_decisionpack__search_decisions", "arguments": SEARCH["arguments"]}
    sent = seal.play(host, READ, search, {"shell": "dpack decide x"}, HIDDEN_BREAK).sent()
    texts = (CORE, FOR_BILLING, "Logins use cookies", "`dpack decide` is for people", "app/hidden.py:1")
    assert [first_with(text, sent) for text in texts] == [0, 1, 2, 3, 5]
    assert (
        "decisionpack/SKILL.md" in sent[0] or "decisionpack:decisionpack" in sent[0] or "<name>decisionpack" in sent[0]
    )


def test_beside_setup_nothing_is_said_or_offered_twice(seal, shop, host):
    set_up(host)
    played = seal.play(host, READ, HIDDEN_BREAK, env={"ENABLE_TOOL_SEARCH": "false"})
    # Claude Code itself gives the reason for a block twice.
    counts = [1, 1, 2 if host == "claude" else 1]
    assert [played.sent()[-1].count(text) for text in (CORE, FOR_BILLING, "app/hidden.py:1")] == counts
    # Codex lists tools only when it is asked to.
    assert sum(name.endswith("search_decisions") for name in played.requests[0]["tools"]) == (host != "codex")


def test_in_a_subfolder_the_plugin_speaks_unless_the_projects_hooks_do(seal, shop, host):
    set_up(host)
    sent = seal.play(host, {"read": "invoice.py"}, cwd="billing").sent()
    assert [sent[-1].count(text) for text in (CORE, FOR_BILLING)] == [1, 1]


@pytest.mark.parametrize("variables", [{}, {"PATH": PATH_WITHOUT_DPACK}], ids=["with dpack", "without"])
def test_in_any_other_repository_it_blocks_nothing_and_leaves_nothing(seal, here, host, variables):
    commit_all()
    played = seal.play(host, {"shell": "echo a >a.txt"}, {"write": "b.txt", "text": "b"}, env=variables)
    assert (len(played.sent()), git("status", "--short", "--ignored")) == (3, "?? a.txt\n?? b.txt\n")
    assert not (here / ".git/decisionpack").exists()
