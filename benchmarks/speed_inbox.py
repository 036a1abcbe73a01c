"""The first page of the web inbox, with 10,000 open questions and with 100."""

import tempfile
from pathlib import Path

from filling import fill, prompt
from measure import finish, medians, report, seconds
from replicas import serving

with tempfile.TemporaryDirectory() as scratch:
    few, many = (fill(Path(scratch, str(n)), list(map(prompt, range(n))), answer=False) for n in (100, 10_000))
    with serving(few) as (small, _), serving(many) as (large, _):
        before, after = medians(
            [lambda client=client: seconds(lambda: client.get("/").raise_for_status()) for client in (small, large)], 31
        )
    report("first page, 10,000 open / 100", after / before, most=2, detail=f"{after:.3f} s, {before:.3f} s")
finish()
