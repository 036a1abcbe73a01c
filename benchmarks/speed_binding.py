"""`brief` and `search` on 10,000 decisions, and `check` with 100 rules."""

import tempfile
from pathlib import Path

from filling import WORDS, fill, prompt
from measure import DPACK, finish, medians, report, timed


def compare(name, arguments, small, large, most):
    before, after = medians([lambda at=at: timed([DPACK, *arguments], at, codes=(0,))[0] for at in (small, large)], 5)
    report(name, after / before, most=most, detail=f"{after:.2f} s, {before:.2f} s")


def code_base(folder, files):
    fill(folder, [prompt(n, [{"forbid": f"import banned{n}\\b", "in": ["src/**/*.py"]}]) for n in range(100)])
    for number in range(files):
        file = folder / f"src/p{number % 50}/f{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"import os\n\nvalue = {number}\n" * 40)
    return folder


with tempfile.TemporaryDirectory() as scratch:
    empty, full = fill(Path(scratch, "empty"), []), fill(Path(scratch, "full"), list(map(prompt, range(10_000))))
    compare("brief, 10,000 decisions / none", ["brief", "--module", "m7"], empty, full, 2)
    compare("search, 10,000 decisions / none", ["search", WORDS[3], "designing"], empty, full, 2)
    compare("check, 5,000 files / 500", ["check"], *(code_base(Path(scratch, str(n)), n) for n in (500, 5000)), 12)
finish()
