"""A check's report as SARIF 2.1.0, for code-scanning tools."""

from typing import Any
from urllib.parse import quote

from decisionpack.binding.records import FOLDER
from decisionpack.binding.report import Report, Violation


def sarif(report: Report) -> dict[str, Any]:
    rules = [{"id": kind} for kind in sorted({violation.kind for violation in report.violations})]
    run = {
        "tool": {"driver": {"name": "decisionpack", "rules": rules}},
        "results": [_result(violation) for violation in report.violations],
        "properties": {"checked": report.checked, "unchecked": report.unchecked, "notes": report.notes},
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(violation: Violation) -> dict[str, Any]:
    # Viewers drop a result that has no place.
    place = {"artifactLocation": {"uri": quote(violation.path or FOLDER)}, "region": {"startLine": violation.line}}
    text = str(violation.but(path="")).replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": violation.kind,
        "level": "error",
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }
