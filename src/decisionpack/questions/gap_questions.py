"""Questions about the gaps in a story's chain."""

from collections.abc import Callable
from dataclasses import dataclass

from decisionpack.language.words import any_of, joined, sentence, shortened, upper_first
from decisionpack.model import Chain, Gap, Layer, Option, Origin, Question, Recommendation, Source, fingerprint
from decisionpack.questions.advice import split_advice, with_advice
from decisionpack.questions.classify import layers_named
from decisionpack.questions.gap_things import Kind, Things, find_things
from decisionpack.questions.plan_questions import excerpts, own_gap_draft
from decisionpack.questions.setting import Draft, Setting, quote, readable

_LEFT_OVER = any_of(
    r"left ?over|legacy|deprecated|obsolete|superseded|replaced by|no longer|(?:was|were|been) (?:cut|dropped|removed)|"
    r"descoped|remnant"
)


@dataclass(frozen=True)
class _Case:
    """One gap, with its names made ready for sentences."""

    gap: Gap
    text: str
    story: str
    module: str

    def things(self, kind: Kind, *, missing: bool = True) -> Things:
        return find_things(self.text, kind, missing=missing)

    def add(self, things: Things, noun: str, place: str = "") -> str:
        place = place or self.module
        if not things.subject:
            return self.quoting(f"Add the {noun} that {self.story} lacks to {place}")
        # "Add a screen to dispute a fine to fines" would be hard to read.
        if things.subject.startswith(("a ", "an ")):
            return f"In {place}, add {things.subject}"
        return f"Add {things.subject} to {place}"

    def quoting(self, label: str) -> str:
        return f"{label}: {quote(self.text, 300)}" if self.text else label

    def ask(self, statement: str, things: Things) -> str:
        """Our own sentence when we know what the gap is about, and otherwise the source's."""
        opening = statement if things.subject or not self.text else f"{self.story}: {shortened(self.text, 240)}"
        return f"{sentence(upper_first(opening))} What should happen?"

    def drop(self, layers: tuple[Layer, ...] = ("fe", "be")) -> Option:
        return Option(
            label=f"Drop {self.story} from this release",
            impact=f"Nothing is added, and the story isn't delivered. What {self.module} planned only for it goes too.",
            layers=layers,
        )

    def build_it_if_critical(self) -> Recommendation | None:
        if self.gap.severity != "critical":
            return None
        return Recommendation(option=0, reason=f"The gap is critical: {self.story} can't work without it.")

    def remove_it_if_left_over(self) -> Recommendation | None:
        cue = _LEFT_OVER.search(self.text)
        return Recommendation(option=0, reason=f"The report marks it as a remnant ({quote(cue[0])}).") if cue else None


def gap_question(chain: Chain, gap: Gap, setting: Setting) -> Question:
    text, advice = split_advice(readable(gap.description))
    case = _Case(gap, text, chain.story_id or "the story", chain.module_id or "the plan")
    modules = (chain.module_id,) if chain.module_id else ()
    if gap.refs:
        draft, context = own_gap_draft(chain, gap), excerpts(gap.locations) or [gap.description]
    else:
        draft = with_advice(_DRAFTERS.get(gap.gap_type, _other_gap)(case), advice, text, modules, [])
        context = [f"{_stakes(chain, gap)} {setting.who_depends_on(modules)}".strip()]
        if gap.description:
            context.append(f"Reported as {gap.gap_type}: {gap.description}")
    identity = gap.identity or fingerprint("gap", chain.module_id, chain.story_id, gap.gap_type, gap.description)
    return Question(
        fingerprint=identity,
        text=draft.text,
        context="\n".join(context),
        options=draft.options,
        recommendation=draft.recommendation,
        severity=gap.severity,
        modules=modules,
        source=Source.of(
            Origin.GAP,
            type=gap.gap_type,
            ref=chain.story_id,
            text=gap.description,
            locations=gap.locations,
            refs=gap.refs,
        ),
    )


def _stakes(chain: Chain, gap: Gap) -> str:
    story = f"Story {chain.story_id}" if chain.story_id else "A story"
    story += f" in {chain.module_id}" if chain.module_id else ""
    if gap.gap_type.startswith("orphan"):
        return f"{story} was traced, and this turned up unused. Left as it is, it gets built and maintained for nobody."
    if gap.severity == "critical":
        return f"{story} can't work until this is settled."
    return f"{story} is incomplete until this is settled."


def _missing_endpoint(case: _Case) -> Draft:
    things = case.things("endpoint")
    endpoint = things.subject or "the endpoint"
    caller = things.screens[0] if things.screens else ""
    stays = f"{caller} stays" if caller else f"{case.story} is delivered"
    add = Option(label=case.add(things, "endpoint"), impact=f"Backend work; {stays} as designed.", layers=("be",))
    drop = Option(
        label=f"Remove the call from {caller} and drop {case.story} from this release",
        impact=f"Frontend work; {endpoint} is not built, and the story isn't delivered.",
        layers=("fe",),
    )
    if caller and "/" in endpoint:
        statement = f"{caller} calls {endpoint}, but no service defines {'them' if things.plural else 'it'}"
    else:
        statement = f"{case.story} needs {things.subject or 'an endpoint'}, which no service defines"
    # Where a like endpoint exists, adding another may be wrong, so nothing is recommended.
    if near := next((other for other in things.endpoints if _could_stand_in(other, endpoint)), None):
        label = f"Change {caller or case.story} to call {near} instead"
        reuse = Option(label=label, impact=f"Frontend work; {endpoint} is not built.", layers=("fe",))
        return Draft(case.ask(statement, things), (add, reuse, drop if caller else case.drop()), None)
    if not caller:
        return Draft(case.ask(statement, things), (add, case.drop()), case.build_it_if_critical())
    needed = Recommendation(option=0, reason=f"{upper_first(caller)} already needs it.")
    return Draft(case.ask(statement, things), (add, drop), needed)


def _could_stand_in(other: str, endpoint: str) -> bool:
    """The same method on another path, or another method on the same path."""
    return "/" in endpoint and other not in endpoint and not set(other.split()).isdisjoint(endpoint.split())


def _missing_screen(case: _Case) -> Draft:
    things = case.things("screen")
    served = joined(things.endpoints)
    host = things.screens[0] if things.screens else f"an existing screen of {case.module}"
    options = [
        Option(
            label=case.add(things, "screen"),
            impact=f"Design and frontend work{f', on top of {served}' if served else ''}; {case.story} is delivered.",
            layers=("fe",),
        ),
        Option(
            label=f"Fit {case.story} into {host}, with no new screen",
            impact="Less frontend work and no new navigation, but that screen does more.",
            layers=("fe",),
        ),
    ]
    if served:
        impact = f"No frontend work; people can't do {case.story} in the app."
        options.append(Option(label=f"Offer {served} through the API only", impact=impact, layers=("be",)))
    statement = f"{case.story} needs {things.subject or 'a screen'}, which the plan doesn't have"
    return Draft(case.ask(statement, things), (*options, case.drop()), case.build_it_if_critical())


def _missing_model(case: _Case) -> Draft:
    things = case.things("model")
    is_field = things.subject.endswith(("column", "field")) or things.subject.startswith(("the column", "the field"))
    instead = f"instead of adding {things.subject}" if things.subject else "with no new table"
    options = (
        Option(
            label=case.add(things, "model"),
            impact=f"A migration and backend work; {case.story} can store what it needs.",
            layers=("be", "db"),
        ),
        Option(
            label=f"Work out the value from data that {case.module} already stores, {instead}",
            impact="No migration, but it only works if the stored data is enough.",
            layers=("be",),
        )
        if is_field
        else Option(
            label=f"Keep this data on an existing model of {case.module}, {instead}",
            impact="A smaller migration, but the data has no rows of its own, so history and queries are limited.",
            layers=("be", "db"),
        ),
        case.drop(),
    )
    statement = f"{case.story} needs {things.subject or 'a model'}, which the database design doesn't have"
    return Draft(case.ask(statement, things), options, case.build_it_if_critical())


def _missing_step(case: _Case) -> Draft:
    things = case.things("step")
    without = things.subject or "that step"
    options = (
        Option(
            label=case.add(things, "step", f"the {case.module} flow" if case.module != "the plan" else "the flow"),
            impact=f"The flow and the code behind it grow by a step; {case.story} runs from start to end.",
            layers=layers_named(case.text) or ("be",),
        ),
        Option(
            label=f"Deliver {case.story} without {without}",
            impact="Nothing is built; a person must handle this case by hand, or it goes unhandled.",
        ),
        case.drop(),
    )
    statement = f"The flow of {case.story} lacks {things.subject or 'a step'}"
    return Draft(case.ask(statement, things), options, case.build_it_if_critical())


def _orphan(case: _Case, kind: Kind) -> Draft:
    things = case.things(kind, missing=False)
    name, it = things.subject or f"the unused {kind}", "them" if things.plural else "it"
    remove = f"Remove {name} from {case.module}"
    if not things.subject:
        remove = case.quoting(remove)
    grows = f"Frontend work, and the scope of {case.module} grows."
    if kind == "screen":
        statement = f"No story or flow leads to {name}"
        options = [
            Option(label=remove, impact="Less frontend work; the design is not used.", layers=("fe",)),
            Option(label=f"Keep {name}, and add a story and a link that lead to {it}", impact=grows, layers=("fe",)),
        ]
    else:
        statement = f"Nothing in the plan uses {name}"
        less = "Less to build and to secure; any caller that the plan doesn't know of breaks."
        options = [
            Option(label=remove, impact=less, layers=("be",)),
            Option(label=f"Keep {name}, and add a story and a screen that use {it}", impact=grows, layers=("fe", "be")),
            Option(
                label=f"Keep {name} for scripts and other systems, and document {it}",
                impact="No screen is built; access rules and tests are still needed.",
                layers=("be",),
            ),
        ]
    return Draft(case.ask(statement, things), tuple(options), case.remove_it_if_left_over())


def _incomplete_chain(case: _Case) -> Draft:
    options = (
        Option(
            label=f"Trace {case.story} again, and add the screen, endpoint or model that it lacks to {case.module}",
            impact="Planning work before the story is built; it may raise further questions.",
        ),
        Option(
            label=f"Build {case.story} as planned, and treat its chain as complete",
            impact="No delay, but a missing part would only show during implementation.",
        ),
        case.drop(),
    )
    return Draft(f"{sentence(case.text)} What should happen?", options, case.build_it_if_critical())


def _other_gap(case: _Case) -> Draft:
    verdict, _, noun = case.gap.gap_type.partition("_")
    noun = noun.replace("_", " ")
    if verdict == "missing" and noun:
        close = f"Add the missing {noun} to {case.module}"
    elif verdict in ("orphan", "unused") and noun:
        close = f"Remove the unused {noun} from {case.module}"
    else:
        close = f"Change {case.module} to close this gap in {case.story}"
    layers = layers_named(f"{noun} {case.text}")
    options = (
        Option(label=case.quoting(close), impact=f"More work in {case.module}; the story is complete.", layers=layers),
        Option(
            label=f"Deliver {case.story} with this gap, and list it as a known limit",
            impact=f"No work now; users of {case.module} may run into it.",
        ),
        case.drop(layers),
    )
    opening = shortened(case.text, 240) or f"a gap of type {case.gap.gap_type} was reported"
    return Draft(f"{case.story}: {sentence(opening)} What should happen?", options, case.build_it_if_critical())


_DRAFTERS: dict[str, Callable[[_Case], Draft]] = {
    "missing_endpoint": _missing_endpoint,
    "missing_screen": _missing_screen,
    "missing_db_model": _missing_model,
    "missing_flow_node": _missing_step,
    "orphan_endpoint": lambda case: _orphan(case, "endpoint"),
    "orphan_screen": lambda case: _orphan(case, "screen"),
    "incomplete_chain": _incomplete_chain,
}
