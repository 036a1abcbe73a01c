"""What a change means for the decisions, as one screen of Markdown for its pull request."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from decisionpack.binding.checks.interface import Place
from decisionpack.binding.report import Violation
from decisionpack.formats.gfm import code, prose
from decisionpack.formats.listing import describe_rules
from decisionpack.language.words import counted, joined
from decisionpack.model import Entry, Location, unique

# By their names in a check's report. What a reviewer must check by eye comes first.
WAYS = {
    "unchecked": "not checked",
    "in_plan": "checked only in the plan",
    "judged": "judged by a model",
    "in_code": "checked by a rule",
}
# Items of a section in plain sight, and lines under each.
_MOST_SHOWN = 3
# With this for each of four sections, the whole fits into a comment, which holds 65,536 characters.
_FOLDED_BYTES = 9000
_SENTENCE, _PHRASE = 200, 100
_QUOTING = re.compile(r"“(.*?)” ((?:breaks a|contradicts a) .*)", re.DOTALL)


class Revision(NamedTuple):
    """A decision as it bound at the base, if it did, and as it is now. `accepted` are the newly accepted violations."""

    before: Entry | None
    now: Entry
    accepted: Sequence[Place]


@dataclass(frozen=True)
class ChangeReport:
    """`files` is None where all were checked. `touched` has a key of `WAYS` for each decision, and is in their order.

    `unplaced` counts the others that name no files, and that nothing checked.
    """

    files: int | None
    violations: Sequence[Violation]
    revisions: Sequence[Revision]
    choices: Sequence[Entry]
    touched: Sequence[tuple[Entry, str]]
    unplaced: int

    def as_markdown(self) -> str:
        sections = [
            *_section("Broken", list(_broken(self.violations))),
            *_section("Decisions added, changed or ended", list(map(_revision, self.revisions))),
            *_section("What the agent chose", list(map(_choice, self.choices))),
        ]
        if sections:
            return "\n\n".join([f"### dpack: {self._outcome}", *sections, self._coverage("")]) + "\n"
        lead = f"dpack: {self._outcome}. "
        if any(way == "unchecked" for _, way in self.touched):
            return self._coverage(lead) + "\n"
        return f"{lead}{self._counts}\n"

    @property
    def _outcome(self) -> str:
        counts = {
            "new or changed decision": len(self.revisions),
            "accepted violation": sum(len(revision.accepted) for revision in self.revisions),
            "choice": len(self.choices),
        }
        broken = counted(len(self.violations), "violation") if self.violations else "nothing is broken"
        return " · ".join([broken, *(counted(number, noun) for noun, number in counts.items() if number)])

    @property
    def _counts(self) -> str:
        subject = "The project has"
        if self.files is not None:
            subject = f"This change of {counted(self.files, 'file')} touches"
        ways = Counter(way for _, way in self.touched)
        how = joined(f"{ways[way]:,} {words}" for way, words in WAYS.items() if ways[way])
        counts = f"{subject} {counted(len(self.touched), 'decision')}: {how}." if how else f"{subject} no decision."
        if self.unplaced:
            counts += f" Nothing checked {counted(self.unplaced, 'project-wide decision')}."
        return counts

    def _coverage(self, lead: str) -> str:
        if not self.touched:
            return lead + self._counts
        items = []
        for way, group in groupby(self.touched, lambda pair: pair[1]):
            first, *rest = (f"- {code(entry.id, _PHRASE)} {_order(entry)}" for entry, _ in group)
            items += [f"\n**{WAYS[way].capitalize()}**\n\n{first}", *rest]
        return _folded(lead + self._counts, items)


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield f"**{title}**"
        yield "\n".join(items[:_MOST_SHOWN])
    if rest := items[_MOST_SHOWN:]:
        yield _folded(f"{len(rest):,} more", rest)


def _folded(summary: str, items: Sequence[str]) -> str:
    """`summary` is HTML, so it holds only our own words."""
    sizes = accumulate(len(item.encode()) + 1 for item in items)
    fitting = len(list(takewhile(lambda size: size <= _FOLDED_BYTES, sizes)))
    body = "\n".join(items[:fitting]).strip()
    if fitting < len(items):
        body += f"\n\n{len(items) - fitting:,} more are left out."
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _item(head: str, details: Sequence[str]) -> str:
    shown = list(details[:_MOST_SHOWN])
    if len(details) > len(shown):
        shown[-1] += f" (and {len(details) - len(shown):,} more)"
    return "\n  - ".join([f"- {head}", *shown])


def _order(entry: Entry) -> str:
    return prose(entry.answer or "", _SENTENCE)


def _place(place: Violation | Location | Place) -> str:
    """A long path loses its start, since the end tells more."""
    path = place.path if len(place.path) <= _PHRASE else f"…{place.path[-_PHRASE:]}"
    return code(f"{path}:{place.line}", _SENTENCE)


def _broken(violations: Sequence[Violation]) -> Iterator[str]:
    by_decision: dict[str, list[Violation]] = defaultdict(list)
    for violation in violations:
        by_decision[violation.fingerprint].append(violation)
    of_no_decision = by_decision.pop("", [])
    for found in by_decision.values():
        first = found[0]
        head = f"{code(first.id, _PHRASE)} {prose(first.decision, _SENTENCE)}"
        if first.reason:
            head += f" — *Reason:* {prose(first.reason, _SENTENCE)}"
        yield _item(head, list(map(_violation, found)))
    yield from (f"- {_violation(violation)}" for violation in of_no_decision)


def _violation(violation: Violation) -> str:
    place = f"{_place(violation)} " if violation.path and violation.kind != "unread" else ""
    if not (quoting := _QUOTING.fullmatch(violation.message)):
        return place + prose(violation.message, 2 * _SENTENCE)
    found = place + code(quoting[1], _PHRASE)
    # The decision above says it better than its rule's pattern does.
    return found if violation.kind == "rule" else f"{found} {prose(quoting[2], 2 * _SENTENCE)}"


def _revision(revision: Revision) -> str:
    before, now, accepted = revision
    assert now.decision
    name = code(now.id, _PHRASE)
    if before and not now.binds:
        reason = now.decision.reason and f" — *Reason:* {prose(now.decision.reason, _SENTENCE)}"
        return f"- **Ended** {name} {_order(before)}{reason}"
    details = list(_differences(before, now)) if before else []
    verb = "Changed" if before else "Added"
    head = f"**{verb}** {name} {_order(now)}"
    if accepted:
        places = joined(unique(code(place.path, _SENTENCE) for place in accepted), most=4)
        details.insert(0, f"Accepts {counted(len(accepted), 'violation')}: {places}")
    # Each of these may weaken the decision, so none is left out.
    return "\n  - ".join([f"- {head}", *details])


def _differences(before: Entry, now: Entry) -> Iterator[str]:
    assert before.decision and now.decision
    if before.answer != now.answer:
        yield f"Was: {_order(before)}"
    old, new = before.decision.rules, now.decision.rules
    for verb, rules, others in (("Loses", old, new), ("Gains", new, old)):
        if described := describe_rules([rule for rule in rules if rule not in others]):
            yield f"{verb} {counted(len(described), 'rule')}: {prose('; '.join(described), _PHRASE)}"
    if before.paths != now.paths:
        yield f"Applies to {_paths(now)}, in place of {_paths(before)}"
    if before.is_core != now.is_core:
        yield "Is now a core decision" if now.is_core else "Is no longer a core decision"
    if mended := [place for place in before.decision.accepted if not _is_accepted(place, now)]:
        yield f"No longer accepts {counted(len(mended), 'violation')}"


def _is_accepted(place: Location, entry: Entry) -> bool:
    assert entry.decision
    return any((place.path, place.quote) == (other.path, other.quote) for other in entry.decision.accepted)


def _paths(entry: Entry) -> str:
    return code(", ".join(entry.paths), _PHRASE) if entry.paths else "every file"


def _choice(entry: Entry) -> str:
    question = entry.question
    chosen, *others = (option.label for option in question.options)
    state, after = "Open", f"*Other ways:* {prose('; '.join(others), _SENTENCE)}"
    if entry.binds and entry.decision and entry.decision.label == chosen:
        state, after = "Kept", ""
    elif entry.binds:
        state, after = "Overturned", f"*Decided instead:* {_order(entry)}"
    elif not entry.is_open:
        state, after = "Let go", ""
    head = " ".join([f"**{state}**", prose(chosen, _SENTENCE), *map(_place, question.places[:1])])
    return "- " + " — ".join(filter(None, [head, after]))
