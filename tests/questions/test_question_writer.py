"""What the questions say."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decisionpack.model import Chain, Finding, Gap, Module, Plan
from decisionpack.questions import Writer
from tests.support import dpack, finding, questions, write_plan

GAP_TYPES = [
    "missing_screen",
    "missing_endpoint",
    "missing_db_model",
    "missing_flow_node",
    "orphan_endpoint",
    "orphan_screen",
]
CATEGORIES = ["conflict", "inconsistency", "ambiguity", "missing", "risk"]


def ask(kind, text, severity="warning", modules=("shop", "cart"), **more):
    if kind in CATEGORIES:
        item = Finding(
            finding_id="F-1", category=kind, description=text, severity=severity, affected_modules=modules, **more
        )
        return Writer(Plan(findings=[item])).all_questions()[0]
    chain = Chain(story_id="US-1", module_id="shop", gaps=[Gap(gap_type=kind, description=text, severity=severity)])
    return Writer(Plan(chains=[chain])).all_questions()[0]


def labels(question):
    return [option.label for option in question.options]


def recommended(question):
    return question.recommendation and labels(question)[question.recommendation.option]


def of_graph(**needs):
    return Writer(Plan(modules=[Module(module_id=name, depends_on=on) for name, on in needs.items()])).all_questions()


@pytest.mark.parametrize(
    ("kind", "text", "first"),
    [
        ("missing_endpoint", "SCR-1 sends `PUT /carts/:id`, which is undefined.", "Add PUT /carts/:id to shop"),
        (
            "missing_endpoint",
            "Although GET /tags is there, DELETE /tags/{id} was never specified",
            "Add DELETE /tags/{id} to shop",
        ),
        (
            "missing_endpoint",
            "GET /gifts exists, but there is no endpoint to redeem a gift card",
            "In shop, add an endpoint to redeem a gift card",
        ),
        ("missing_screen", "The plan has no Order History page", "Add the Order History page to shop"),
        ("missing_screen", "The cart page has no way to enter a coupon", "In shop, add a screen to enter a coupon"),
        ("missing_db_model", "Missing table: `gift_cards`", "Add the table gift_cards to shop"),
        ("missing_db_model", "Saved searches are not persisted", "In shop, add a model for Saved searches"),
        (
            "missing_flow_node",
            "Checkout skips the address validation step",
            "Add the address validation step to the shop flow",
        ),
        ("missing_flow_node", "No branch for a declined card", "In the shop flow, add a step for a declined card"),
        ("orphan_endpoint", "Clients use /v2/tax, leaving /v1/tax with no callers", "Remove /v1/tax from shop"),
        ("orphan_screen", "Nothing links to WishlistPage", "Remove WishlistPage from shop"),
    ],
)
def test_gap_options_name_the_thing(kind, text, first):
    assert labels(ask(kind, text))[0] == first


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("shop uses Kafka but cart assumes RabbitMQ", "Kafka", "RabbitMQ"),
        ("Both shop and cart claim ownership of the basket", "Make shop the only owner", "Make cart the only owner"),
        ("shop charges at once; cart, however, waits for delivery", "charges at once", "waits for delivery"),
        ("shop stores order_no while cart reads orderNumber", "Use order_no", "Use orderNumber"),
        ("Broker: Kafka vs RabbitMQ", "Kafka", "RabbitMQ"),
        ("shop: MySQL; cart: MongoDB", "MySQL", "MongoDB"),
        ("The PRD says 10 MB. The upload form allows 25 MB.", "10 MB", "25 MB"),
        ("While shop allows five attempts, cart stops after three", "five attempts", "three"),
        ("`price` is an integer in shop and a decimal in cart", "integer", "decimal"),
        ("shop calls POST /pay, whereas cart exposes POST /payments", "POST /pay", "POST /payments"),
        ("shop writes item_qty and cart reads itemQty", "item_qty", "itemQty"),
        ("A missing item returns 404 in shop; cart returns 200", "404", "200"),
        (
            "shop relies on nightly batches, which conflicts with cart, which expects live stock",
            "nightly batches",
            "live stock",
        ),
        ("Tax is rounded per line (shop) vs per order (cart)", "per line", "per order"),
        ("shop lets guests pay. However, cart demands an account.", "guests pay", "demands an account"),
    ],
)
def test_each_side_of_a_conflict_is_an_option(text, one, other):
    first, second = labels(ask("conflict", text))
    assert one in first
    assert other in second
    assert other not in first


def test_the_impact_names_the_module_that_must_change():
    question = ask("conflict", "shop uses Kafka but cart assumes RabbitMQ")
    assert [option.impact.split(" must change")[0] for option in question.options] == ["cart", "shop"]
    assert [option.claims[0].value for option in question.options] == ["Kafka", "RabbitMQ"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Carts may expire after 2 days or after 9 days.",
            ["carts will expire after 2 days", "carts will expire after 9 days"],
        ),
        ("Unclear whether tax is shown per item or per order", ["tax is shown per item", "tax is shown per order"]),
        ("Notify could mean email, SMS or push", ["“email”", "“SMS”", "“push”"]),
        ("Two readings: (a) net price, (b) gross price", ["“net price”", "“gross price”"]),
        (
            "It is not clear whether guests can review",
            ["Specify that guests can review", "Rule out that guests can review"],
        ),
    ],
)
def test_listed_alternatives_become_the_options(text, expected):
    found = labels(ask("ambiguity", text))
    assert len(found) == len(expected)
    assert all(part.casefold() in label.casefold() for part, label in zip(expected, found, strict=True))


def test_a_missing_value_is_asked_for_and_never_invented():
    drop, state = ask("missing", "No size limit is defined for uploads").options
    assert drop.label.startswith("Drop the requirement")
    assert (state.label, state.asks_for) == ("State the size limit for uploads", "the size limit for uploads")


def test_more_sides_than_options_are_listed_in_the_context():
    question = ask("ambiguity", "The colour could be red, green, blue, cyan, pink, grey or black")
    assert len(question.options) == 5
    assert "grey and black" in question.context


@pytest.mark.parametrize("kind", GAP_TYPES + CATEGORIES)
def test_with_nothing_to_extract_the_options_are_still_actions(kind):
    text = "Something here seems off. " * 90
    question = ask(kind, text)
    assert text.strip() in question.context
    verbs = {"Add", "Fit", "Drop", "Keep", "Deliver", "Remove", "Make", "State", "Change", "Accept", "Go"}
    assert {label.split()[0] for label in labels(question)} <= verbs
    assert question.recommendation is None


def test_recommendations_need_evidence_and_give_it():
    assert recommended(ask("conflict", "shop uses Jest but cart uses Vitest", "critical")) is None
    assert "critical" in ask("missing_db_model", "No Gift model", "critical").recommendation.reason
    most = ask("conflict", "cart and tax use Vitest, but shop uses Jest", modules=("shop", "cart", "tax"))
    assert (recommended(most), most.recommendation.reason) == (
        "Use Vitest in shop, cart and tax",
        "Most modules already do: cart and tax.",
    )


def test_the_reviewers_fix_is_the_recommended_option():
    question = ask("conflict", "shop writes item_qty and cart reads itemQty", suggestion="Rename item_qty to itemQty.")
    assert labels(question) == ["Use item_qty in shop and cart", "Rename item_qty to itemQty"]
    assert question.recommendation.option == 1
    assert (
        recommended(ask("risk", "Exports are unbounded. Consider capping them at 500 rows.")) == "Cap them at 500 rows"
    )
    assert recommended(ask("conflict", "shop uses Jest but cart uses Vitest", suggestion="Pick one.")) is None
    denied = ask("conflict", "shop uses MD5 but cart uses bcrypt", suggestion="Do not use MD5")
    assert labels(denied) == ["Do not use MD5", "Use MD5 in shop and cart", "Use bcrypt in shop and cart"]


def test_an_earlier_decision_informs_the_recommendation():
    earlier = finding("shop uses Jest but cart uses Vitest", ["shop", "cart"])
    write_plan(findings=[earlier, finding("tax has Vitest, whereas mail has Jest", ["tax", "mail"], finding_id="F-2")])
    dpack("run", code=3)
    dpack("answer", "CQ-001", "B", code=0)
    dpack("run", code=3)
    assert questions()["CQ-002"]["recommendation"] == {"option": "A", "reason": "CQ-001 already chose Vitest."}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("shop hashes passwords with bcrypt but cart uses Argon2", "security"),
        ("shop writes item_qty and cart reads itemQty", "naming"),
        ("The email column is nullable in shop but not in cart", "data_model"),
        ("shop offers REST but cart expects GraphQL", "integration"),
        ("shop uses MySQL but cart uses MongoDB", "architectural"),
        ("shop asks for approval before payment, but cart after it", "flow"),
    ],
)
def test_conflict_type(text, kind):
    assert ask("conflict", text).source.conflict_type == kind


def test_one_question_for_each_tangle_and_each_unknown_module():
    asked = of_graph(a=["b", "c"], b=["a", "c"], c=["a"], d=["e", "ghost"], e=["d", "ghost"], users=[], f=["user", "f"])
    assert sorted((one.source.type, one.modules) for one in asked) == [
        ("dependency_cycle", ("a", "b", "c")),
        ("dependency_cycle", ("d", "e")),
        ("dependency_cycle", ("f",)),
        ("unknown_dependency", ("d", "e")),
        ("unknown_dependency", ("f",)),
    ]
    assert "Point f at the existing module users instead of user" in map(recommended, asked)


def test_an_offered_cut_breaks_every_cycle_of_its_tangle():
    (question,) = of_graph(a=["b"], b=["a", "c"], c=["a"])
    assert [label for label in labels(question) if label.startswith("Remove")] == ["Remove the dependency of a on b"]


FRAGMENTS = """shop cart but or vs , ; : . ? ( ) ` " “ — - no is whether either and both the screen model step
uses 3 days GET /a JWT a_b Consider (a) が、 of might neither Although"""


@given(
    st.sampled_from(GAP_TYPES + CATEGORIES),
    st.one_of(st.text(), st.lists(st.sampled_from(FRAGMENTS.split()), max_size=14).map(" ".join)),
)
def test_any_text_gives_a_whole_question(kind, text):
    question = ask(kind, text)
    assert question.text.strip()
    assert text in question.context
    assert all(option.label.strip() and option.impact.strip() for option in question.options)
    assert len(set(labels(question))) == len(question.options)
