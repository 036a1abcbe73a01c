"""The conflict detector, alone and inside a run."""

import pytest

from tests.mcp_client import connect
from tests.support import ask, dpack, finding, prompt, questions, scan, statuses, write, write_plan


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
