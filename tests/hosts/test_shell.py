"""Which command lines are denied to an agent, and which files a line plainly reads or writes."""

from types import SimpleNamespace

import pytest

from decisionpack import cli
from decisionpack.hosts.shell import ShellLine
from tests.hosts.conversation import Conversation


def denial(command):
    return Conversation("Notification").send("PreToolUse", tool_name="Bash", tool_input={"command": command})


def test_every_command_that_decides_is_denied_and_no_other():
    deciding = {"answer", "decide", "rules", "inbox", "serve"}
    for name, (module, _) in (command for section in cli.COMMANDS.values() for command in section.items()):
        assert bool(denial(f"dpack {name} x")) == (module in deciding or name in ("import", "token")), name
    assert all(part in denial("dpack decide x") for part in ("dpack ask", "dpack propose"))


@pytest.mark.parametrize(
    "command",
    [
        "dpack -C . --db x.db answer D-1 A",
        "dpack --db=x.db inbox",
        "cd sub && A=1 .venv/bin/dpack decide 'x'",
        "true\n# it's fine\ndpack \\\n  revoke DEC-001",
        "uv run dpack decide x",
        "uvx --from decisionpack dpack decide x",
        "python3 -m decisionpack decide x",
        "echo y | timeout 5 dpack adopt -y",
        "dpack adopt docs --yes",
        "dpack run --answers=a.json",
        "bash -lc 'dpack decide \"x\"'",
        'echo "id: $(dpack decide x)"',
        "id=$(dpack decide x)",
        "echo `dpack decide x`",
        "for i in 1 2; do dpack answer D-$i A; done",
        "(dpack decide x) 2>&1",
        "cat <<END\nit's text\nEND\ndpack decide x",
        "bash <<'END'\ndpack decide x\nEND",
        "dpack decide 'never closed",
        "dpack decide x --reason --help",
        "& 'C:\\Tools\\dpack.exe' decide x",
    ],
)
def test_denied(command):
    assert denial(command)


@pytest.mark.parametrize(
    "command",
    [
        "dpack search token",
        "dpack -C . search token x",
        "dpack -C serve check rule",
        "dpack decide --help",
        "dpack adopt --read --json",
        "dpack adopt --reply - --by me-you",
        "dpack propose --decision 'dpack decide x'",
        "echo dpack decide x",
        "git commit -m 'Say: `dpack decide`; dpack answer x'",
        "grep -rn 'dpack answer' docs # dpack decide",
        "git commit -m \"$(cat <<'END'\nDocs\n\ndpack decide x\nEND\n)\"",
        "cat > notes.md <<END\ndpack decide x\nEND",
        "uv run pytest -k decisionpack token",
        "cd decisionpack && make serve",
    ],
)
def test_allowed(command):
    assert denial(command) == ""


@pytest.mark.parametrize(
    ("command", "read", "written"),
    [
        ("cat a.py 'b c.py' | head -5", ["a.py", "b c.py"], []),
        ("cd src; tail a.py > out.txt", ["src/a.py"], ["src/out.txt"]),
        ("sed -i s/a/b/ a.py", [], ["s/a/b/", "a.py"]),
        ("apply_patch <<'END'\n*** Begin Patch\n*** Add File: a b.py\n+x\n*** End Patch\nEND", [], ["a b.py"]),
        ("git add a.py", [], []),
    ],
)
def test_files(command, read, written):
    assert ShellLine(command).files() == (read, written)


def test_on_windows_a_backslash_is_part_of_a_path(monkeypatch):
    monkeypatch.setattr("decisionpack.hosts.shell.sys", SimpleNamespace(platform="win32"))
    assert ShellLine(r".venv\Scripts\dpack.exe decide x").for_people() == "dpack decide"
    assert ShellLine(r"type src\app.py > ..\out\b.txt").files()[1] == ["../out/b.txt"]
    assert "src/app.py" in ShellLine(r"Get-Content src\app.py").files()[0]
