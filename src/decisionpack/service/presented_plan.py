"""A plan that an agent presents in its host, and that is no file of the project."""

import re
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from decisionpack.language.words import shortened
from decisionpack.model import Entry
from decisionpack.pack.analysis import Analysis
from decisionpack.plans.markdown import parse_markdown
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project

_NAME = "presented.md"
_MOST_LISTED = 8
# A line that is nothing but a command, such as "npm install -D jest@29" or "Run `uv add httpx`".
_INSTALLS = re.compile(
    r"""(?:\$\ |(?:[Rr]un:?\ )?`)?
    (?:npm|pnpm|yarn|bun|pip3?|uv(?:\ pip)?|poetry|pdm|cargo|go|gem|bundle|dotnet|pub)\ (?:install|add|get|i)
    \ (?P<packages>[^`&;\#|]*) (?:[&;\#|].*|`\.?)?""",
    re.VERBOSE,
)
_VERSION = re.compile(r"(?<=.)[@=<>~\[].*")
_TURNED_DOWN = re.compile(r"alternativ|rejected|discarded|out of scope|non-?goal|rollback", re.IGNORECASE)


def hold_against_decisions(project: Project, ledger: LedgerView, text: str) -> dict[str, str]:
    """What to tell the agent, by the fingerprint of each contradicted decision, and by "open" for the rest."""
    decided = {entry.uid: entry for entry in ledger.standing(whole=True)}
    with tempfile.TemporaryDirectory(prefix="dpack-") as scratch:
        Path(scratch, _NAME).write_text(text, encoding="utf-8", errors="replace")
        analysis = Analysis(project, Sources(Path(scratch), (_NAME,)), list(decided.values()))
        overruled, plan = analysis.overruled_in({_NAME}) if decided else [], analysis.plan
    against = [(decided[debt.question], debt.place.quote) for debt in overruled]
    against += [
        (entry, line) for line, name in _packages_added(text) for entry in decided.values() if _forbids(entry, name)
    ]
    found = {}
    for entry, quote in against[:_MOST_LISTED]:
        said, order = shortened(quote, 200), shortened(entry.answer or "", 400)
        found[entry.question.fingerprint] = f"The plan says “{said}”, but {entry.id} decided: {order}"
    # What is only left open in passing, or put off on purpose, is `info`.
    left = [finding for finding in plan.findings if finding.kind == "open_question" and finding.severity != "info"]
    if left:
        listed = (f"- {shortened(finding.description, 200)}" for finding in left[:_MOST_LISTED])
        found["open"] = "\n".join(["The plan leaves this open:", *listed])
    return found


def _packages_added(text: str) -> Iterator[tuple[str, str]]:
    """Each command that installs a package, with the package's name."""
    for block in parse_markdown(_NAME, "", text).blocks:
        if any(_TURNED_DOWN.search(heading.text) for heading in block.headings if heading.level > 1):
            continue
        for line in map(str.strip, block.text.split("\n")):
            command = _INSTALLS.fullmatch(line)
            if command and (block.kind == "code" or "`" in line):
                yield from ((line, _VERSION.sub("", word.strip("\"'"))) for word in command["packages"].split())


def _forbids(entry: Entry, package: str) -> bool:
    """Only by a rule for everywhere, since a plan doesn't say into which folder a package goes."""
    rules = entry.decision.rules if entry.decision and entry.binds else ()
    names = (name for rule in rules if not rule.paths for name in rule.forbid_dependency)
    return any(fnmatchcase(package.casefold(), name.casefold()) for name in names)
