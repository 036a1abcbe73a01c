"""A plan that an agent presents in its host, and that is no file of the project."""

import tempfile
from pathlib import Path

from decisionpack.binding.records import standing_here
from decisionpack.language.words import shortened
from decisionpack.ledger import Ledger
from decisionpack.pack.analysis import Analysis
from decisionpack.plans.sources import Sources
from decisionpack.project import Project

_NAME = "presented.md"
_MOST_LISTED = 8


def hold_against_decisions(project: Project, ledger: Ledger, text: str) -> dict[str, str]:
    """What to tell the agent, by the fingerprint of each contradicted decision, and by "open" for the rest."""
    decided = {entry.uid: entry for entry in standing_here(project.root, ledger)}
    with tempfile.TemporaryDirectory(prefix="dpack-") as scratch:
        Path(scratch, _NAME).write_text(text, encoding="utf-8", errors="replace")
        analysis = Analysis(project, Sources(Path(scratch), (_NAME,)), list(decided.values()))
        overruled, findings = analysis.overruled_in({_NAME}) if decided else [], analysis.plan.findings
    found = {}
    for debt in overruled[:_MOST_LISTED]:
        entry = decided[debt.question]
        said, order = shortened(debt.place.quote, 200), shortened(entry.answer or "", 400)
        found[entry.question.fingerprint] = f"The plan says “{said}”, but {entry.id} decided: {order}"
    if left := [f"- {shortened(finding.description, 200)}" for finding in findings if finding.kind == "open_question"]:
        found["open"] = "\n".join(["The plan leaves this open:", *left[:_MOST_LISTED]])
    return found
