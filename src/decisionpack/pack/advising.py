"""What a named model adds to a run: more conflicts, and better options."""

from decisionpack.errors import InputError, RefusedError
from decisionpack.formats.pack_files import ConflictQuestion, GapQuestion, question_document
from decisionpack.ledger import Ledger
from decisionpack.limits import QUESTIONS_PER_SITTING
from decisionpack.llm.adviser import Adviser
from decisionpack.model import Entry, letter
from decisionpack.pack.conflict_search import judge, search
from decisionpack.pack.detection import RememberingDetector
from decisionpack.pack.rewording import reworded
from decisionpack.pack.run import PackRun
from decisionpack.project import Project


def advise(project: Project, run: PackRun, adviser: Adviser, *, semantic: bool) -> list[str]:
    """`run` is prepared, and is so again afterwards. Returns warnings."""
    ledger = project.as_agent(adviser.name, "model")
    decided = ledger.standing()
    found = search(RememberingDetector(project, run.plan.statements, decided), decided, semantic=semantic)
    if verdicts := judge(found, adviser):
        run.tracker.add_verdicts(verdicts)
        run.prepare()
    warnings = []
    for entry in run.open_entries[:QUESTIONS_PER_SITTING]:
        # Options that carry claims, or that a recommendation points at, already rest on evidence.
        question = entry.question
        if not (question.reworded_by or question.recommendation or any(option.claims for option in question.options)):
            try:
                _improve(ledger, entry, adviser)
            except (InputError, RefusedError) as error:
                warnings.append(f"Warning: the options that {adviser.name} wrote were refused. {error}")
    run.prepare()
    return warnings


def _improve(ledger: Ledger, entry: Entry, adviser: Adviser) -> None:
    if offers := adviser.options_for(entry.question):
        options = [{"option_id": letter(at), **offer.plain()} for at, offer in enumerate(offers.options)]
        shape = GapQuestion if entry.question.source.kind == "gap" else ConflictQuestion
        written = shape.model_validate(question_document(entry) | {"options": options})
        for _, question in reworded([entry], [written], partial=True):
            ledger.reword([question], [entry.question.wording])
