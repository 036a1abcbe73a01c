"""Finding the plan from the top of a repository."""

import pytest

from tests.support import dpack, scan, write

TEXT = "# Orchard\n\n## Open Questions\n\n- Who picks the late apples?\n"


def read():
    return dpack("scan", "--json").json


@pytest.mark.parametrize(
    ("file", "module"),
    [
        ("docs/prd/epic-1.md", "prd"),
        ("_bmad-output/planning-artifacts/prd.md", "prd"),
        (".planning/phases/02-harvest/02-CONTEXT.md", "02-harvest"),
        ("docs/superpowers/specs/2026-01-05-harvest.md", "2026-01-05-harvest"),
        (".taskmaster/docs/prd.txt", "prd"),
        ("agent-os/specs/harvest/spec.md", "harvest"),
        ("conductor/tracks/harvest/plan.md", "harvest"),
        (".claude/plans/harvest.md", "harvest"),
        ("docs/rfcs/harvest.md", "harvest"),
        ("docs/harvest-design.md", "harvest-design"),
        (".kiro/specs/bruises/bugfix.md", "bruises"),
        ("openspec/specs/fruit/apples/spec.md", "fruit/apples"),
        ("specs/004-templates/spec.md", "004-templates"),
        ("specs/vendor/spec.md", "vendor"),
        ("specs/fixtures/spec.md", "fixtures"),
        ("specs/005-収穫\u3000計画/spec.md", "005-収穫\u3000計画"),
    ],
)
def test_a_plan_is_found(file, module):
    write(file, TEXT)
    assert [(item["module"], item["locations"]) for item in scan()] == [(module, [f"{file}:5"])]


@pytest.mark.parametrize(
    "file",
    [
        ".planning/phases/02-harvest/02-01-SUMMARY.md",
        "conductor/archive/pruning/plan.md",
        "docs/plans/archive/pruning.md",
        "tests/fixtures/specs/001-a/spec.md",
    ],
)
def test_logs_archives_and_test_data_are_named_and_not_read(file):
    write("docs/prd.md", "# Orchard\n")
    write(file, TEXT)
    found = read()
    assert (found["items"], found["paths"], list(found["not_read"])) == ([], ["docs/prd.md"], [file])


def test_a_manual_is_no_plan_and_a_likely_plan_elsewhere_is_named():
    write("docs/prd.md", "# Orchard\n")
    write("docs/installing.md", "# Installing\n\nThe port is TBD.\n")
    write("app/harvest-plan.md", TEXT)
    assert read()["paths"] == ["docs/prd.md"]
    assert "Not read, but may be plans: app/harvest-plan.md." in dpack("scan").err


def test_the_settings_add_a_layout():
    write("decisionpack.toml", '[[layouts]]\nname = "ours"\nfeatures = ["work/*/"]\nhistory = ["work/*/log.md"]\n')
    write("work/harvest/ideas.md", TEXT)
    write("work/harvest/log.md", TEXT.replace("late", "early"))
    assert [(item["module"], item["text"]) for item in scan()] == [("harvest", "Who picks the late apples?")]


def test_a_layout_without_a_name_is_refused():
    write("decisionpack.toml", '[[layouts]]\nfeatures = ["work/*/"]\n')
    error = dpack("scan", code=2).err
    assert "decisionpack.toml" in error
    assert "name" in error


def test_a_plan_that_breaks_the_constitution_is_critical():
    write(".specify/memory/constitution.md", "# Constitution\n\n## Storage\n\nAll data MUST be stored in PostgreSQL.\n")
    write("specs/001-orchard/plan.md", "# Plan\n\n## Technical Context\n\n**Storage**: MongoDB\n")
    assert [(item["kind"], item["severity"]) for item in scan()] == [("conflict", "critical")]


@pytest.mark.parametrize(("section", "conflicts"), [("MODIFIED", 0), ("ADDED", 1)])
def test_a_changed_requirement_replaces_the_one_that_it_names(section, conflicts):
    requirement = "### Requirement: Crate holds\n\nA crate hold SHALL expire after {} minutes.\n"
    write("openspec/specs/crates/spec.md", "## Requirements\n\n" + requirement.format(10))
    write("openspec/changes/longer/specs/crates/spec.md", f"## {section} Requirements\n\n" + requirement.format(45))
    assert len(scan(kind="conflict")) == conflicts


def test_a_record_without_a_status_states_its_outcome():
    write(
        "docs/decisions/0003-tests.md",
        "# Test runner\n\n## Considered Options\n\n- Jest\n- Vitest\n\n"
        '## Decision Outcome\n\nChosen option: "Vitest", because it is quick.\n',
    )
    write("specs/001-orchard/plan.md", "# Plan\n\n## Technical Context\n\n**Testing**: Jest\n")
    assert [item["kind"] for item in scan()] == ["conflict"]


def test_one_cause_in_kiro_citations_is_one_question():
    criteria = "#### Acceptance Criteria\n\n1. WHEN a\n2. WHEN b\n3. WHEN c\n"
    write(".kiro/specs/a/requirements.md", "".join(f"### Requirement {n}\n\n{criteria}\n" for n in (1, 2, 3)))
    write(
        ".kiro/specs/a/tasks.md",
        "- [ ] 1. Pick\n  - _Requirements: 1.1, 2.1, 9.1_\n- [ ] 2. Pack\n  - _Requirements: 9.2, 9.3_\n",
    )
    assert sorted((item["kind"], item["severity"], item["refs"]) for item in scan()) == [
        ("dangling", "warning", ["9.1", "9.2", "9.3"]),
        ("uncovered", "info", ["1.2", "1.3", "2.2", "2.3"]),
        ("uncovered", "warning", ["3.1", "3.2", "3.3"]),
    ]


def test_work_that_went_ahead_settles_only_what_had_a_recommendation():
    text = f"{TEXT}  - Recommendation: the neighbours\n- Who prunes in March?\n"
    write(".planning/phases/02-harvest/02-RESEARCH.md", text)
    assert len(scan()) == 2
    write(".planning/phases/02-harvest/02-01-SUMMARY.md", "Done.")
    assert [item["text"] for item in scan()] == ["Who prunes in March?"]
    assert "the neighbours" in read()["set_aside"][0]["why"]


def test_a_plan_with_a_stray_nul_is_named_and_not_passed_over():
    write("docs/prd.md", f"{TEXT}\0")
    assert "docs/prd.md" in dpack("scan", code=1).err
