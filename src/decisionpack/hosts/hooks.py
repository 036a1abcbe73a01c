"""The reply to a hook event: what there is to say at that moment, in the host's own form.

Hosts send every tool call here, so an event loads only what it needs.
"""

import json
import os
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from decisionpack.errors import DecisionPackError
from decisionpack.hosts.adapters import event_of
from decisionpack.hosts.adapters.interface import Event, Json
from decisionpack.limits import MAX_FILE_BYTES

if TYPE_CHECKING:
    from decisionpack.service.context import Context
    from decisionpack.service.moments import Moments

_FOR_PEOPLE = (
    "`{command}` is for people: what it records counts as a person's word. Put the point to them with `dpack ask`, or "
    "offer a decision or a check with `dpack propose`. If the user wants this very command, ask them to run it."
)
_MOST_FILES = 50


def handle(host: str, named: str = "", db: str | None = None) -> None:
    """Reads the payload from stdin, and prints the reply. Whatever goes wrong, the user's work must go on."""
    try:
        content = sys.stdin.buffer.read(MAX_FILE_BYTES)
        payload = json.loads(content.decode(json.detect_encoding(content), "replace"), strict=False)
        if (event := event_of(host, payload, named)) and (reply := _reply_or_warning(event, db)):
            print(event.host.printed(reply), flush=True)
    except Exception as error:
        from decisionpack.formats.text import printable_line

        print(printable_line(f"dpack hook did nothing: {error}"), file=sys.stderr)


def _reply_or_warning(event: Event, db: str | None) -> Json | None:
    """Hosts don't show stderr, and a person must know that their decisions go unchecked."""
    try:
        return reply_to(event, db)
    except DecisionPackError as error:
        if event.moment != "stop":
            raise
        return event.host.with_a_line({}, f"decisionpack checked nothing: {error}")


def reply_to(event: Event, db: str | None = None) -> Json | None:
    """None when all is well: printing an approval would skip the user's own prompt."""
    host = event.host
    if event.moment == "before tool" and event.tool.kind == "shell":
        denial = _denial(event.tool.command)
        return host.deny(event, denial) if denial and not _yields(event) else None
    if _yields(event):
        return None
    from decisionpack.service.moments import Moments
    from decisionpack.service.workplace import Workplaces

    is_at_a_tool = event.moment in ("before tool", "after tool", "failed tool") and event.tool.kind != "ours"
    places = Workplaces(event.folder, event.home, db, may_lag=is_at_a_tool)
    conversation, context = _contexts(event, str(places.current.root))
    marks = host.hears_at_a_prompt or event.moment != "prompt"
    moments = Moments(places, context, event.workspace, marks=marks)
    if event.moment in ("stop", "subagent stop"):
        return _at_a_stop(event, moments, context)
    if event.moment == "plan":
        text = moments.plan(event.plan, host.agent or host.name)
        return host.deny(event, text) if text else None
    text = _text_for(event, moments, conversation)
    return host.inform(event, text) if text else None


def _text_for(event: Event, moments: "Moments", conversation: "Context") -> str:
    host = event.host
    match event.moment:
        case "start":
            return moments.start(is_new=event.source == "new", is_idle=event.source == "resume")
        case "prompt":
            brief = "" if moments.is_briefed or not host.briefs_at_a_prompt else moments.brief(is_new=True)
            return f"{brief}\n\n{moments.prompt(event.prompt)}".strip()
        case "subagent start":
            # Its task came with the tool call that started it.
            task, *later = conversation.get("tasks") or [""]
            conversation.put("tasks", value=later)
            return f"{moments.start(is_new=True)}\n\n{moments.task(event.prompt or task)}".strip()
        case "before tool" if event.tool.kind == "delegate":
            conversation.put("tasks", value=[*(conversation.get("tasks") or ()), event.prompt])
        case "before tool" if event.tool.kind == "edit" and host.hears_before_a_tool:
            return moments.tool(event.tool.paths, ())
        case "after tool" | "failed tool":
            return _after_a_tool(event, moments)
        case "compaction":
            moments.compacted()
        case "plan approved":
            moments.plan_approved()
        case "dialog":
            for note in event.notes:
                moments.dialog(host.agent or host.name, *note)
    return ""


def _after_a_tool(event: Event, moments: "Moments") -> str:
    tool = event.tool
    if tool.kind != "shell":
        written = " ".join(map(str, tool.given.values()))
        read, edited = ((), tool.paths) if tool.kind == "edit" else (tool.paths, ())
        return moments.tool(read, edited[:_MOST_FILES], tool.reply if tool.kind == "ours" else "", written=written)
    from decisionpack.hosts.shell import ShellLine

    line = ShellLine(tool.command)
    folder = Path(event.folder, tool.folder)
    read, edited = (_existing(folder, names) for names in line.files())
    for inside, arguments in line.git_calls():
        moments.ran_git(folder / inside, arguments)
    has_asked = any(name in ("ask", "wait", "respond", "propose") for name, *_ in line.ours)
    return moments.tool(read, edited, tool.reply if has_asked else "", written=tool.command)


def _existing(folder: Path, names: list[str]) -> list[str]:
    files = [str(folder / name) for name in names]
    if any("*" in name for name in names):
        from glob import iglob

        files += [found for file in files if "*" in file for found in islice(iglob(file), _MOST_FILES)]  # noqa: PTH207
    return list(filter(os.path.isfile, files))[:_MOST_FILES]


def _at_a_stop(event: Event, moments: "Moments", context: "Context") -> Json | None:
    host = event.host
    lets_go = event.lets_go
    if event.moment == "subagent stop" and not host.names_its_subagents:
        # Nothing says that this is its second try.
        lets_go = lets_go or not context.claim(["held"])
    verdict = moments.stop(lets_go=lets_go, has_all_news=host.hears_at_a_prompt)
    reply: Json = {}
    if verdict.text:
        reply = host.send_back(event, verdict.text) if verdict.is_broken else host.remind(event, verdict.text)
    if verdict.for_the_person:
        reply = host.with_a_line(reply, f"decisionpack: {verdict.for_the_person}")
    return reply or None


def _contexts(event: Event, root: str) -> tuple["Context", "Context"]:
    """The conversation, and the context that this event is in: the same, or a subagent's."""
    from decisionpack.service.context import Context

    conversation, subagent = Context(event.conversation or root), event.subagent
    if not event.host.names_its_subagents:
        # All that happens between a subagent's start and its end is taken for its own.
        if event.moment == "subagent start":
            conversation.put("subagent", value=os.urandom(8).hex())
        elif event.moment in ("subagent end", "start", "stop"):
            conversation.put("subagent", value=None)
        subagent = conversation.get("subagent")
    if not subagent:
        return conversation, conversation
    context = Context(subagent, conversation)
    if event.moment == "subagent start":
        context.put("parent", value=conversation.name)
    return conversation, context


def _denial(command: str) -> str:
    if "dpack" not in command and "decisionpack" not in command:
        return ""
    from decisionpack.hosts.shell import ShellLine

    named = ShellLine(command).for_people()
    return _FOR_PEOPLE.format(command=named) if named else ""


def _yields(event: Event) -> bool:
    """Whether a hook in the project's settings speaks instead, so that nothing is said twice."""
    if not event.is_borrowed and not event.is_from_a_plugin:
        return False
    host = event.host
    files = [host.hooks_file, *host.borrowed_files] if event.is_from_a_plugin else [host.hooks_file]
    start = Path(event.home or event.folder).resolve()
    for folder in (start, *start.parents):
        for file in files:
            with suppress(OSError):
                if b"dpack hook" in (folder / file).read_bytes():
                    return True
        if (folder / ".git").exists() or not host.finds_hooks_above:
            break
    return False
