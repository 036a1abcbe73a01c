"""A plan that an agent presents in its host, and that is no file of the project."""

import re
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from decisionpack.conflicts.claims import claims_in
from decisionpack.language.words import FUNCTION_WORDS, shortened
from decisionpack.model import Entry, Rule
from decisionpack.pack.analysis import Analysis
from decisionpack.plans.markdown import parse_markdown
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project

_NAME = "presented.md"
_MOST_LISTED = 8
# A plan that carries a decision out has to name what goes.
_GETS_RID_OF_IT = re.compile(
    r"\b(?:remov|delet|uninstall|drop|replac|migrat|convert|switch|currently|existing|today|instead|away from)|"
    r"^\W*(?:do not|don['’]t|never)\b",
    re.IGNORECASE,
)
_INSTALLS = re.compile(
    r"\b(?:npm|pnpm|yarn|bun|pip3?|uv|poetry|pdm|cargo|go|gem|bundle|dotnet|pub) (?:install|add|get|i) ([^`&;#|]*)"
)
_ADDS = re.compile(r"\b(?:add|install) (?:the |a )?`([^`]+)`", re.IGNORECASE)
_TURNED_DOWN = re.compile(r"alternativ|rejected|discarded|out of scope|non-?goal|rollback", re.IGNORECASE)
_DENIES = re.compile(r"\b(?:not|never|no|without)\b|n['’]t", re.IGNORECASE)


def hold_against_decisions(project: Project, ledger: LedgerView, text: str) -> dict[str, str]:
    """What to tell the agent, by the fingerprint of each contradicted decision, and by "open" for the rest."""
    decided = {entry.uid: entry for entry in ledger.standing(whole=True)}
    with tempfile.TemporaryDirectory(prefix="dpack-") as scratch:
        Path(scratch, _NAME).write_text(text, encoding="utf-8", errors="replace")
        analysis = Analysis(project, Sources(Path(scratch), (_NAME,)), list(decided.values()))
        overruled, plan = analysis.overruled_in({_NAME}) if decided else [], analysis.plan
    against = [(decided[debt.question], debt.place.quote) for debt in overruled]
    against += [
        (entry, said.text)
        for said in plan.statements
        for choice in claims_in(said.text, "", project.catalogue).choices
        for entry in decided.values()
        if any(rule.about == choice.name for rule in _rules_for_everywhere(entry))
    ]
    # What a line installs is held against the rules, which know jest from jest-dom.
    against = [pair for pair in against if not (_GETS_RID_OF_IT.search(pair[1]) or _INSTALLS.search(pair[1]))]
    against += [
        (entry, line) for line, name in _packages_added(text) for entry in decided.values() if _forbids(entry, name)
    ]
    found = {}
    for entry, quote in against[:_MOST_LISTED]:
        said, order = shortened(quote, 200), shortened(entry.answer or "", 400)
        found[entry.question.fingerprint] = f"The plan says “{said}”, but {entry.id} decided: {order}"
    if left := [
        f"- {shortened(finding.description, 200)}" for finding in plan.findings if finding.kind == "open_question"
    ]:
        found["open"] = "\n".join(["The plan leaves this open:", *left[:_MOST_LISTED]])
    return found


def _packages_added(text: str) -> Iterator[tuple[str, str]]:
    """Each line that installs a package, with the package's name."""
    meant = (
        line
        for block in parse_markdown(_NAME, "", text).blocks
        if not any(_TURNED_DOWN.search(heading.text) for heading in block.headings if heading.level > 1)
        for _, line in block.lines()
    )
    for line in (line.strip() for line in meant if not _DENIES.search(line)):
        for listed in (*_INSTALLS.findall(line), *_ADDS.findall(line)):
            # A list of packages has no prose in it, and a version may follow each.
            for word in takewhile(lambda word: word not in FUNCTION_WORDS, listed.split()):
                yield line, re.split(r"(?<=.)[@=<>~\[]", word.strip("\"'.,"))[0]


def _rules_for_everywhere(entry: Entry) -> list[Rule]:
    """A plan doesn't say into which folder a package goes."""
    return [rule for rule in entry.decision.rules if not rule.paths] if entry.decision and entry.binds else []


def _forbids(entry: Entry, package: str) -> bool:
    names = (name for rule in _rules_for_everywhere(entry) for name in rule.forbid_dependency)
    return any(fnmatchcase(package.casefold(), name.casefold()) for name in names)
