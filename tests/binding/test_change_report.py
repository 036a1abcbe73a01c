"""`check --format markdown`, read as GitHub renders it, in a clone that has no ledger."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.formats.test_gfm import LIVE, outside_code, rendered, tags
from tests.support import commit_all, decide, dpack, git, write

LONGEST_COMMENT = 65_536
HOSTILE = "@octocat #1 :tada: <img src=x> [a](https://example.com) www.example.com | ` </details> **b** $x$"


@pytest.fixture
def branch():
    write("src/app.py", "import os\n")
    commit_all()
    decide("No jwt", {"forbid_import": ["jwt"]}, options=["--reason", "Sessions are cookies."])
    decide("Loans are never deleted", options=["--paths", "src/loans/**"])
    decide("No yarn", {"forbid_file": ["yarn.lock"]})
    dpack("export")
    commit_all()
    git("checkout", "-qb", "work")


def report(*options, code=0):
    dpack("export")
    commit_all()
    clone = Path.cwd().with_name("ci")
    shutil.rmtree(clone, ignore_errors=True)
    git("clone", "-q", ".", clone)
    return dpack("-C", clone, "check", "--since", "origin/main", "--format", "markdown", *options, code=code).out


def lines(markdown):
    return [line for line in "".join(rendered(markdown).itertext()).splitlines() if line]


@pytest.mark.parametrize(
    ("path", "touched"), [("notes.txt", "no decision."), ("src/b.py", "1 decision: 1 checked by a rule.")]
)
def test_a_quiet_change_gets_one_line(branch, path, touched):
    write(path, "x = 1\n")
    assert report() == f"dpack: nothing is broken. This change of 1 file touches {touched}\n"


def test_what_nothing_checked_unfolds_from_that_line(branch):
    decide("Be polite")
    dpack("export")
    commit_all()
    git("branch", "-f", "main")
    write("src/loans/a.py", "x = 1\n")
    (folded,) = rendered(report())
    assert folded.find("summary").text == (
        "dpack: nothing is broken. This change of 1 file touches 2 decisions: 1 not checked and 1 checked by a rule. "
        "Nothing checked 1 project-wide decision."
    )
    assert lines(report())[1:] == [
        "Not checked",
        "DEC-002 Loans are never deleted",
        "Checked by a rule",
        "DEC-001 No jwt",
    ]


def test_a_break_has_its_places_and_the_reason(branch):
    write("src/app.py", "import os\nimport jwt\n")
    assert lines(report(code=1))[:4] == [
        "dpack: 1 violation",
        "Broken",
        "DEC-001 No jwt — Reason: Sessions are cookies.",
        "src/app.py:2 import jwt",
    ]


def test_new_records_show_what_is_ended_changed_added_and_accepted(branch):
    write("src/app.py", "import jwt\n")
    dpack("accept", "DEC-001")
    dpack("revoke", "DEC-002", "--reason", "The law changed.")
    dpack("supersede", "DEC-003", "--custom", "Any package manager", "--drop-rules")
    decide("Dates are UTC")
    dpack("revoke", decide("Came and went"))
    assert lines(report())[:11] == [
        "dpack: nothing is broken · 4 new or changed decisions · 1 accepted violation",
        "Decisions added, changed or ended",
        "Ended DEC-002 Loans are never deleted — Reason: The law changed.",
        "Changed DEC-001 No jwt",
        "Accepts 1 violation: src/app.py",
        "Changed DEC-003 Any package manager",
        "Was: No yarn",
        "Loses 1 rule: forbids any file named yarn.lock",
        "1 more",
        "Added DEC-004 Dates are UTC",
        "This change of 1 file touches 1 decision: 1 checked by a rule. Nothing checked 2 project-wide decisions.",
    ]


def test_only_newly_accepted_violations_count_and_a_narrowed_scope_shows(branch):
    write("a.py", "import jwt\n")
    dpack("accept", "DEC-001")
    report()
    git("branch", "-f", "main")
    write("b.py", "import jwt\n")
    dpack("accept", "DEC-001")
    dpack("rule", "DEC-002", "--paths", "src/loans/old/**")
    shown = lines(report())
    assert {"Accepts 1 violation: b.py", "Applies to src/loans/old/**, in place of src/loans/**"} <= set(shown)


def test_an_acceptance_still_shows_after_a_rebase_onto_another(branch, here, tmp_path):
    git("clone", "-q", "-b", "main", here, teammate := tmp_path / "teammate")
    write(teammate / "theirs.py", "import jwt\n")
    for command in (("accept", "DEC-001"), ("export",)):
        dpack("-C", teammate, *command)
    commit_all(teammate)
    write("ours.py", "import jwt\n")
    dpack("accept", "DEC-001")
    report()
    git("fetch", teammate, "main:main")
    git("rebase", "main")
    shown = dpack("check", "--since", "main", "--format", "markdown").out
    assert "Accepts 1 violation: ours.py" in lines(shown)


def test_a_moved_record_is_no_new_decision_and_a_deleted_one_fails(branch):
    moved, deleted, _ = sorted(Path("decisions").rglob("*-d_*.md"))
    moved.rename(moved.with_name(f"old-{moved.name}"))
    deleted.unlink()
    commit_all()
    shown = lines(dpack("check", "--since", "main", "--format", "markdown", code=1).out)
    assert shown[:3] == [
        "dpack: 1 violation",
        "Broken",
        f"{deleted}:1 This record was deleted. Restore it; dpack revoke ends a decision.",
    ]
    assert "Decisions added, changed or ended" not in shown


def test_outside_git_all_files_are_reported_on():
    decide("No jwt", {"forbid_import": ["jwt"]})
    write("a.py", "")
    shown = dpack("check", "--format", "markdown").out
    assert shown == "dpack: nothing is broken. The project has 1 decision: 1 checked by a rule.\n"


def test_a_very_large_and_hostile_change_fits_a_screen_and_a_comment_and_stays_text(branch):
    for number in range(40):
        text = f"{number} {HOSTILE} {'語_ a ' * 80}"
        decide(text, {"forbid": f"bad{number} ", "in": ["**"]}, options=["--reason", text, "--paths", "**"])
        write(f"{'@deep/' * 30}{number} `|<b>\n#1.txt", f"bad{number} {HOSTILE}\n" * 30)
    if sys.platform != "linux":
        pytest.skip("only Linux allows a name that is not Unicode")
    Path(os.fsdecode(b"\xff.py")).write_text("import jwt\n")
    markdown = report(code=1)
    page = rendered(markdown)
    assert len(markdown.encode()) < LONGEST_COMMENT
    assert lines(markdown)[0] == "dpack: 801 violations · 40 new or changed decisions"
    assert len(page.findall("ul//li")) <= 15
    assert "more are left out." in markdown
    ours = "body h3 p strong em ul li details summary"
    assert set(tags(page)) == set(ours.split())
    assert not LIVE.search(outside_code(page))


def chose(*things):
    """A reply with a choice for each line of a new file."""
    write("limits.txt", "".join(f"{thing} = 5\n" for thing in things))
    choices = [
        {
            "question": f"How many {thing}?",
            "chosen": f"Allow 5 {thing}",
            "alternatives": ["Ask @octocat"],
            "evidence": [{"path": "limits.txt", "line": line, "quote": f"{thing} = 5"}],
        }
        for line, thing in enumerate(things, 1)
    ]
    return {"verdicts": [], "choices": choices}


def test_choices_show_as_they_stand_and_in_a_clone_only_the_answered_ones():
    commit_all()
    git("checkout", "-qb", "work")
    dpack("check", "--reply", "-", stdin=json.dumps(chose("loans", "holds", "fines")))
    dpack("answer", "D-choice-001", "A")
    dpack("answer", "D-choice-002", "B")
    answered = {
        "Kept Allow 5 loans limits.txt:1",
        "Overturned Allow 5 holds limits.txt:2 — Decided instead: Ask @octocat",
    }
    here = lines(dpack("check", "--format", "markdown").out)
    assert here[2] == "Open Allow 5 fines limits.txt:3 — Other ways: Ask @octocat"
    assert set(here[3:5]) == answered
    in_a_clone = lines(report())
    assert in_a_clone[:2] == ["dpack: nothing is broken · 2 choices", "What the agent chose"]
    assert set(in_a_clone[2:4]) == answered


def test_a_model_in_the_same_run_brings_its_verdicts_and_the_choices(install):
    for text in ("Be brief", "Be polite", "Dates are UTC"):
        decide(text)
    dpack("export")
    commit_all()
    git("checkout", "-qb", "work")
    reply = chose("loans")
    reply["verdicts"] = [
        {"id": "DEC-001", "verdict": "kept", "why": "Short."},
        {"id": "DEC-002", "verdict": "broken", "why": "See #1.", "evidence": reply["choices"][0]["evidence"]},
        {"id": "DEC-003", "verdict": "untouched", "why": "No dates."},
    ]
    install("claude", reply)
    assert lines(report("--with", "claude", code=1))[:7] == [
        "dpack: 1 violation · 1 choice",
        "Broken",
        "DEC-002 Be polite",
        "limits.txt:1 loans = 5 breaks a decision, says claude, a model. See #1.",
        "What the agent chose",
        "Open Allow 5 loans limits.txt:1 — Other ways: Ask @octocat",
        "This change of 1 file touches 2 decisions: 2 judged by a model.",
    ]
