"""Decisions in git."""

import shutil
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from decisionpack.formats import decision_file
from decisionpack.formats.prompt import parse_prompts
from decisionpack.formats.text import decode
from decisionpack.ledger import Database, PersonLedger
from decisionpack.model import Actor, Answer
from tests.support import ask, commit_all, dpack, git, prompt, questions, snapshot, statuses, write

ID = "D-design-001"


def decide(topic, choice, *options):
    name = ask(prompt(topic), *options).json["id"]
    dpack("answer", name, choice, *options, code=0)


def test_two_clones_merge_without_conflict_and_rival_answers_become_a_question(here, tmp_path, monkeypatch):
    commit_all()
    git("clone", ".", tmp_path / "other")
    for folder, own, choice in ((tmp_path / "other", "mail", "A"), (here, "search", "B")):
        monkeypatch.chdir(folder)
        decide(own, "A")
        decide("both", choice)
        assert "2 decisions not exported" in dpack("list").err
        dpack("export", code=0)
        commit_all()
    git("pull", "--no-rebase", "--no-edit", tmp_path / "other", "main")
    assert "different answers" in dpack("check", code=1).out
    assert "CQ-001" in dpack("import", code=0).err
    assert "to 2 questions" in dpack("show", ID, code=2).err
    assert questions()["D-design-002"]["answer"]["imported"]

    dpack("answer", "CQ-001", "2", code=0)
    assert questions()["D-design-002"]["answer"]["text"] == "Use PostgreSQL"
    dpack("export", code=0)
    shutil.copytree("decisions", tmp_path / "other/decisions", dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "other")
    dpack("import", code=0)
    assert questions()["D-design-002"]["answer"]["text"] == "Use PostgreSQL"
    assert dpack("list", "--json").json["questions"] == []


def test_records_are_immutable_and_a_missing_one_deletes_nothing():
    decide("search", "A")
    dpack("export", code=0)
    before = {file: content for file, content in snapshot("decisions").items() if file.name != "README.md"}
    dpack("supersede", ID, "B", code=0)
    dpack("export", code=0)
    assert before.items() < snapshot("decisions").items()
    dpack("import", "--db", "other.db", code=0)
    dpack("export", "--db", "other.db", "--out", "copy", code=0)
    assert sorted(snapshot("copy").values()) == sorted(file.read_bytes() for file in Path("decisions").glob("*-d_*"))
    assert "no plan is here" in dpack("scan", code=2).err
    shutil.rmtree("decisions")
    dpack("import", code=0)
    assert statuses() == {ID: "answered"}


def resealed(text):
    record = decision_file.parse(decode(text.encode(), "x"))
    return decision_file.render(record.but(decision=record.decision.but(label="Use files")))


@pytest.mark.parametrize(
    ("change", "code", "message"),
    [
        (lambda text: "\ufeff" + text.replace("\n* ", "\n- ").replace("\n", "\r\n"), 0, ""),
        (lambda text: text.replace("Use SQLite", "Use files"), 2, "was edited"),
        (resealed, 2, "known with other content"),
        (lambda text: text.replace("decisionpack: 1", "decisionpack: 99"), 2, "Upgrade decisionpack"),
        (lambda text: "<<<<<<< ours\n" + text, 2, "conflict markers"),
        (lambda text: "Notes\n" + text, 2, "not a decision record"),
    ],
)
def test_a_changed_record_is_an_error_and_a_reformatted_one_is_not(change, code, message):
    decide("search", "A")
    dpack("export")
    (file,) = Path("decisions").rglob("*-d_*.md")
    write(file, change(file.read_text()))
    assert message in dpack("import", code=code).err
    assert message in dpack("import", file.rename("RECORD.MD"), code=code).err


def test_exporting_a_log_never_drops_what_the_file_holds():
    decide("search", "A")
    dpack("export", "--format", "sdp-log", "--out", "log.yaml", code=0)
    assert (
        "would be lost" in dpack("export", "--format", "sdp-log", "--out", "log.yaml", "--db", "empty.db", code=2).err
    )


@given(st.text(min_size=1, max_size=30).map("x{}".format) | st.just("<script>x</script>\n---\n# [a](b) ![c](d) `e`"))
def test_any_text_survives_a_record_and_stays_text(person, text):
    (entry,) = person.ask(parse_prompts(prompt(text), "x", str))
    person.answer([Answer(question=entry.uid, text=text, reason=text)]) if entry.is_open else None
    record = person.records()[-1]
    written = decision_file.render(record)
    assert decision_file.parse(decode(written.encode(), "x")) == record
    tokens = MarkdownIt().parse(written.split("\n---\n", 1)[1])
    assert {child.type for token in tokens for child in token.children or ()} == {"text"}


NAMES = count()


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1), st.sampled_from("ABR")), min_size=1, max_size=7),
    st.randoms(),
)
def test_import_is_a_set_union_in_any_order(tmp_path, steps, chance):
    def standing(ledger):
        contests = {entry.question.fingerprint for entry in ledger.entries()}
        return {
            entry.question.fingerprint: entry.decision for entry in ledger.entries(["answered", "revoked"])
        }, contests

    with closing(Database(tmp_path / "shared.db")) as database:
        *clones, one, other = (
            PersonLedger(database, f"p{next(NAMES)}", Actor(name="x", channel="test")) for _ in range(4)
        )
        for clone, topic, action in steps:
            ledger = clones[clone]
            (entry,) = ledger.ask(parse_prompts(prompt(f"topic{topic}"), "x", str))
            answer = Answer(question=entry.uid, choice=action.replace("R", "A"))
            ledger.answer([answer]) if entry.is_open else ledger.revoke(
                entry.uid
            ) if action == "R" else ledger.supersede(answer)
        records = [record for ledger in clones for record in ledger.records()]
        one.import_records(records)
        for record in chance.sample(records * 2, 2 * len(records)):
            other.import_records([record])
        assert standing(one) == standing(other)
