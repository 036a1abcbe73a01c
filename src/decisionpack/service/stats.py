"""How healthy the decisions are, how often recommendations are followed, and how long questions wait."""

from collections import defaultdict
from statistics import median
from typing import Any

from decisionpack.model import Decision, Entry, Origin, now
from decisionpack.project import LedgerView, Project
from decisionpack.service.health import STATES, Health, health_of

_Row = tuple[Entry, Decision | None]


def health_of_all(project: Project, ledger: LedgerView) -> list[tuple[str, Health]]:
    """Each standing decision's order and health, the worst first."""
    standing = ledger.standing()
    found = health_of(project, ledger, standing)
    decisions = [(entry.answer or "", found[entry.uid]) for entry in standing if entry.uid in found]
    return sorted(decisions, key=lambda pair: STATES.index(pair[1].state))


def stats(ledger: LedgerView) -> dict[str, Any]:
    """By each question's first answer. Imported ones were not asked here, and don't count."""
    first = {record.question.fingerprint: record.decision for record in reversed(ledger.records())}
    asked = [entry for entry in ledger.entries(["pending", "deferred", "answered", "revoked"]) if not entry.imported]
    rows = [
        (one, None if one.is_open else first.get(one.question.fingerprint))
        for one in asked
        if one.question.origin.is_from_a_plan or one.question.origin is Origin.AGENT
    ]
    by_agent: dict[str, list[_Row]] = defaultdict(list)
    by_phase: dict[str, list[_Row]] = defaultdict(list)
    for row in rows:
        by_agent[row[0].question.source.agent or "dpack"].append(row)
        by_phase[row[0].question.source.phase or "plan"].append(row)
    return {
        "all": _figures(rows),
        "by_agent": {name: _figures(some) for name, some in sorted(by_agent.items())},
        "by_phase": {name: _figures(some) for name, some in sorted(by_phase.items())},
    }


def _figures(rows: list[_Row]) -> dict[str, Any]:
    advised = [
        made.option == advice.option for entry, made in rows if made and (advice := entry.question.recommendation)
    ]
    waits = [max((made.at - entry.asked_at).total_seconds(), 0) for entry, made in rows if made and made.at]
    waiting = [(now() - entry.asked_at).total_seconds() for entry, made in rows if not made]
    return {
        "answered": len(rows) - len(waiting),
        "open": len(waiting),
        "recommended": len(advised),
        "followed": sum(advised),
        "median_wait_seconds": round(median(waits), 1) if waits else None,
        "longest_open_seconds": round(max(waiting), 1) if waiting else None,
    }
