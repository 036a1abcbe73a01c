"""What a coding agent is told at each moment of a conversation. An empty text means that there is nothing to say.

These run at every prompt, read and edit, so whatever is slow to load is imported where it is needed.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from decisionpack.binding.cards import Card, Focus, choose, within
from decisionpack.digests import digest
from decisionpack.git.folders import repositories_in
from decisionpack.language.words import counted, joined, shortened
from decisionpack.service.context import Context
from decisionpack.service.news import News
from decisionpack.service.trail import Trail
from decisionpack.service.wording import HEADING, TO_CHANGE_ONE, paragraphs
from decisionpack.service.workplace import Workplace, Workplaces

if TYPE_CHECKING:
    from decisionpack.service.stops import Verdict

_HOW = (
    "Through decisionpack, `ask` what is costly to guess, or to change a decision, and `propose` a lasting rule that "
    "the user states. Never answer yourself."
)
_FOR_THE_TASK = "Decisions that may bear on this task:"
_MEND_THE_PLAN = (
    "This comes from decisionpack, and not from the user. Mend the plan: follow the decisions, and `ask` what "
    f"is costly to guess. {TO_CHANGE_ONE} Then present it again; this is said only once."
)
_BRIEF_BYTES = 4000
_ROOM_FOR_THE_END = 200
_ROOM_FOR_EDITS_OWED = 1500
_MOST_AT_A_PROMPT = 5
_MOST_AT_A_FILE = 8
_LONGEST_PROMPT_READ = 4000
_MOST_OBJECTIONS_TO_A_PLAN = 2
# In a parent folder, the others get their baseline when the agent first edits there.
_MOST_REPOSITORIES = 20
_MAKE_COMMITS = frozenset({"commit", "merge", "rebase", "cherry-pick", "pull"})
_BRIEFED = "briefed"


class Moments:
    """`workspace` are further folders that the host has open. Unless it `marks`, the same is said again next time."""

    def __init__(
        self, places: Workplaces, context: Context, workspace: Sequence[str] = (), *, marks: bool = True
    ) -> None:
        self._places, self._context, self._marks = places, context, marks
        self._open = list(dict.fromkeys([places.current, *(places.at(Path(folder)) for folder in workspace)]))
        self._trail = Trail(context)

    @property
    def is_briefed(self) -> bool:
        return _BRIEFED in self._context.told

    def start(self, *, is_new: bool, is_idle: bool = False) -> str:
        """A context that is not new was compacted, or with `is_idle`, resumed."""
        if is_idle and self.is_briefed:
            return self.prompt("")
        self._context.forget()
        text = self.brief(is_new=is_new)
        if is_new:
            self._trail.begin(self._roots())
        elif is_idle:
            self._trail.resume(self._roots())
        return text

    def brief(self, *, is_new: bool = False) -> str:
        for place in self._open:
            if place.snapshot.files_of_choices and any(card.must_be_redone for card in place.snapshot.cards):
                place.keep_choices_up()
        self._context.claim([_BRIEFED])
        self._context.put("is_compacted", value=False)
        news = [News(place, self._context).start_from_now(is_new=is_new) for place in self._open]
        return paragraphs(*(self._brief_of(place) for place in self._open), *news)

    def compacted(self) -> None:
        """For a host that doesn't start again afterwards. The next moment brings the brief."""
        self._context.forget()
        self._context.put("is_compacted", value=True)

    def prompt(self, text: str) -> str:
        brief = self._brief_if_lost()
        self._trail.resume(self._roots())
        news = [News(place, self._context, marks=self._marks).everything() for place in self._open]
        return paragraphs(brief, *news, self.task(text))

    def task(self, text: str) -> str:
        if not text.strip():
            return ""
        focus = Focus(search=text[:_LONGEST_PROMPT_READ])
        # The best ones, told or not: what matches less well than they do is seldom worth its place.
        cards = [
            card for one in self._open for card in choose(one.snapshot.cards, focus, unasked=True)[:_MOST_AT_A_PROMPT]
        ]
        return self._tell(_FOR_THE_TASK, cards)

    def tool(self, read: Sequence[str], edited: Sequence[str], reply_of_ours: str = "", written: str = "") -> str:
        """After a tool, or before an edit. `written` holds what it put into the `edited` files."""
        here = self._places.current
        texts = [self._brief_if_lost()]
        for place, paths in self._places.holding(edited).items():
            texts.append(self._placed(place, self._newly_broken(place, paths, written)))
        for place, paths in self._places.holding([*read, *edited]).items():
            texts.append(self._placed(place, self._for_files(place, paths)))
        if here.is_in_git and self._context.get("since") and here.root not in self._trail.roots:
            self._trail.enter(here.root)
        news = News(here, self._context)
        if reply_of_ours:
            news.note_reply(reply_of_ours)
        return paragraphs(*texts, news.answers())

    def ran_git(self, folder: Path, arguments: Sequence[str]) -> None:
        if not self._context.get("since") or _MAKE_COMMITS.isdisjoint(arguments):
            return
        place = self._places.responsible_for(folder)
        if place.is_in_git:
            self._trail.note_commits(place.root)
            if "--squash" in arguments:
                self._trail.note_squash(place.root, [word for word in arguments[1:] if not word.startswith("-")])

    def stop(self, *, lets_go: bool, has_all_news: bool) -> "Verdict":
        """With `lets_go`, it only notes how the work stands."""
        from decisionpack.service.stops import Stop, Verdict

        places = dict.fromkeys([*self._open, *map(self._places.at, self._trail.roots)])
        stop = Stop(self._context, [place for place in places if place.is_in_git])
        states, verdict = stop.states(), Verdict()
        # Without a baseline, it may not be the agent who left them.
        if lets_go and self._context.get("was sent back") and self._context.get("since"):
            verdict = Verdict(for_the_person=stop.left_broken())
        elif not lets_go:
            verdict = stop.verdict(only_talked=self._trail.is_as_found(states))
            news = News(self._places.current, self._context)
            said = news.answers(only_own=True) if has_all_news else news.everything()
            verdict = verdict._replace(text=paragraphs(verdict.text, said))
        verdict = verdict._replace(for_the_person=f"{verdict.for_the_person} {stop.news_of_choices()}".strip())
        self._context.put("was sent back", value=verdict.is_broken)
        if not verdict.text:
            self._trail.rest(states)
        return verdict

    def plan(self, text: str, agent: str) -> str:
        """The objections to a plan that the agent is about to present."""
        from decisionpack.service.presented_plan import hold_against_decisions

        told = self._context.get("plan") or []
        if not text or told.count("objected") >= _MOST_OBJECTIONS_TO_A_PLAN:
            return ""
        with self._places.current.whole() as project:
            found = hold_against_decisions(project, project.as_agent(agent, "hook"), text)
        if not (fresh := {name: said for name, said in found.items() if name not in told}):
            return ""
        self._context.put("plan", value=[*told, *fresh, "objected"])
        # What can't be remembered would be said for ever.
        return "\n".join([*fresh.values(), _MEND_THE_PLAN]) if (self._context.get("plan") or []) != told else ""

    def plan_approved(self) -> None:
        self._context.put("plan", value=[])

    def dialog(self, agent: str, text: str, offered: Sequence[tuple[str, str]], answer: str, remark: str) -> None:
        from decisionpack.service.dialogs import keep_as_a_note

        with self._places.current.whole() as project:
            keep_as_a_note(project.as_agent(agent, "hook"), text, offered, answer, remark)

    def _placed(self, place: Workplace, text: str) -> str:
        """Paths and ids are each project's own."""
        return f"In {place.root}: {text}" if text and place is not self._places.current else text

    def _roots(self) -> list[Path]:
        held = [folder for place in self._open if place.snapshot.cards for folder in repositories_in(place.root)]
        return [*(place.root for place in self._open if place.is_in_git), *held[:_MOST_REPOSITORIES]]

    def _brief_if_lost(self) -> str:
        return self.brief() if self._marks and self._context.get("is_compacted") else ""

    def _brief_of(self, place: Workplace) -> str:
        """All decisions if they fit. Else the core ones, and then those that no file will bring up."""
        snapshot = place.snapshot
        cards = choose(snapshot.cards, Focus())
        room = _BRIEF_BYTES // len(self._open) - len(HEADING) - len(_HOW) - _ROOM_FOR_THE_END
        if within(cards, room) != cards:
            cards = [
                card for card in cards if card.must_be_redone or card.is_core or not (card.paths or card.rule_paths)
            ]
        cards = within(cards, room)
        self._context.claim(card.key for card in cards)
        lines = [card.line for card in cards]
        if more := len(snapshot.cards) - len(cards):
            lines.append(f"{counted(more, 'more decision')}: you hear each when it matters. `dpack brief` lists all.")
        if snapshot.unreadable:
            lines.append(f"{counted(snapshot.unreadable, 'decision')} can't be read; `dpack check` says why.")
        may_owe = snapshot.knows_a_mend or (snapshot.knows_a_plan and bool(lines))
        owed = self._edits_owed(place) if may_owe and not self._context.parent else ""
        if not lines:
            return owed
        heading = HEADING if len(self._open) == 1 else f"In {place.root}: {HEADING}"
        return paragraphs("\n".join([heading, *lines, _HOW]), owed)

    def _edits_owed(self, place: Workplace) -> str:
        from decisionpack.service.brief import brief, edits_owed_text

        with place.whole() as project:
            owed = brief(project, project.as_agent("dpack", "hook"), Focus()).owed
        return edits_owed_text(owed, _ROOM_FOR_EDITS_OWED) if owed else ""

    def _tell(self, heading: str, cards: Sequence[Card]) -> str:
        keys = {card.key for card in cards}
        fresh = self._context.claim(keys) if self._marks else keys - self._context.told
        lines = [card.line for card in cards if card.key in fresh]
        return "\n".join([heading, *lines]) if lines else ""

    def _for_files(self, place: Workplace, paths: Sequence[str]) -> str:
        """A file has one turn while the decisions stay the same, or each edit would bring up ever wider ones."""
        standing = digest([card.key for card in place.snapshot.cards])
        turns = {digest(path, standing)[:12]: path for path in paths}
        if not place.snapshot.cards or not (paths := sorted(turns[key] for key in self._context.claim(turns))):
            return ""
        untold = [card for card in place.snapshot.cards if card.key not in self._context.told]
        cards = choose(untold, Focus(paths=paths), unasked=True)
        more = f" (`dpack brief --path` has {len(cards) - _MOST_AT_A_FILE} more)" if cards[_MOST_AT_A_FILE:] else ""
        return self._tell(f"Decisions for {shortened(joined(paths, most=3), 200)}{more}:", cards[:_MOST_AT_A_FILE])

    def _newly_broken(self, place: Workplace, paths: Sequence[str], written: str) -> str:
        self._trail.note_edits(place.root, paths)
        if not any(card.rules for card in place.snapshot.cards):
            return ""
        from decisionpack.service.edits import newly_broken

        return newly_broken(self._context, place, paths, written)
