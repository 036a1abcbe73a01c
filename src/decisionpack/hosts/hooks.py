"""The reply to a hook event: what there is to say at that moment, in the host's own form."""

from contextlib import suppress

from decisionpack.hosts.adapters.interface import Event, Json
from decisionpack.project import Project
from decisionpack.service.moments import Moments


def reply_to(event: Event, project: Project) -> Json | None:
    """None when all is well: printing an approval would skip the user's own prompt."""
    host = event.host
    with suppress(OSError):
        # The host's own hook speaks instead, so that nothing is said twice.
        if event.is_borrowed and b"dpack hook" in (project.root / host.hooks_file).read_bytes():
            return None
    moments = Moments(project, host.agent or host.name, event.conversation, hears_at_a_prompt=host.hears_at_a_prompt)
    form, text = host.inform, ""
    match event.moment:
        case "start":
            text = moments.start(host.context_characters, is_resumed=event.is_resumed)
        case "prompt":
            text = moments.prompt()
        case "stop":
            text, is_broken = moments.stop()
            form = host.send_back if is_broken else host.remind
        case "plan":
            form, text = host.send_back, moments.plan(event.plan)
        case "plan approved":
            moments.plan_approved()
        case "dialog":
            for note in event.notes:
                moments.dialog(*note)
    return form(event, text) if text else None
