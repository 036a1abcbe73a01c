"""The node registry, the tracker and the validation criteria."""

from pathlib import Path

import pytest

from decisionpack.errors import InputError
from decisionpack.formats import keymap
from decisionpack.formats.text import write_atomically
from decisionpack.pack.nodes import Nodes
from decisionpack.pack.run import PackRun
from decisionpack.plans.sources import Sources
from decisionpack.project import Project
from tests.support import OUT, dpack, output, write, write_plan


@pytest.fixture
def run(example):
    dpack("run", "--answers", "answers.json", code=0)
    project = Project.find(example)
    run = PackRun(project, project.as_agent("dpack", "run"), Sources(example))
    run.prepare()
    yield run
    project.close()


def test_nodes_use_compressed_keys_and_reject_all_others(run):
    assert run.nodes.read("traceability")["ch"][1]["gp"][0]["gt"] == "missing_endpoint"
    data = run.nodes.read("gaps_questions")
    assert data["qs"][0]["sg"] == {"si": "US-RIDE-003", "gt": "missing_endpoint", "sv": "critical"}
    assert keymap.expand("gaps_questions", data) == output("gaps_questions")
    data["qs"][0]["op"][0]["label"] = "A full name"
    with pytest.raises(InputError, match=r"gaps_questions\.qs\.op: unknown key 'label'"):
        run.nodes.write("gaps_questions", data)
    with pytest.raises(InputError, match="can't be written"):
        run.nodes.write("traceability", {})


def test_the_run_reads_and_writes_through_the_registry(example, monkeypatch):
    read, written = Nodes.read, []
    monkeypatch.setattr(Nodes, "read", lambda self, node: {"fs": []} if node == "findings" else read(self, node))
    monkeypatch.setattr(Nodes, "write", lambda self, node, data: written.append((node, len(data["qs"]))))
    dpack("run", code=3)
    assert written == [("gaps_questions", 3), ("conflicts_questions", 1)]
    assert not (OUT / "gaps_questions.json").exists()


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data["gd"][0].update(so="B"),
        lambda data: data["cd"].pop(),
        lambda data: data["cd"].append(data["cd"][0]),
        lambda data: data.update(db="auto"),
        lambda data: data["sm"].update(tq=1),
    ],
)
def test_decisions_can_only_be_written_as_a_person_gave_them(run, change):
    data = run.nodes.read("decisions")
    run.nodes.write("decisions", data)
    change(data)
    with pytest.raises(InputError, match="decisions: "):
        run.nodes.write("decisions", data)


def test_the_tracker_gives_the_active_modules(run):
    assert run.tracker.read(["md.a"]) == {"md": {"a": ["riders", "stations", "rides", "billing"]}}
    with pytest.raises(InputError, match=r"'md\.x'"):
        run.tracker.read(["md.x"])


@pytest.mark.parametrize(
    ("criterion", "node", "change"),
    [
        ("V-1", "gaps_questions", lambda file: file["questions"].pop(0)),
        ("V-2", "conflicts_questions", lambda file: file["questions"].pop(0)),
        ("V-3", "gaps_questions", lambda file: file["questions"][0]["options"].pop()),
        ("V-4", "gaps_questions", lambda file: file["questions"][0]["options"][0].update(impact=" ")),
        ("V-5", "decisions", lambda file: file["gap_decisions"][0].update(question_id="GQ-077")),
        ("V-5", "decisions", lambda file: file["gap_decisions"][0].update(selected_option="E")),
        ("V-6", "decisions", lambda file: file["summary"].update(total_gap_decisions=9)),
        ("V-7", "conflicts_questions", lambda file: file["questions"][0].update(context="")),
    ],
)
def test_validate_reports_a_broken_criterion(run, criterion, node, change):
    dpack("validate", ".", code=0)
    document = output(node)
    change(document)
    write(OUT / f"{node}.json", document)
    assert criterion in dpack("validate", ".", code=1).out
    assert criterion in dpack("validate", OUT, code=1).out


def test_validate_wants_decisions_for_an_empty_pack():
    write_plan()
    assert "Run `dpack run`" in dpack("validate", code=2).err
    dpack("run", code=0)
    (OUT / "decisions.json").unlink()
    assert "V-8" in dpack("validate", code=1).out


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (4, b"old")])
def test_a_busy_file_is_retried_three_times_and_never_half_written(monkeypatch, refusals, content):
    path, replace, left = write("file", b"old"), Path.replace, iter(range(refusals))

    def busy(self, target):
        if next(left, None) is not None:
            raise PermissionError(13, "Permission denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", busy)
    try:
        write_atomically(path, b"new")
    except InputError as error:
        assert "earlier file is unchanged" in str(error)
    assert [file.read_bytes() for file in Path().iterdir()] == [content]
