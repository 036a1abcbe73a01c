"""`dpack scan` by project size. Usage: speed_scan.py [A LARGE PROJECT]; without one, it makes 30 long documents."""

import sys
import tempfile
from pathlib import Path

from measure import DPACK, finish, medians, report, timed

SECTION = """
### Part {n}

The service keeps item{n} for each shop{feature}, and shows it on the overview. It is described here at some length.

- **FR-{n}**: The system MUST keep item{n} of shop{feature} for {n} days
- Fields are checked on entry, and errors are shown beside them
  - Empty values are refused

```json
{{"item": {n}}}
```
"""


def project(folder, documents):
    for number in range(documents):
        file = Path(folder, f"specs/{number // 3:03}-feature", ("spec.md", "plan.md", "tasks.md")[number % 3])
        file.parent.mkdir(parents=True, exist_ok=True)
        body = "".join(SECTION.format(n=n, feature=number) for n in range(45))
        file.write_text(f"# Feature\n{body}\n## Open Questions\n\n- Who owns shop{number}?\n")
    return folder


def first_scan(folder):
    with tempfile.TemporaryDirectory() as cache:
        return timed(["env", f"XDG_CACHE_HOME={cache}", DPACK, "scan", "--json"], folder)[0]


with tempfile.TemporaryDirectory() as scratch:
    folders = [project(Path(scratch, str(size)), size) for size in (1, 30, 300)] + sys.argv[1:]
    one, some, many, *given = medians([lambda at=at: first_scan(at) for at in folders], 3)
large = given[0] if given else some
report("a large project / one file", large / one, most=4, detail=f"{large:.2f} s, {one:.2f} s")
report("300 documents / 30", many / some, most=12, detail=f"{many:.2f} s")
finish()
