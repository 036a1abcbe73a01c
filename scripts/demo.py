"""Play the README's loop on a copy of the example plan. It needs no model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "recipe-box"
CHECK_FAILED = 1


def main():
    plan = Path(shutil.copytree(EXAMPLE, Path(tempfile.mkdtemp(prefix="dpack-demo-")) / EXAMPLE.name))
    # The demo must never write to a ledger that the user has configured.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DECISIONPACK_")}

    def dpack(*arguments, **options):
        command = [sys.executable, "-m", "decisionpack", *arguments]
        return subprocess.run(command, cwd=plan, env=environment, check=False, **options)

    def step(said, *arguments):
        print(f"\n{said}\n$ dpack {' '.join(arguments)}", flush=True)
        return dpack(*arguments).returncode

    print(f"The demo works on a copy of the example plan, in {plan}")
    reviewing = "1. A model reviews the plan. Here a stored reply stands in, and goes through the real verification."
    if code := step(reviewing, "review", "--reply", "stored-review.json"):
        return code
    if sys.stdin.isatty() and sys.stderr.isatty():
        step(
            "2. You answer. Choose server-sent events when that comes up, and skip the rest with s if you like.",
            "inbox",
        )
    else:
        waiting = json.loads(dpack("list", "--json", capture_output=True).stdout)["questions"]
        (plan / "answers.json").write_text(json.dumps({question["id"]: "A" for question in waiting}))
        answering = "2. You answer. There is no terminal to ask in, so the demo answers A to each question."
        if code := step(answering, "run", "--no-input", "--answers", "answers.json"):
            return code
    # Finding a violation is the point of the demo.
    code = step("3. An agent has put socket.io into package.json. The check holds that against your answers.", "check")
    return 0 if code == CHECK_FAILED else code


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
