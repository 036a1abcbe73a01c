"""Only what changed is assigned, in parts, and in few bytes."""

import json
import os
import re
import time
from pathlib import Path

import jsonschema

from decisionpack.assignments.review.assignment import PlanReview
from decisionpack.assignments.review.reply import SCHEMA, Defect, Point, Settled
from tests.review.loans import API, SPEC, assigned, assignment, cite, point, reply
from tests.support import ask, dpack, finish, prompt, start, write


def test_every_document_is_assigned_and_then_only_what_changed():
    others = ["specs/001-loans/quickstart.md", "specs/001-loans/contracts/loans.graphql", "specs/002-fees/spec.md"]
    for file in (*others, "README.md"):
        write(file, "Words")
    write("specs/001-loans/contracts/logo.png", b"\x89PNG\0\0")
    assert sorted(assigned()) == sorted([SPEC, API, *others])
    reply()
    assert sorted(assigned()) == sorted(others)
    reply(read=others)
    write(SPEC, Path(SPEC).read_bytes().replace(b"\n", b"\r\n"))
    assert assigned() == []
    assert len(assigned("--again")) == 5

    write(others[0], "Other words")
    handed = assignment()
    assert handed["documents"] == [{"path": others[0]}]
    assert {one["path"] for one in handed["context"]} == {SPEC, API, others[1]}


def test_an_edit_during_the_reading_is_still_to_be_read():
    as_of = assignment()["as_of"]
    os.utime(write(API, "openapi: 3.0.0"), (time.time(), time.time()))
    assert API in reply(as_of=as_of)["warnings"][0]
    assert assigned() == [API]


def test_no_surface_lets_an_unreviewed_plan_pass_for_an_all_clear(serve):
    write(SPEC, "# Loans")
    server = serve()

    def said():
        with server.client(follow_redirects=True) as client:
            pages = [client.get(server.sign_in).text, client.get("/overview").text]
        return [dpack("scan").err, dpack("run").err, dpack("doctor").out, *pages]

    assert all("No model has reviewed 2 of 2 documents" in text for text in said())
    reply()
    assert not any("No model has reviewed" in text for text in said())


def test_a_large_plan_is_read_in_parallel_parts_that_keep_features_together():
    for feature in range(2, 6):
        for name in ("spec.md", "plan.md"):
            write(f"specs/00{feature}-x/{name}", "```\n" + "Some words.\n" * 5000 + "```\n")
    handed = assignment()
    assert handed["parts"] == [1, 2]
    assert len({(Path(one["path"]).parts[1], one["part"]) for one in handed["documents"]}) == 5
    replies = [write(f"{part}.json", {"read": assigned("--part", part), "points": []}) for part in (1, 2)]
    assert [finish(process).code for process in [start("review", "--reply", file) for file in replies]] == [0, 0]
    assert assigned() == []
    assert "no part 3" in dpack("review", "--part", 3, code=2).err


def test_the_assignment_stays_small_and_names_every_question():
    write(SPEC, "## Open Questions\n" + "".join(f"- Who pays for tool{n} and its case{n}?\n" for n in range(30)))
    ask([prompt(f"part{n}") for n in range(90)])
    dpack(
        "run",
        "--answers",
        write("a.json", {f"D-design-{n:03}": {"custom": "Words " * 40} for n in range(1, 91)}),
        code=3,
    )
    sent = dpack("review", "--json").out
    assert len(sent.encode()) <= 12_000 + Path(SPEC).stat().st_size // 10
    handed = json.loads(sent)
    assert (len(handed["questions"]), bool(handed["decisions"]), "more_decisions" in handed) == (30, True, True)


def test_leads_are_what_the_rules_only_suspect():
    write(
        SPEC,
        "- FR-1: Members MUST be able to renew a tool\n\n## Other\n\n- FR-2: Members MUST NOT renew a tool\n",
    )
    assert assignment()["leads"] == [[f"{SPEC}:1", f"{SPEC}:5"]]


def test_the_schema_and_the_example_agree_with_what_is_accepted():
    example = json.loads(re.search(r"```json\n(.*)```", PlanReview.instructions(), re.DOTALL)[1])
    for data in (example, {"read": [], "points": [point()]}):
        jsonschema.validate(data, SCHEMA)
        assert Point.model_validate(data["points"][0]).options
    for key, shape in (("points", Point), ("settled", Settled)):
        assert SCHEMA["properties"][key]["items"]["properties"].keys() == shape.model_fields.keys()
    assert Defect.model_validate(example["mends"][0]).evidence


def test_each_part_can_quote_the_rest_from_its_outline():
    filler = "".join(f"Words about shelf{number}.\n" for number in range(8000))
    other, rival = "specs/003-desk/spec.md", "- A tool is due after 30 days."
    write("specs/002-shelves/spec.md", f"# Shelves\n{filler}")
    write(other, f"# Desk\n{filler.replace('shelf', 'drawer')}{rival}\n")
    handed = assignment("--part", 1)
    assert {"1: # Desk", f"8002: {rival}"} <= set(handed["outline"][other])
    assert list(handed["outline"]) == [other]
    assert len(json.dumps(handed["outline"])) <= Path(other).stat().st_size // 10
    across = point(cite("due after 14 days"), cite("due after 30 days", 8002, other), kind="conflict")
    assert reply(across, options=["--part", 1])["accepted"][0]["new"]
    assert "outline" not in assignment()
