"""The conflict detector's precision and recall, on model-written, model-labelled statements.

Usage: python benchmarks/conflict_quality.py FILE...
"""

import json
import sys
from pathlib import Path

from decisionpack.language.catalogue import built_in_catalogue
from decisionpack.model import Location, Statement
from decisionpack.pack.conflict_search import search

SHORTLIST = 120

raised = right = labelled = shortlisted = 0
for file in sys.argv[1:]:
    data = json.loads(Path(file).read_text(encoding="utf-8"))
    statements = [
        Statement(id=said["id"], module=said["module"], text=said["text"], location=Location(path=file))
        for said in data["statements"]
    ]
    found = search(statements, built_in_catalogue())
    conflicts = found.conflicts
    ranked = [frozenset((pair.a.id, pair.b.id)) for pair in (*conflicts, *found.possible)]
    true = {frozenset((pair["a"], pair["b"])) for pair in data["conflicts"]}
    raised += len(conflicts)
    right += len(true.intersection(ranked[: len(conflicts)]))
    labelled += len(true)
    shortlisted += len(true.intersection(ranked[:SHORTLIST]))
print(f"precision: {right}/{raised}\nrecall: {right}/{labelled}\nshortlisted: {shortlisted}/{labelled}")
