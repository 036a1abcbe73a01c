"""One input for each kind of fault that odd input has caused. `scripts/fuzz.py` looks for more."""

import signal

import pytest

from decisionpack.hosts.shell import ShellLine
from tests.support import decide, dpack, finish, flagged, start, write

# A pattern that is quadratic takes many minutes over this many repeats.
MANY = 200_000


@pytest.fixture(autouse=True)
def _no_hang():
    before = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("It hangs."))
    signal.setitimer(signal.ITIMER_PROF, 30)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize(("opening", "repeated"), [("", "<<a\n"), ("", "<<a "), ("<<", "a")])
def test_here_documents_that_never_end(opening, repeated):
    assert ShellLine(f"dpack decide x; cat {opening}{repeated * MANY}").for_people() == "dpack decide"


def test_a_shift_hides_no_command_and_a_patch_counts_once():
    assert ShellLine("echo $((1 << END))\ndpack decide x\nEN").for_people() == "dpack decide"
    assert ShellLine("apply_patch; apply_patch '\n*** Add File: a\n'").files() == ([], ["a"])


@pytest.mark.parametrize(
    ("host", "file", "opening", "repeated"),
    [
        ("cursor", ".cursor/mcp.json", "", "/* "),
        ("cursor", ".cursor/mcp.json", '"', '\\"'),
        ("codex", ".codex/config.toml", "", "a."),
        ("codex", ".codex/config.toml", "a = ", "{ a = "),
        ("codex", ".codex/config.toml", "a = ", "9"),
        ("codex", "decisionpack.toml", "a = ", "9"),
    ],
)
def test_swollen_settings_are_refused_by_name(host, file, opening, repeated):
    write(file, opening + repeated * MANY)
    assert f"{file}: " in dpack("setup", host, code=2).err


def test_odd_hooks_of_the_users_stay():
    theirs = [{"matcher": 1}, {"command": "dpack hook " * (MANY // 5) + ";"}]
    file = write(".cursor/hooks.json", {"hooks": {"stop": [*theirs, {"hooks": 1, "command": "dpack hook cursor"}]}})
    dpack("setup", "cursor")
    dpack("setup", "cursor", "--remove")
    assert ('"matcher": 1' in file.read_text(), "dpack hook cursor" in file.read_text()) == (True, False)


@pytest.mark.parametrize(
    ("file", "opening", "repeated", "is_readable"),
    [
        ("setup.cfg", "[options]\nkey\n", "  a\n", False),
        ("setup.cfg", "[options]\na", " ", True),
        ("build.gradle", "", "{", False),
        ("build.gradle", "", '"a\\', True),
        ("build.gradle", "'", "\\'", True),
    ],
)
def test_swollen_manifests(file, opening, repeated, is_readable):
    decide("No pg", {"forbid_dependency": ["pg"]})
    write(file, f"{opening}{repeated * MANY}b")
    assert ("can't be read" in str(dpack("check", code=0 if is_readable else 1))) != is_readable


@pytest.mark.parametrize(("file", "first_line"), [("A.java", "import jwt.Token;"), ("A.cs", "using jwt;")])
def test_a_long_chain_of_names(file, first_line):
    decide("No JWT", {"forbid_import": ["jwt"]})
    write(file, f"{first_line}\nclass A {{ int a = b{'.c' * 15_000}; }}")
    assert flagged() == [f"rule {file}:1"]


@pytest.mark.filterwarnings("ignore:Possible nested set")
@pytest.mark.parametrize("glob", ["[[:alpha:]]", "{a,b}" * 59], ids=["class", "braces"])
def test_a_glob_that_cant_be_matched_is_refused(glob):
    assert "not a usable glob" in dpack("decide", "No", "--paths", glob, code=2).err


def test_globs_that_cant_be_matched_together_are_refused():
    options = (word for number in range(100) for word in ("--paths", f"{number}{'?' * 290}"))
    assert "too much to match" in dpack("decide", "No", *options, code=2).err


def test_a_glob_with_double_brackets_prints_no_warning():
    done = finish(start("decide", "No", "--paths", "app/[[...slug]]/**"))
    assert (done.code, "Warning" in done.err) == (0, False)
