"""`brief` and `search` on 10,000 decisions, and `check` with 100 mixed rules."""

import tempfile
from pathlib import Path
from unittest.mock import patch

from filling import WORDS, fill, prompt
from measure import DPACK, finish, medians, report, timed

from decisionpack import Agent
from decisionpack.formats import syntax


def compare(name, arguments, small, large, most):
    before, after = medians([lambda at=at: timed([DPACK, *arguments], at, codes=(0,))[0] for at in (small, large)], 5)
    report(name, after / before, most=most, detail=f"{after:.2f} s, {before:.2f} s")


RULES = [
    lambda n: {"forbid": f"import banned{n}\\b", "in": ["src/**/*.py"]},
    lambda n: {"forbid_import": [f"banned{n}.os"]},
    lambda n: {"forbid_code": f"value($A, {n})", "language": ("python", "typescript")[n // 4 % 2]},
    lambda n: {"forbid_dependency": [f"banned{n}"]},
]
# Each holds the words that the rules look for, so none is spared its parsing.
NUMBERS = " ".join(map(str, range(100)))
FILES = {
    "f{}.py": f"import os\n# {NUMBERS}\n" + "total = value(1) + 2\n" * 40,
    "f{}.ts": f"import os from 'os'\n// {NUMBERS}\n" + "total = value(1) + 2\n" * 40,
}


def code_base(folder, files):
    fill(folder, [prompt(n, [RULES[n % 4](n)]) for n in range(100)])
    for number in range(files):
        name, text = list(FILES.items())[number % 2]
        file = folder / f"src/p{number // 20}" / name.format(number)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.with_name("package.json").write_text('{"dependencies": {"zod": "^4"}}')
    return folder


def parses_for_each_file(folder, files):
    """Counted in this process, after the rules' own patterns have been parsed."""
    with Agent("bench", folder=folder) as agent:
        agent.check()
        with patch("decisionpack.formats.syntax.parse", wraps=syntax.parse) as parse:
            agent.check()
    return parse.call_count / files


with tempfile.TemporaryDirectory() as scratch:
    empty, full = fill(Path(scratch, "empty"), []), fill(Path(scratch, "full"), list(map(prompt, range(10_000))))
    compare("brief, 10,000 decisions / none", ["brief", "--module", "m7"], empty, full, 2)
    compare("search, 10,000 decisions / none", ["search", WORDS[3], "designing"], empty, full, 2)
    small, large = (code_base(Path(scratch, str(n)), n) for n in (500, 5000))
    compare("check, 5,000 files / 500", ["check"], small, large, 12)
    report("memory of that check, MB", timed([DPACK, "check"], large)[1], most=300)
    report("parses for each file", parses_for_each_file(large, 5000), most=1)
finish()
