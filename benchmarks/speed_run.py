"""`dpack run` from files to stored questions, and `dpack --help`."""

import json
import sys
import tempfile
from pathlib import Path

from measure import DPACK, finish, medians, report, timed

GAPS = [
    ("missing_endpoint", "The save button on SCR-{n} calls POST /api/things{n}/{{id}}/save, which nothing defines"),
    ("missing_screen", "Owners should be able to archive thing {n}; PUT /api/things{n} exists, but has no screen"),
    ("missing_db_model", "The schema has no Thing{n}History table to record who changed what"),
    ("missing_flow_node", "No step in the flow notifies the owner once thing {n} has expired"),
    ("orphan_endpoint", "GET /api/things{n}/legacy is called by no screen and no story"),
    ("orphan_screen", "SCR-OLD-{n} (overview) can't be reached from any story"),
]
peaks = {}


def run(gaps):
    with tempfile.TemporaryDirectory() as plan:
        folder = Path(plan, "agent_output/reconciliation")
        folder.mkdir(parents=True)
        modules = [{"module_id": f"m{n}", "cross_module_deps": [f"m{n // 2}"] if n else []} for n in range(gaps and 40)]
        chains = [
            {
                "story_id": f"US-{n}",
                "module_id": f"m{n % 40}",
                "chain_status": "broken",
                "gaps": [
                    {"gap_type": GAPS[n % 6][0], "description": GAPS[n % 6][1].format(n=n), "severity": "warning"}
                ],
            }
            for n in range(gaps)
        ]
        (folder / "global_flow.json").write_text(json.dumps({"modules": modules}, indent=2))
        (folder / "traceability.json").write_text(json.dumps({"chains": chains}, indent=2))
        took, peaks[gaps] = timed([DPACK, "run", "--no-input"], cwd=plan, codes=(3 if gaps else 0,))
        return took


empty, thousand, ten_thousand = medians([lambda: run(0), lambda: run(1000), lambda: run(10_000)], 3)
report("1,000 gaps / an empty plan", thousand / empty, most=3, detail=f"{thousand:.2f} s, {empty:.2f} s")
report("10,000 gaps / 1,000", ten_thousand / thousand, most=12, detail=f"{ten_thousand:.2f} s")
report("MB at 10,000 gaps", peaks[10_000], most=300)
ours, bare = medians(
    [lambda: timed([DPACK, "--help"])[0], lambda: timed([sys.executable, "-c", "import click"])[0]], 21
)
report("--help / import click", ours / bare, most=1.5, detail=f"{ours * 1000:.0f} ms")
finish()
