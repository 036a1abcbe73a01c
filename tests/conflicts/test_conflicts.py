"""The conflict detector, alone and inside a run."""

import pytest

from tests.mcp_client import connect
from tests.support import (
    ask,
    commit_all,
    decide,
    dpack,
    finding,
    hook,
    prompt,
    questions,
    scan,
    statuses,
    write,
    write_plan,
)


def detect(*texts, options=()):
    statements = [{"id": f"s{n}", "module": f"m{n}", "text": text} for n, text in enumerate(texts)]
    done = dpack("conflicts", write("statements.json", {"statements": statements}), "--json", *options, code=(0, 1))
    assert done.code == bool(done.json["conflicts"])
    return done.json


def feature(name, *lines):
    write(f"specs/{name}/plan.md", "## Technical Context\n" + "".join(f"- {line}\n" for line in lines))


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("Requests carry a JWT.", "We assume session cookies.", "security"),
        ("Invoices are stored in MySQL.", "Invoices are stored in MongoDB.", "architectural"),
        ("A gift card expires after 12 months.", "Gift cards are valid for two years.", "flow"),
        (
            "Avatar uploads over 2 MB are rejected.",
            "Users must be able to upload an avatar of up to 5 MB.",
            "flow",
        ),
        (
            "The export API allows 60 requests per minute.",
            "The export API allows 5 requests per second.",
            "integration",
        ),
        ("A phone number is optional at checkout.", "Checkout requires a phone number.", "data_model"),
        ("A parcel's state is one of NEW or SENT.", "Parcels are listed with state = 'LOST'.", "data_model"),
        ("order_id is a UUID.", "order_id: bigint.", "data_model"),
        (
            "Refunds are started with POST /refunds.",
            "The only way to start a refund is PUT /orders/{id}/refund.",
            "integration",
        ),
        ("The signup event holds user_name.", "We read userName from the signup event.", "naming"),
    ],
)
def test_a_conflict(one, other, kind):
    (found,) = detect(one, other)["conflicts"]
    assert (found["a"], found["b"]) == ("s0", "s1")
    assert found["conflict_type"] == kind


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("We cache pages in Redis.", "Orders are stored in PostgreSQL."),
        ("Invoices are stored in MySQL.", "Chat history lives in MongoDB."),
        ("Production mail goes through SendGrid.", "In staging, mail goes through Mailgun."),
        ("A gift card expires after 24 months.", "Gift cards expire after two years."),
        ("A display name has at least 3 characters.", "A display name has at most 30 characters."),
        ("Trial accounts keep logs for 7 days.", "Enterprise accounts keep logs for 90 days."),
        ("Payments go through Stripe.", "We evaluated Adyen for payments and rejected it."),
        ("We are moving from Jest to Vitest.", "Tests run on Vitest."),
        ("Order.id is a UUID.", "Product.id is an integer."),
        ("Orders are listed with GET /orders.", "Orders are created with POST /orders."),
        ("Guests cannot edit the price list.", "Admins can edit the price list."),
    ],
)
def test_a_look_alike(one, other):
    assert detect(one, other)["conflicts"] == []


def test_the_catalogue_can_be_extended():
    texts = "Labels print on Zebra.", "We bought Dymo."
    assert detect(*texts)["conflicts"] == []
    write("decisionpack.toml", '[catalogue]\n"label printer" = ["Zebra", "Dymo"]')
    assert "label printer" in detect(*texts)["conflicts"][0]["why"]


def test_a_bad_statements_file():
    assert "statements[0].text" in dpack("conflicts", write("s.json", {"statements": [{"id": 1}]}), code=2).err


def test_two_contracts_are_compared():
    for name, path, kind in (("001-a", "/carts", "integer"), ("002-b", "/baskets", "string")):
        feature(name)
        paths = {path: {"post": {"operationId": "createCart"}}}
        schemas = {"Cart": {"properties": {"total": {"type": kind}}}}
        write(
            f"specs/{name}/contracts/api.json", {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}
        )
    assert sorted(one["conflict_type"] for one in dpack("conflicts", "--json", code=1).json["conflicts"]) == [
        "data_model",
        "integration",
    ]


def test_three_modules_that_disagree_are_one_question():
    for name, runner in (("001-a", "Vitest"), ("002-b", "Jest"), ("003-c", "Vitest")):
        feature(name, f"Testing: {runner}")
    dpack("run", code=3)
    (asked,) = questions().values()
    assert [option["claims"][0]["value"] for option in asked["options"]] == ["Vitest", "Jest"]
    assert "specs/002-b/plan.md:2: Testing: Jest" in asked["context"]
    assert asked["recommendation"]["reason"] == "Most modules already do: 001-a and 003-c."


def test_a_dismissed_pair_is_never_raised_again():
    feature("001-a", "Testing: Vitest")
    feature("002-b", "Testing: Jest")
    dpack("run", code=3)
    dpack("answer", "CQ-001", "--not-an-issue", code=0)
    feature("002-b", "Language: TypeScript", "Testing: Jest")
    dpack("run", code=0)
    dpack("conflicts", code=0)
    feature("003-c", "Testing: Jest")
    assert [item["modules"] for item in scan() if not item["decided"]] == [["001-a", "003-c"]]


def kinds_and_notes(code):
    report = dpack("check", "--json", code=code).json
    return [found["kind"] for found in report["violations"]], [note for note in report["notes"] if "against" in note]


@pytest.mark.parametrize(
    "line",
    [
        "Jest must not be used for testing.",
        "Testing: Jest is forbidden",
        "We MUST NOT use Mocha, Jest or Ava.",
        "Testing: Vitest, not Jest",
        "Forbidden: Jest",
        "Testing: Jest (to be removed)",
        "Reviewers MUST flag any import of Jest.",
        "The Jest snapshots MUST be converted.",
    ],
)
def test_a_mention_of_a_rival_fails_no_check_and_stops_no_agent(line):
    commit_all()
    decide("Use Vitest, not Jest")
    feature("001-a", line)
    assert (kinds_and_notes(code=0)[0], scan(), hook("Stop")) == ([], [], None)


@pytest.mark.parametrize(
    ("decided", "line"),
    [
        ("Use Vitest, not Jest", "**Testing**: Jest 29 with Testing Library, Cypress for the browser"),
        ("Use Vitest, not Jest", "FR-007: All tests MUST use Jest."),
        ("Use Vitest, not Jest", "Use Jest instead of Vitest"),
        ("Use PostgreSQL as the database", "Storage: MongoDB 7 (via Mongoose)"),
    ],
)
def test_a_named_choice_fails_a_check_and_stops_an_agent(decided, line):
    commit_all()
    decide(decided)
    feature("001-a", line)
    assert kinds_and_notes(code=1) == (["contradiction"], [])
    assert hook("Stop")["decision"] == "block"


def test_a_choice_for_another_purpose_conflicts_with_nothing():
    decide("Use PostgreSQL as the database")
    feature("001-a", "Analytics database: MongoDB")
    feature("002-b", "Use SQLite for the offline copy")
    assert (kinds_and_notes(code=0)[0], scan()) == ([], [])


def test_a_match_of_wording_is_a_note_and_a_possible_conflict():
    name = decide("Sessions expire after 30 minutes")
    feature("001-a", "Sessions MUST expire after 8 hours.")
    note = f"specs/001-a/plan.md:2: “Sessions MUST expire after 8 hours.” may go against {name}: Sessions expire after"
    assert kinds_and_notes(code=0) == ([], [f"{note} 30 minutes"])
    found = dpack("conflicts", "--json", code=0).json
    assert ([pair["b"] for pair in found["possible"]], scan()) == ([name], [])


@pytest.mark.parametrize("others", [54, 55, 400])
def test_the_size_of_a_plan_changes_no_result(others):
    feature("001-a", "Testing: Vitest", "A hold MUST last 10 minutes.", "Checkout MUST ask for a phone number.")
    feature("002-b", "Testing: Jest", "A hold MUST last 2 hours.", "A phone number is optional at checkout.")
    dpack("run", code=3)
    before = scan()
    feature("003-c", *(f"Shelf w{number} MUST be dusted." for number in range(others)))
    dpack("run", code=3)
    assert (scan(), statuses()) == (before, {"CQ-001": "pending", "CQ-002": "pending"})


def test_unrelated_statements_change_no_conflict_of_a_list():
    texts = "A phone number is optional at checkout.", "Checkout requires a verified phone number of each buyer."
    others = [f"Shelf w{number} is dusted." for number in range(300)]
    assert detect(*texts, *others)["conflicts"] == detect(*texts)["conflicts"] != []


def test_a_conflict_that_is_no_longer_declared_is_withdrawn_with_the_reason():
    feature("001-a", "Testing: Vitest")
    feature("002-b", "Testing: Jest")
    dpack("run", code=3)
    feature("002-b", "Some suites still run on Jest")
    assert "does not declare both" in dpack("run", code=0).err


def test_a_conflict_that_a_review_reports_is_asked_once():
    feature("001-a", "Testing: Vitest")
    feature("002-b", "Testing: Jest")
    write_plan(findings=[finding("001-a uses Vitest but 002-b uses Jest", ["001-a", "002-b"])])
    assert [item["kind"] for item in scan()] == ["finding"]


def test_a_standing_decision_is_held_against_new_statements_and_options():
    runners = [{"label": f"Use {name}", "description": "A test runner."} for name in ("Vitest", "Jest")]
    ask(prompt("tests", options=runners))
    dpack("answer", "D-design-001", "A", code=0)
    feature("001-a", "Testing: Jest")
    dpack("run", code=3)
    asked = questions()["CQ-001"]
    assert (asked["severity"], asked["recommendation"]) == (
        "critical",
        {"option": "B", "reason": "D-design-001 already decided it so."},
    )
    hint = ask(prompt("the admin app", options=runners)).json["similar"][0]
    assert (hint["id"], hint["contradicted_by_option"]) == ("D-design-001", 2)
    assert "contradicts the standing decision D-design-001" in dpack("answer", "D-design-002", "B", code=0).err


def test_an_option_that_names_a_rival_is_flagged():
    name = decide("Use PostgreSQL as the database")
    stores = [{"label": f"Use {store}", "description": "A store."} for store in ("PostgreSQL", "MySQL")]
    hints = ask(prompt("the orders of the shop", options=stores)).json["similar"]
    assert [(hint["id"], hint["contradicted_by_option"]) for hint in hints] == [(name, 2)]


@pytest.mark.anyio
async def test_the_calling_agent_can_be_the_judge():
    feature("001-a", "An order MUST ship from one warehouse.")
    feature("002-b", "Each warehouse MUST pack its own part of an order.")
    async with connect() as tools:
        (pair,) = (await tools("conflict_candidates"))["pairs"]
        verdict = {"a": pair["a"], "b": pair["b"], "why": "One or several.", "conflict_type": "flow"}
        assert "no pair" in await tools.error("report_conflicts", conflicts=[verdict | {"b": "made up"}])
        assert (await tools("report_conflicts", conflicts=[verdict]))["questions"] == [
            {"id": "CQ-001", "status": "pending"}
        ]
    dpack("run", code=3)
    assert statuses() == {"CQ-001": "pending"}
    assert "a model" in questions()["CQ-001"]["context"]
