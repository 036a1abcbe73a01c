"""What we say to a coding agent at each moment of its work, in its host's own form."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from decisionpack.binding.records import FOLDER
from decisionpack.cache import cache_file, recall, remember
from decisionpack.hosts.events import Event
from decisionpack.hosts.table import HOSTS, Reply
from decisionpack.language.words import shortened
from decisionpack.model import Entry, digest
from decisionpack.project import Project
from decisionpack.service.brief import Focus, block_of, brief

_HOLD_AGAINST = (
    "Your changes touch these decisions, which no rule can check. Hold your changes against each, and mend what breaks "
    "one. If all are kept, just finish. `dpack check --judge` records your verdicts."
)
_NEWS = "A person has spoken on questions that an agent asked here. Act on those that concern your work."
_TO_CHANGE_ONE = "If you think that a decision is wrong, propose a change: `ask` with `replaces`."
_MOST_NEWS = 5
_LONGEST_ITEM = 1500
_MOST_OBJECTIONS_TO_A_PLAN = 2


def project_for(payload: dict[str, Any], find: Callable[[Path], Project]) -> Project:
    """An agent may have gone into a submodule. Unless that has decisions of its own, the project around it counts."""
    homes = [
        *payload.get("workspace_roots", ()),
        *(os.environ.get(f"{name}_PROJECT_DIR") for name in ("CLAUDE", "GEMINI")),
    ]
    home = next((Path(folder).resolve() for folder in homes if folder), None)
    project = find(Path(payload.get("cwd") or home or "."))
    while project.root != home and not _has_its_own(project):
        outer = next((folder for folder in project.root.parents if os.path.lexists(folder / ".git")), None)
        if not outer or not (outer == home or (outer / ".gitmodules").is_file()):
            break
        project = find(outer)
    return project


def _has_its_own(project: Project) -> bool:
    """A ledger that the environment names is the same in both, so it shows nothing."""
    if any((project.root / name).exists() for name in (FOLDER, project.settings_path)):
        return True
    return not project.server and not os.environ.get("DECISIONPACK_DB") and project.database.exists()


class _Told:
    """What one conversation has been told already."""

    def __init__(self, project: Project, payload: dict[str, Any], topic: str) -> None:
        conversation = payload.get("session_id") or payload.get("sessionId") or payload.get("conversation_id")
        self._file = cache_file("told", digest(str(project.root), conversation, topic))
        self.names = recall(self._file).decode().split()

    def keep(self, names: list[str]) -> bool:
        """False if it can't be remembered."""
        if names != self.names:
            remember(self._file, " ".join(names).encode())
        return recall(self._file).decode().split() == names


class Hook:
    def __init__(self, project: Project, event: Event, payload: dict[str, Any]) -> None:
        self._project, self._event, self._payload = project, event, payload
        self._host = HOSTS[event.host]
        self._ledger = project.as_agent("claude-code" if event.host == "claude" else event.host, "hook")

    def reply(self) -> Reply | None:
        """None when all is well: printing an approval would skip the user's own prompt."""
        if self._event.is_borrowed and self._has_its_own_hook():
            return None
        handlers: dict[str, Callable[[], Reply | None]] = {
            "start": self._start,
            "prompt": lambda: self._context(self._news(marks=self._host.hears_at_a_prompt)),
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
        news = self._news(only_remarks=self._payload.get("source") not in ("resume", "compact"))
        written = brief(self._project, self._ledger, Focus(), self._host.context_characters - len(news) - 2)
        is_worth_saying = written.decisions or written.left_out or written.unreadable
        return self._context("\n\n".join(filter(None, (written.text if is_worth_saying else "", news))))

    def _news(self, *, marks: bool = True, only_remarks: bool = False) -> str:
        told = _Told(self._project, self._payload, "news")
        unheard = {_version_of(entry): entry for entry in self._ledger.unheard()}
        fresh = [
            name for name, entry in unheard.items() if name not in told.names and (entry.is_open or not only_remarks)
        ]
        said, later = fresh[:_MOST_NEWS], fresh[_MOST_NEWS:]
        if marks:
            told.keep([name for name in unheard if name not in later])
        items = [_news_of(unheard[name])[: _LONGEST_ITEM * 2 // 3] for name in said]
        return "\n\n".join([_NEWS, *items]) if items else ""

    def _stop(self) -> Reply | None:
        from decisionpack.service.check import Check
        from decisionpack.service.judging import Judging

        news = "" if self._host.hears_at_a_prompt else self._news()
        check = Check(self._project, self._ledger, only_new=True) if self._project.is_in_git else None
        if broken := [one for one in check.run().violations if one.kind != "unread"] if check else []:
            said = [
                "Your changes go against what a person decided.",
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

        told = _Told(self._project, self._payload, "plan")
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
            _Told(self._project, self._payload, "plan").keep([])

    def _dialog(self) -> None:
        from decisionpack.hosts.dialog import notes_in

        if notes := list(notes_in(self._payload, self._ledger.actor.name)):
            self._ledger.ask(notes)


def _version_of(entry: Entry) -> str:
    return entry.decision.id if entry.decision else f"{entry.uid}.{len(entry.question.thread)}"


def _news_of(entry: Entry) -> str:
    if entry.binds:
        return block_of(entry)
    asked = f"- {entry.id}, “{shortened(entry.question.headline, 200)}”"
    if not entry.is_open:
        return f"{asked}: not an issue."
    remark = entry.question.thread[-1]
    return f"{asked}, is still open. `respond` to {remark.by}, who wrote: {remark.text}".replace("\n", "\n  ")
