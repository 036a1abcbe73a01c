"""The conflict detector's precision and recall, on model-written, model-labelled statements.

Usage: python benchmarks/conflict_quality.py FILE...
"""

import json
import sys
from pathlib import Path

from decisionpack.conflicts.detector import Detector
from decisionpack.language.catalogue import built_in_catalogue
from decisionpack.model import Location, Statement

SHORTLIST = 120

raised = right = labelled = shortlisted = 0
for file in sys.argv[1:]:
    data = json.loads(Path(file).read_text(encoding="utf-8"))
    ids = [one["id"] for one in data["statements"]]
    statements = [
        Statement(module=one["module"], text=one["text"], location=Location(path=one["id"]))
        for one in data["statements"]
    ]
    detector = Detector(statements, built_in_catalogue())
    conflicts = detector.conflicts()
    ranked = [frozenset((ids[pair.a], ids[pair.b])) for pair in (*conflicts, *detector.possible(conflicts))]
    true = {frozenset((pair["a"], pair["b"])) for pair in data["conflicts"]}
    raised += len(conflicts)
    right += len(true.intersection(ranked[: len(conflicts)]))
    labelled += len(true)
    shortlisted += len(true.intersection(ranked[:SHORTLIST]))
print(f"precision: {right}/{raised}\nrecall: {right}/{labelled}\nshortlisted: {shortlisted}/{labelled}")
