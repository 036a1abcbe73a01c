"""What we say to a coding agent at each moment of its work, in its host's own form."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from decisionpack.hosts.events import Event
from decisionpack.hosts.news import News, Told
from decisionpack.hosts.table import HOSTS, Reply
from decisionpack.project import Project
from decisionpack.service.brief import Focus, block_of, brief

_HOLD_AGAINST = (
    "Your changes touch these decisions, which no rule can check. Hold your changes against each, and mend what breaks "
    "one. If all are kept, just finish. `dpack check --judge` records your verdicts."
)
_TO_CHANGE_ONE = "If you think that a decision is wrong, propose a change: `ask` with `replaces`."
_LONGEST_ITEM = 1500
_MOST_OBJECTIONS_TO_A_PLAN = 2


class Hook:
    def __init__(self, project: Project, event: Event, payload: dict[str, Any]) -> None:
        self._project, self._event, self._payload = project, event, payload
        self._host = HOSTS[event.host]
        self._ledger = project.as_agent("claude-code" if event.host == "claude" else event.host, "hook")
        self._news = News(project, self._ledger, payload)

    def reply(self) -> Reply | None:
        """None when all is well: printing an approval would skip the user's own prompt."""
        if self._event.is_borrowed and self._has_its_own_hook():
            return None
        handlers: dict[str, Callable[[], Reply | None]] = {
            "start": self._start,
            "prompt": lambda: self._context(self._news.text(marks=self._host.hears_at_a_prompt)),
            "stop": self._stop,
            "plan": self._plan,
            "plan approved": self._plan_approved,
            "dialog": self._dialog,
        }
        return handlers[self._event.moment]()

    def _has_its_own_hook(self) -> bool:
        """Then that one speaks, so that nothing is said twice."""
        with suppress(OSError):
            return b"dpack hook" in (self._project.root / self._host.hooks_file).read_bytes()
        return False

    def _context(self, text: str) -> Reply | None:
        if not text:
            return None
        reply = self._host.context(self._host.events[self._event.moment], text)
        # Through Claude Code's settings, Copilot's payload looks like VS Code's, so both are served.
        return (
            reply | {"additionalContext": text} if self._event.is_borrowed and self._event.host == "vscode" else reply
        )

    def _start(self) -> Reply | None:
        # A new conversation finds the answers in its brief.
        self._news.start_from_now()
        news = self._news.text(only_remarks=self._payload.get("source") not in ("resume", "compact"))
        written = brief(self._project, self._ledger, Focus(), self._host.context_characters - len(news) - 2)
        is_worth_saying = written.decisions or written.left_out or written.unreadable
        return self._context("\n\n".join(filter(None, (written.text if is_worth_saying else "", news))))

    def _stop(self) -> Reply | None:
        from decisionpack.service.check import Check
        from decisionpack.service.judging import Judging

        news = "" if self._host.hears_at_a_prompt else self._news.text()
        check = Check(self._project, self._ledger, only_new=True) if self._project.is_in_git else None
        found = check.run().violations if check else ()
        if broken := [one for one in found if one.kind != "unread" or (check and check.work.holds(one.path))]:
            said = [
                "Your changes go against what a person decided."
                if any(one.kind != "unread" for one in broken)
                else "A file that you changed can't be checked against what a person decided.",
                *(str(one)[:_LONGEST_ITEM] for one in broken[:10]),
            ]
            return self._host.send_back("\n".join([*said, f"Fix this. {_TO_CHANGE_ONE}", news]).strip())
        parts = [news] if news else []
        if check and check.work.changed and self._project.settings.judge_on_stop:
            touched = Judging(self._project, self._ledger, check.work, check.decided).newly_touched()
            parts += [_HOLD_AGAINST, *(block_of(entry)[:_LONGEST_ITEM] for entry in touched)] if touched else []
        # Claude Code shows a block as an error, and has a calmer way to go on.
        say = self._context if self._event.host == "claude" else self._host.send_back
        return say("\n\n".join(parts)) if parts else None

    def _plan(self) -> Reply | None:
        from decisionpack.service.presented_plan import hold_against_decisions

        told = Told(self._project, self._payload, "plan")
        text = self._payload["tool_input"].get("plan")
        if not isinstance(text, str) or told.names.count("objected") >= _MOST_OBJECTIONS_TO_A_PLAN:
            return None
        found = hold_against_decisions(self._project, self._ledger, text)
        fresh = {name: said for name, said in found.items() if name not in told.names}
        # What can't be remembered would be said for ever.
        if not fresh or not told.keep([*told.names, *fresh, "objected"]):
            return None
        advice = (
            f"This comes from decisionpack, and not from the user. Mend the plan: follow the decisions, and `ask` what "
            f"is costly to guess. {_TO_CHANGE_ONE} Then present it again; this is said only once."
        )
        reason = "\n".join([*fresh.values(), advice])
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decision}

    def _plan_approved(self) -> None:
        response = self._payload.get("tool_response")
        if not (isinstance(response, dict) and response.get("awaitingLeaderApproval")):
            Told(self._project, self._payload, "plan").keep([])

    def _dialog(self) -> None:
        from decisionpack.hosts.dialog import notes_in

        if notes := list(notes_in(self._payload, self._ledger.actor.name)):
            self._ledger.ask(notes)
