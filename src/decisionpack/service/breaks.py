"""What a conversation's own work newly breaks."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from decisionpack.binding.cards import Card
from decisionpack.binding.checks.interface import Place, Rule
from decisionpack.binding.rule_check import run_rules
from decisionpack.binding.work import Work
from decisionpack.cache import stamp_of
from decisionpack.digests import digest
from decisionpack.formats.file_names import DATA, MARKDOWN, RECORD_NAME
from decisionpack.language.words import joined
from decisionpack.service.catches import Catcher, keys_of, note_catches
from decisionpack.service.context import Context, Notes
from decisionpack.service.workplace import Workplace

_MAKERS_KEPT = 20


class Break(NamedTuple):
    """`key` stays the same while its line moves."""

    key: str
    path: str
    text: str
    quote: str


class Breaks:
    """`unread` says why each changed file could not be checked, and `left` are those for which there was no time."""

    def __init__(self, place: Workplace, work: Work, seconds: float, catcher: Catcher = "stop") -> None:
        ruled = [(card, Rule(**rule)) for card in place.snapshot.cards for rule in card.rules]
        rules = [rule for _, rule in ruled]
        run = run_rules(rules, work, only_new=True, deadline=time.monotonic() + seconds)
        self.found: list[Break] = []
        caught: list[tuple[str, str]] = []
        lacking: dict[str, list[str]] = {}
        for card, rule in ruled:
            outcome = run.outcomes[rule]
            if outcome.not_run and card.id not in lacking.setdefault(outcome.not_run, []):
                lacking[outcome.not_run].append(card.id)
            if outcome.places or outcome.lacks_what_it_requires:
                places = outcome.unaccepted([Place(*accepted) for accepted in card.accepted], work)
                self.found += (_break(card, *said) for said in outcome.complaints(places, vars(rule)["description"]))
                caught += ((card.key, key) for key in keys_of(outcome, places))
        note_catches(place.root, catcher, caught)
        self.unread = [why for path, why in run.unread.items() if work.holds(path)]
        self.left = run.left
        self.not_run = [f"The rules of {joined(ids)} were not all run. {why}" for why, ids in lacking.items()]

    def news_of_not_run(self, context: Context) -> list[str]:
        """An agent can't mend that, so it hears it once."""
        return [said for said in self.not_run if context.claim([digest(said)[:12]])]


def own_breaks(context: Context, place: Workplace, found: Sequence[Break], written: str | None = None) -> list[Break]:
    """Without those that another conversation's edit made. `written` is what this one has just put into the files."""
    project, own = Notes(str(place.root)), []
    for one in found:
        made_at, makers = project.get("broke", one.key) or (0, [])
        # An older one would be in its baseline, so that was mended, and this is made anew.
        if made_at < (context.get("since") or 0):
            makers = []
        if written is not None and (not makers or "".join(one.quote.split()) in "".join(written.split())):
            makers = [*dict.fromkeys([*context.family, *makers])][:_MAKERS_KEPT]
            project.put("broke", one.key, value=[time.time(), makers])
        # Only an edit by a tool is known to be someone's.
        stamp, _ = project.get("written", one.path) or (None, [])
        if not makers or context.name in makers or stamp != stamp_of(place.root / one.path):
            own.append(one)
    return own


def _break(card: Card, place: Place | None, complaint: str) -> Break:
    where, path = (f"{place.path}:{place.line}: ", place.path) if place else ("", "")
    lines = [f"{where}{complaint}", f"{card.id} decided: {card.order}", card.reason and f"Reason: {card.reason}"]
    text = "\n".join(filter(None, lines)).replace("\n", "\n  ")
    return Break(f"{card.key} {path} {complaint}", path, text, place.quote if place else "")


def in_documents(place: Workplace, work: Work) -> Iterator[str]:
    """Spoiled records, and a plan's statements that contradict a decision. Only such a change pays for the look."""
    changed = work.changed or {}
    spoils_a_record = any(RECORD_NAME.search(name) and letter != "A" for name, letter in changed.items())
    is_unreadable = place.snapshot.unreadable and any(map(RECORD_NAME.search, changed))
    if spoils_a_record or is_unreadable or (place.snapshot.binds_a_plan and _may_hold_a_plan(place, list(changed))):
        from decisionpack.service.check import Check

        with place.whole() as project:
            yield from map(str, Check(project, project.as_agent("dpack", "hook")).newly_broken_in_documents(work))


def _may_hold_a_plan(place: Workplace, names: Sequence[str]) -> bool:
    endings = (*MARKDOWN, *DATA, *map(str, place.where.settings.get("plan", ())))
    return any(name.casefold().endswith(endings) and not RECORD_NAME.search(name) for name in names)
