"""Layouts, the checks across documents, and bad input."""

from pathlib import Path

import pytest

from decisionpack.limits import MAX_DOCUMENT_BYTES
from decisionpack.plans.sources import Sources
from tests.support import OUT, dpack, gap, output, questions, scan, snapshot, statuses, write, write_plan

MARKER = "- FR-1: MUST [NEEDS CLARIFICATION: {}?]\n"
FEATURE = Path("specs/001-shop")


def adr(number, status, title="Use Redis"):
    write(
        f"docs/log/{number:04}-x.md",
        f"# {number}. {title}\n\n## Status\n\n{status}\n\n## Decision\n\nWe will {title}.\n",
    )


def contract(*operations):
    paths = "".join(f"  {path}:\n    {method}: {{}}\n" for method, path in map(str.split, operations))
    write(
        FEATURE / "contracts/any-name.yml",
        f"openapi: 3.0.0\nservers: [{{url: 'https://x.test/shop'}}]\npaths:\n{paths}",
    )


def test_several_layouts_are_read_at_once_and_scan_writes_nothing(here):
    write_plan([gap("GET /a")])
    for number, file in enumerate(
        [FEATURE / "spec.md", ".kiro/specs/cart/design.md", "openspec/changes/tax/design.md"]
    ):
        write(file, MARKER.format(f"thing{number}"))
    for file in (
        "openspec/changes/archive/old/design.md",
        ".specify/templates/spec.md",
        "specs/002-old/spec.md",
        "README.md",
    ):
        write(file, MARKER.format("not this"))
    write(".gitignore", "002-*/\n")
    adr(1, "Proposed")
    before = snapshot(here)
    assert sorted(item["module"] for item in scan()) == ["001-shop", "cart", "log", "shop", "tax"]
    assert snapshot(here) == before


def test_ids_survive_edits_elsewhere_and_scan_marks_what_is_decided():
    write(FEATURE / "spec.md", MARKER.format("red or blue") + "- Sold in [NEEDS CLARIFICATION: which lands?]\n")
    dpack("run", code=3)
    dpack("answer", "CQ-001", "B", code=0)
    write(FEATURE / "spec.md", "# New title\n\n" + (FEATURE / "spec.md").read_text())
    assert [(item["decided"], item["id"]) for item in scan()] == [(True, "CQ-001"), (False, None)]
    dpack("run", "--answers", write("a.json", {"CQ-002": {"custom": "All"}}), code=0)
    assert output("decisions")["summary"]["total_conflict_decisions"] == 2
    dpack("validate", code=0)


def test_named_markdown_is_a_plan_and_stays_part_of_the_projects(specs):
    write("docs/prd.md", "# PRD\n## Open questions\n- Who pays?\n")
    assert [item["locations"] for item in scan("docs/prd.md")] == [["docs/prd.md:3"]]
    assert [item["locations"] for item in scan("docs")] == [["prd.md:3"]]
    dpack("run", "docs/prd.md", code=3)
    dpack("run", code=3)
    assert "Who pays" in (OUT / "conflicts_questions.json").read_text()
    dpack("run", "docs/prd.md", code=3)
    assert set(statuses().values()) == {"pending"}
    dpack("answer", "CQ-001", "--custom", "We do", code=0)
    assert output("decisions")["summary"]["total_questions"] == 1


@pytest.mark.parametrize(
    ("cited", "uncovered", "dangling"),
    [
        ("_Requirements: 1.1, 1.10, 2_", [f"1.{n}" for n in range(2, 10)], []),
        ("**Validates: Requirements 1.1-1.10**", ["2.1", "2.2"], []),
        ("_要件: 1.1〜2.1、2.5_", ["2.2"], ["2.5"]),
        ("_Requisitos: REQ-1,\n    2.2 y 3.1_\n  - _Design: 2.1_", ["2.1"], ["3.1"]),
        ("_Requirements: All_\n  - _Requirements: 1_", ["2.1", "2.2"], []),
        ("Use TLS 1.3", [], []),
    ],
)
def test_kiro_criteria(cited, uncovered, dangling):
    sections = (
        f"### Anforderung {n}\n\n#### Kriterien\n\n" + "".join(f"{i}. Same words\n" for i in range(1, count + 1))
        for n, count in ((1, 10), (2, 2))
    )
    write(".kiro/specs/a/requirements.md", "\n".join(sections))
    write(".kiro/specs/a/tasks.md", f"- [ ] 1. Build\n  - {cited}\n")
    assert [item["refs"] for item in scan(kind="uncovered")] == ([uncovered] if uncovered else [])
    assert [ref for item in scan(kind="dangling") for ref in item["refs"]] == dangling


def test_endpoints_are_compared_after_normalising_and_one_prefix_is_one_question():
    contract("get /carts/{id}", "post /carts", "get /tax", "put /fees")
    write(
        FEATURE / "tasks.md",
        "- GET /shop/carts/:cartId\n- POST /api/carts\n- T9 DELETE /carts/[id]\n- GET /admin/tax\n- PUT /admin/fees\n",
    )
    assert sorted((item["kind"], item["refs"], len(item["locations"])) for item in scan()) == [
        ("finding", [], 3),
        ("missing_endpoint", ["DELETE /carts/[id]"], 1),
    ]


@pytest.mark.parametrize(("named", "raised"), [(4, 1), (1, 0)])
def test_orphans_entities_and_stories_need_most_siblings_to_match(named, raised):
    things = ["cart", "order", "gift", "coupon", "parcel"]
    contract(*(f"get /{thing}" for thing in things))
    stories = "".join(f"### User Story {n} - {thing}\n" for n, thing in enumerate(things))
    write(FEATURE / "spec.md", f"{stories}### Key Entities\n" + "".join(f"- **{thing}**: x\n" for thing in things))
    write(FEATURE / "data-model.md", " ".join(things[:named]))
    write(FEATURE / "tasks.md", "".join(f"- [US{n}] GET /{thing}\n" for n, thing in enumerate(things[:named])))
    assert (
        sorted(item["kind"] for item in scan())
        == ["missing_db_model", "orphan_endpoint", "story_without_task"] * raised
    )


def test_unresolved_rows_of_an_analyze_report():
    write(FEATURE / "tasks.md", "- Build it")
    write(
        FEATURE / "analysis.md",
        "| ID | Category | Severity | Location(s) | Summary | Recommendation |\n|-|-|-|-|-|-|\n"
        '| A1 | Ambiguity | HIGH | spec.md | "Fast" is vague | Set a limit of 200 ms |\n'
        "| A2 ✅ | Ambiguity | LOW | spec.md | Fixed since | - |\n"
        "| C1 | Coverage | HIGH | spec.md | Exports have no task | None |\n",
    )
    dpack("run", code=3)
    (asked,) = questions().values()
    assert (asked["source"]["ref"], asked["severity"], asked["options"][0]["label"]) == (
        "A1",
        "critical",
        "Set a limit of 200 ms",
    )


def test_undecided_and_contradictory_records():
    for number, status in enumerate(
        [
            "Pending",
            "Accepted",
            "Accepted\n\nSupersedes [2](2.md)",
            "Partly superseded",
            "Rejected",
            "Accepted, rejected",
        ],
        1,
    ):
        adr(number, status)
    write("docs/log/0007-madr.md", "---\nstatus: 'proposed'\n---\n# Use Kafka\n## Decision Outcome\nKafka.\n")
    assert [item["refs"][0] for item in scan(kind="undecided")] == ["ADR 1", "ADR 2", "ADR 6", "ADR 7"]


def test_statements_leave_out_what_the_plan_does_not_assert(specs):
    adr(1, "Accepted", "use Valkey")
    adr(2, "Superseded by 1", "use Memcached")
    write(
        "specs/001-recipes/data-model.md",
        "## Recipe\n### Fields\n- `title`: string, required\n## Examples\n- It MUST be Soup\n",
    )
    said = " ".join(statement.text for statement in Sources(Path()).read().statements)
    assert all(
        words in said
        for words in ("5 MB", "Testing: Vitest", "Only the household", "Valkey", "Recipe.title has the type string")
    )
    assert not any(words in said for words in ("MongoDB", "Memcached", "Soup", "offline", "the bin for"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_document_as_really_saved(encoding):
    write(FEATURE / "spec.md", ("# Größen\n\n" + MARKER.format("Größe")).replace("\n", "\r\n").encode(encoding))
    done = dpack("scan", "--json", code=0)
    assert [(item["text"], item["locations"]) for item in done.json["items"]] == [("Größe?", [f"{FEATURE}/spec.md:3"])]
    assert ("was repaired" in done.err) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("contracts/api.yaml", "openapi: 3.0.0\npaths: [\n"),
        ("plan.md", "x" * (MAX_DOCUMENT_BYTES + 1)),
        ("plan.md", b"\x89PNG\0\0\0"),
    ],
    ids=lambda _: "",
)
def test_an_unreadable_file_is_named_and_the_rest_is_read(specs, file, content):
    dpack("run", code=3)
    before = statuses()
    write(f"specs/001-recipes/{file}", content)
    assert file in dpack("scan", code=1).err
    assert len(scan(kind="open_question", code=1)) == 3
    dpack("run", "--answers", write("a.json", {name: "A" for name in before if name != "GQ-001"}), code=1)
    assert statuses()["GQ-001"] == "pending"
    assert not (OUT / "decisions.json").exists()


def test_binary_files_and_links_do_no_harm(specs, tmp_path):
    before = scan()
    write("specs/001-recipes/photo.png", b"\0\xff" * 99)
    Path("specs/001-recipes/loop").symlink_to("..")
    Path("specs/001-recipes/self.md").symlink_to("self.md")
    Path("specs/001-recipes/outside.md").symlink_to(write(tmp_path / "secret.md", MARKER.format("secret")))
    assert scan() == before


def test_a_folder_with_no_plan_says_what_was_looked_for():
    write("README.md", "# Hello")
    for arguments in (["scan"], ["scan", "."], ["run"]):
        assert "Looked for spec-kit" in dpack(*arguments, code=2).err
