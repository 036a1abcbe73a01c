"""Questions about what we find in spec folders ourselves."""

import re

from decisionpack.language.blanks import fits_after
from decisionpack.language.words import FUNCTION_WORDS, joined, sentence, shortened, upper_first
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import (
    Chain,
    Claim,
    Effect,
    Finding,
    Gap,
    Layer,
    Location,
    Option,
    Question,
    Recommendation,
)
from decisionpack.questions.advice import side_meant
from decisionpack.questions.alternatives import find_alternatives, yes_or_no
from decisionpack.questions.classify import conflict_type, layers_named
from decisionpack.questions.setting import Draft, quote, readable, where

_OPEN_ENDED = re.compile(r"(?:something |an)?others?(?: \w+)?|something else|etc\.?|other.*", re.IGNORECASE)
_WANTS_A_VALUE = re.compile(r"\b(?:how (?:many|much|long|often)|and (?:what|which|how|who|is|are))\b", re.IGNORECASE)
_LONGEST_SENTENCE = 200
# "Which channel? email, SMS, push?"
_AFTER_THE_TOPIC = re.compile(r"(?:\s[-–—]\s|[?？]\s(?:[-–—] )?)([^?？]+)[?？]$")
_LAYERS_OF_A_GAP: dict[str, tuple[Layer, ...]] = {
    "missing_endpoint": ("be",),
    "orphan_endpoint": ("be",),
    "missing_db_model": ("be", "db"),
}


def own_finding_question(finding: Finding) -> Question:
    draft, left_out = _undecided(finding) if finding.kind == "undecided" else _open_question(finding)
    context = excerpts(finding.locations) or [finding.description]
    if left_out:
        context.append(f"Also listed, and open to your own answer: {joined(left_out, most=50)}.")
    kind = conflict_type(readable(finding.description), finding.category)
    return draft.about(finding, context, kind, layers_named(finding.description))


def excerpts(locations: tuple[Location, ...], most: int = 12) -> list[str]:
    lines = [f"{place}: {place.quote}" for place in locations if place.quote]
    return lines if len(lines) <= most else [*lines[:most], f"… and {len(lines) - most} more."]


def _open_question(finding: Finding) -> tuple[Draft, list[str]]:
    asked, place = readable(finding.description), where(finding.affected_modules)
    choices = list(finding.alternatives) or _listed_choices(asked)
    proposal = readable(finding.suggestion)
    side = side_meant(proposal, choices) if proposal else None
    room = MAX_OPTIONS - bool(proposal and side is None)
    matter = quote(_matter(finding, asked), 160)

    def answering(value: str, label: str = "") -> Option:
        before, blank, after = finding.title.partition(" ___")
        if blank and fits_after(before, value, is_listed=True) and len(finding.title) <= _LONGEST_SENTENCE:
            label = f"{before} {value}{after}"
        claim = Claim(subject="", value=value.rstrip("."), scope=finding.affected_modules)
        return Option(
            label=label or f"For {matter}, use {quote(value, 400)}",
            impact=f"{place} is built to this.",
            claims=(claim,),
        )

    options = [answering(choice) for choice in choices[:room]]
    if not options and yes_or_no(re.split(r"[:：]\s|\s[-–—]\s", asked)[-1]) and not _WANTS_A_VALUE.search(asked):
        options = [answering(word, f"Take {matter} as a {word}") for word in ("yes", "no")]
    if not options:
        drop = f"Drop {finding.refs[0]} from this release" if finding.refs else f"Leave this out of {place}: {matter}"
        state = _order_to_fill(finding, matter)
        options = [
            Option(label=drop, impact="Nothing is built for it, and agents must not invent an answer.", effect="drop"),
            Option(label=state, impact=f"{place} is built to what you state.", asks_for="the answer"),
        ]
    recommendation = None
    if proposal:
        if side is None or side >= room:
            proposed = answering(proposal, f"For {matter}, follow {quote(proposal, 400)}")
            options, side = [proposed, *options][:MAX_OPTIONS], 0
        recommendation = Recommendation(option=side, reason=f"{finding.suggested_at} proposes it.")
    return Draft(_headline(finding, asked), tuple(options), recommendation), choices[room:]


def _order_to_fill(finding: Finding, matter: str) -> str:
    """The person's words follow it, after a colon."""
    before, blank, after = finding.title.partition(" ___")
    ends_in_the_blank = blank and not after.strip(". ") and len(before) <= _LONGEST_SENTENCE
    return before.rstrip(":") if ends_in_the_blank and fits_after(before, "1") else f"For {matter}, use this"


def _matter(finding: Finding, asked: str) -> str:
    """What is asked, so that a decision can be read alone. "How long?" needs its sentence."""
    return f"{finding.title} ({asked})" if finding.title and asked not in finding.title and len(asked) < 40 else asked


def _headline(finding: Finding, asked: str) -> str:
    """A marker inside a sentence needs that sentence."""
    sentence_around = shortened(finding.title, 240)
    if finding.title and asked not in finding.title.replace(" ___", ""):
        whole = sentence_around.removesuffix(" ___")
        needs_the_blank = whole.rpartition(" ")[2].casefold() in FUNCTION_WORDS or whole.endswith(":")
        asked = f"{sentence(sentence_around if needs_the_blank else whole)} {upper_first(asked)}"
    elif finding.title:
        asked = sentence_around
    asked = shortened(asked, 500)
    if re.search(r"[?？]|是否", asked):
        return asked
    ask = "Which should hold?" if finding.alternatives else "What should it be?"
    return f"{sentence(asked)} {ask}"


def _listed_choices(asked: str) -> list[str]:
    """Only what the text itself lists. With none, the person states the value."""
    found = find_alternatives(asked)
    choices = list(found.choices) if found else []
    if not choices and (tail := _AFTER_THE_TOPIC.search(asked)):
        parts = re.split(r",\s*|、", tail[1])
        choices = parts if len(parts) > 1 and all(len(part.split()) <= 4 for part in parts) else []
    choices = [choice for choice in choices if not _OPEN_ENDED.fullmatch(choice)]
    named = [choice for choice in choices if choice.casefold() not in ("both", "all")]
    choices = [choice if choice in named else f"{choice}: {joined(named)}" for choice in choices]
    return list(dict.fromkeys(choices)) if len(set(choices)) > 1 else []


def _undecided(finding: Finding) -> tuple[Draft, list[str]]:
    record = f"{finding.refs[0]} ({finding.title})"
    orders: dict[Effect, tuple[str, str]] = {
        "accept_record": (f"Accept {record}", "Its status becomes Accepted, and agents must follow it."),
        "reject_record": (f"Reject {record}", "Its status becomes Rejected, and agents must not build on it."),
        "supersede_record": (f"Mark {record} as superseded", "It stays as history, and binds nothing."),
    }
    options = tuple(Option(label=label, impact=impact, effect=effect) for effect, (label, impact) in orders.items())
    successor = Recommendation(option=2, reason="A later, accepted record says that it replaces this one.")
    is_replaced = "supersedes it" in finding.description
    return Draft(f"{finding.description}. Does it stand?", options, successor if is_replaced else None), []


def own_gap_draft(chain: Chain, gap: Gap) -> Draft:
    """A gap between two documents, which either of them could close."""
    things, module = joined(gap.refs, most=12), chain.module_id
    these = f"{'criteria' if len(gap.refs) > 1 else 'criterion'} {things}"
    orders = {
        "uncovered": (
            (f"Add tasks for {these} to {module}", "More work, and the requirement is met in full."),
            (
                f"Cite {these} in the tasks that already deliver this",
                "No new work; only right if the work is really there.",
            ),
            (f"Drop {these} from the requirements of {module}", "Nothing is built for it."),
        ),
        "dangling": (
            (
                f"Remove the reference to {things} from the tasks of {module}",
                "The task stays, under its other references.",
            ),
            (
                f"Add {things} to the requirements of {module}, describing what the task does",
                "The scope grows to match the task.",
            ),
        ),
        "story_without_task": (
            (f"Add tasks for {things} to {module}", "More work, and the story is delivered."),
            (f"Drop {things} from this release", "Nothing is built for it."),
        ),
        "missing_endpoint": (
            (f"Add {things} to the contract of {module}", "The task stays, and clients can rely on the endpoint."),
            (f"Remove {things} from the tasks of {module}", "It is not built; callers use what the contract has."),
        ),
        "orphan_endpoint": (
            (f"Add a task that builds {things} to {module}", "More backend work, and the contract is met."),
            (f"Remove {things} from the contract of {module}", "It is not built, so no client may call it."),
        ),
        "missing_db_model": (
            (f"Add {things} to the data model of {module}", "A migration and backend work."),
            (
                f"Keep {things} as a concept that is not stored",
                "No migration; the spec must say where its data comes from.",
            ),
            (f"Remove {things} from the spec of {module}", "What depends on it is not delivered."),
        ),
    }
    layers = _LAYERS_OF_A_GAP.get(gap.gap_type, ())
    options = tuple(Option(label=label, impact=impact, layers=layers) for label, impact in orders[gap.gap_type])
    return Draft(f"{sentence(gap.description)} What should happen?", options)
