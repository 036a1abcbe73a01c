"""Whether a feature was carried out, so that what its plan left open holds up no work."""

from decisionpack.plans.documents import PlanFile
from decisionpack.plans.set_aside import why_a_document_is_closed
from decisionpack.plans.sources import Sources

# Another document's status, such as that of the research, is only about itself.
_SPEAK_FOR_THE_FEATURE = ("spec.md", "requirements.md", "bugfix.md", "proposal.md")


def why_finished(sources: Sources, path: str) -> str:
    """The sign that the feature which holds this document is finished. Empty if there is none."""
    member = next((candidate.member for candidate in sources.candidates if candidate.file.path == path), None)
    if not member:
        return ""
    if member.log:
        return f"It has a work log, {member.log}."
    files = (PlanFile(candidate) for candidate in sources.candidates if candidate.member == member)
    for file in files:
        name = file.path.removeprefix(member.home).lstrip("/").casefold()
        if name not in (*_SPEAK_FOR_THE_FEATURE, "tasks.md") or not file.contents.is_read:
            continue
        if name == "tasks.md":
            if {block.checked for block in file.document.blocks} - {None} == {True}:
                return f"Every task in {file.path} is ticked."
        elif why := why_a_document_is_closed(file.document):
            return f"{file.path}: {why}"
    return ""
