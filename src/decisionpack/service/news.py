"""What a person has said that a running conversation has yet to hear."""

from datetime import datetime

from decisionpack.cache import cache_file, recall, remember
from decisionpack.language.words import counted, shortened
from decisionpack.ledger import Ledger
from decisionpack.model import Entry, Origin, digest, now
from decisionpack.project import Project
from decisionpack.service.brief import block_of

_NEWS = "A person has spoken since you last heard. Act on what concerns your work."
_MOST_NEWS = 5
_LONGEST_ITEM = 1000


class Told:
    """What one conversation has been told already."""

    def __init__(self, project: Project, conversation: str | None, topic: str) -> None:
        self._file = cache_file("told", digest(str(project.root), conversation, topic))
        self.names = recall(self._file).decode().split()

    def keep(self, names: list[str]) -> bool:
        """False if it can't be remembered."""
        if names != self.names:
            remember(self._file, " ".join(names).encode())
        self.names = recall(self._file).decode().split()
        return self.names == names


class News:
    def __init__(self, project: Project, ledger: Ledger, conversation: str | None) -> None:
        self._ledger = ledger
        self._told_answers = Told(project, conversation, "news")
        self._told_until = Told(project, conversation, "decided")

    def start_from_now(self) -> None:
        """For a conversation that gets a brief, which holds all that was decided so far."""
        self._told_until.keep([str(self._ledger.position()), now().isoformat()])

    def text(self, *, marks: bool = True, only_remarks: bool = False) -> str:
        """Unless it `marks`, the same is said again the next time."""
        unheard = {_version_of(entry): entry for entry in self._ledger.unheard()}
        fresh = [name for name in unheard if name not in self._told_answers.names]
        if only_remarks:
            fresh = [name for name in fresh if unheard[name].is_open]
        said, later = fresh[:_MOST_NEWS], fresh[_MOST_NEWS:]
        if marks:
            self._told_answers.keep([name for name in unheard if name not in later])
        entries = [unheard[name] for name in said] + self._lately_decided(marks=marks)
        items = [_news_of(entry)[:_LONGEST_ITEM] for entry in entries[:_MOST_NEWS]]
        if more := entries[_MOST_NEWS:]:
            items.append(f"{counted(len(more), 'more decision')}: see `dpack brief`.")
        return "\n\n".join([_NEWS, *items]) if items else ""

    def _lately_decided(self, *, marks: bool) -> list[Entry]:
        """What nobody waits for, since this conversation last heard: a plan's answers, stated decisions, revokes."""
        position, since = self._told_until.names or ("", "")
        current, moment = self._ledger.position(), now()
        if position == str(current):
            return []
        changed = self._ledger.changed_since(int(position)) if position else []
        if marks:
            self._told_until.keep([str(current), moment.isoformat()])
        return [entry for entry in changed if _is_news(entry, datetime.fromisoformat(since))]


def _is_news(entry: Entry, since: datetime) -> bool:
    if not (entry.decision and entry.decision.at and entry.decision.at >= since):
        return False
    return entry.status == "revoked" or (
        entry.binds and entry.question.origin is not Origin.AGENT and not entry.question.origin.is_about_decisions
    )


def _version_of(entry: Entry) -> str:
    return entry.decision.id if entry.decision else f"{entry.uid}.{len(entry.question.thread)}"


def _news_of(entry: Entry) -> str:
    if entry.binds:
        return block_of(entry)
    asked = f"- {entry.id}, “{shortened(entry.question.headline, 200)}”"
    if entry.status == "revoked":
        return f"{asked}: revoked. It binds no more."
    if not entry.is_open:
        return f"{asked}: not an issue."
    remark = entry.question.thread[-1]
    return f"{asked}, is still open. `respond` to {remark.by}, who wrote: {remark.text}".replace("\n", "\n  ")
