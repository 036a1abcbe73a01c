"""Checking a pack folder, whoever wrote it."""

from dataclasses import dataclass
from pathlib import Path

from decisionpack.errors import InputError
from decisionpack.formats.pack_files import ConflictsQuestions, Decisions, GapsQuestions
from decisionpack.model import PackState, Plan
from decisionpack.pack import criteria
from decisionpack.pack.nodes import Nodes
from decisionpack.pack.plan_folders import only, whole
from decisionpack.plans.sources import RECONCILIATION
from decisionpack.project import Project


@dataclass(frozen=True)
class Verdict:
    problems: list[str]
    notes: list[str]


def validate_pack(project: Project, path: Path, only_modules: tuple[str, ...]) -> Verdict:
    """`path` is the plan's folder or the folder of its output. The last run's `--out` and `--modules` are known."""
    folder, out, state = _locate(project, path.resolve())
    sources = (
        only(project, folder, state.documents)
        if folder and state and state.documents
        else whole(project, folder or out)
    )
    nodes = Nodes(sources, out, list)
    if not nodes.path("gaps_questions").exists() and not nodes.path("conflicts_questions").exists():
        raise InputError.at(str(path), "", "no gaps_questions.json is here", "Run `dpack run` on the plan first.")
    pack = criteria.Pack(
        plan=nodes.source if folder else Plan(),
        gaps=nodes.stored("gaps_questions", GapsQuestions).questions,
        conflicts=nodes.stored("conflicts_questions", ConflictsQuestions).questions,
        decisions=nodes.stored("decisions", Decisions) if nodes.path("decisions").exists() else None,
        only_modules=only_modules or (state.only_modules if state else ()),
    )
    notes = []
    unread = list(pack.plan.unread.values())
    if not folder:
        notes.append("The plan was not found from this folder, so V-1 and V-2 were not checked.")
    if pack.only_modules:
        notes.append(f"Only items of {', '.join(pack.only_modules)} need a question.")
    decided = len(pack.decisions.gap_decisions + pack.decisions.conflict_decisions) if pack.decisions else 0
    if decided < len(pack.questions):
        notes.append(
            f"{len(pack.questions) - decided} of {len(pack.questions)} questions are not in decisions.json yet."
        )
    return Verdict(unread + criteria.problems(pack), notes)


def _locate(project: Project, path: Path) -> tuple[Path | None, Path, PackState | None]:
    holds_output = (path / "gaps_questions.json").exists()
    for state in project.as_agent("dpack", "cli").packs():
        folder = project.root / state.key.plan
        out = (folder / state.out).resolve()
        if state.out and state.key == project.pack_key(folder) and path == (out if holds_output else folder):
            return folder, out, state
    if path.match(RECONCILIATION):
        return path.parents[1], path, None
    return (None, path, None) if holds_output else (path, path / RECONCILIATION, None)
