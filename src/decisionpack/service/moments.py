"""What a coding agent is told at each moment of a conversation. An empty text means that there is nothing to say."""

from collections.abc import Sequence

from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import Option, Origin, Question, Source, fingerprint
from decisionpack.project import Project
from decisionpack.service.brief import Focus, block_of, brief
from decisionpack.service.news import News, Told

_BROKEN = "Your changes go against what a person decided."
_UNREAD = "A file that you changed can't be checked against what a person decided."
_HOLD_AGAINST = (
    "Your changes touch these decisions, which no rule can check. Hold your changes against each, and mend what breaks "
    "one. If all are kept, just finish. `dpack check --judge` records your verdicts."
)
_TO_CHANGE_ONE = "If you think that a decision is wrong, propose a change: `ask` with `replaces`."
_MEND_THE_PLAN = (
    "This comes from decisionpack, and not from the user. Mend the plan: follow the decisions, and `ask` what "
    f"is costly to guess. {_TO_CHANGE_ONE} Then present it again; this is said only once."
)
_LONGEST_ITEM = 1500
_MOST_VIOLATIONS = 10
_MOST_OBJECTIONS_TO_A_PLAN = 2


class Moments:
    def __init__(self, project: Project, agent: str, conversation: str | None, *, hears_at_a_prompt: bool) -> None:
        self._project, self._conversation, self._hears_at_a_prompt = project, conversation, hears_at_a_prompt
        self._ledger = project.as_agent(agent, "hook")
        self._news = News(project, self._ledger, conversation)

    def start(self, characters: int, *, is_resumed: bool) -> str:
        # A new conversation finds the answers in its brief.
        self._news.start_from_now()
        news = self._news.text(only_remarks=not is_resumed)
        written = brief(self._project, self._ledger, Focus(), characters - len(news) - 2)
        if written.decisions or written.left_out or written.unreadable:
            return _paragraphs(written.text, news)
        return news

    def prompt(self) -> str:
        return self._news.text(marks=self._hears_at_a_prompt)

    def stop(self) -> tuple[str, bool]:
        """The text, and whether it is about something that the agent broke."""
        from decisionpack.service.check import Check

        news = "" if self._hears_at_a_prompt else self._news.text()
        if not self._project.is_in_git:
            return news, False
        check = Check(self._project, self._ledger, only_new=True)
        found = check.run().violations
        if broken := [fault for fault in found if fault.kind != "unread" or check.work.holds(fault.path)]:
            heading = _UNREAD if all(fault.kind == "unread" for fault in broken) else _BROKEN
            listed = [str(fault)[:_LONGEST_ITEM] for fault in broken[:_MOST_VIOLATIONS]]
            return "\n".join([heading, *listed, f"Fix this. {_TO_CHANGE_ONE}", news]).strip(), True
        if check.work.changed and self._project.settings.judge_on_stop:
            touched = check.newly_touched()
            if listed := [block_of(entry)[:_LONGEST_ITEM] for entry in touched]:
                return _paragraphs(news, _HOLD_AGAINST, *listed), False
        return news, False

    def plan(self, text: str) -> str:
        """The objections to a plan that the agent is about to present."""
        from decisionpack.service.presented_plan import hold_against_decisions

        told = Told(self._project, self._conversation, "plan")
        if not text or told.names.count("objected") >= _MOST_OBJECTIONS_TO_A_PLAN:
            return ""
        found = hold_against_decisions(self._project, self._ledger, text)
        fresh = {name: said for name, said in found.items() if name not in told.names}
        # What can't be remembered would be said for ever.
        if not fresh or not told.keep([*told.names, *fresh, "objected"]):
            return ""
        return "\n".join([*fresh.values(), _MEND_THE_PLAN])

    def plan_approved(self) -> None:
        Told(self._project, self._conversation, "plan").keep([])

    def dialog(self, text: str, offered: Sequence[tuple[str, str]], answer: str, remark: str) -> None:
        """Keep what a person said in the host's own dialog as a note, which binds nothing."""
        options = tuple(Option(label=label, impact=impact) for label, impact in offered[:MAX_OPTIONS])
        identity = fingerprint("note", text, answer, *(option.label for option in options))
        source = Source.of(Origin.NOTE, text=answer, agent=self._ledger.actor.name)
        self._ledger.ask(
            [Question(fingerprint=identity, text=text, context=remark, options=options, severity="info", source=source)]
        )


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
