"""Run the main job on a copy of the example plan. It needs no model."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "recipe-box"
WAITING = 3


def main():
    plan = Path(shutil.copytree(EXAMPLE, Path(tempfile.mkdtemp(prefix="dpack-demo-")) / EXAMPLE.name))
    # The demo must never write to a ledger that the user has configured.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DECISIONPACK_")}

    def dpack(*arguments, **options):
        command = [sys.executable, "-m", "decisionpack", *arguments]
        return subprocess.run(command, cwd=plan, env=environment, check=False, **options)

    print(f"The demo works on a copy of the example plan, in {plan}")
    print("No model runs: a stored reply to `dpack review` goes through the real verification.\n", flush=True)
    if code := dpack("review", "--reply", "stored-review.json", "--by", "the stored review").returncode:
        return code
    code = dpack("run").returncode
    if sys.stdin.isatty() and sys.stderr.isatty():
        return 0 if code == WAITING else code
    if code != WAITING:
        return code or 1
    print("\nThere is no terminal to ask in, so the demo answers A to each question.", flush=True)
    waiting = json.loads(dpack("list", "--json", capture_output=True).stdout)["questions"]
    (plan / "answers.json").write_text(json.dumps({question["id"]: "A" for question in waiting}))
    code = dpack("run", "--no-input", "--answers", "answers.json").returncode
    if code == 0:
        print((plan / "agent_output/reconciliation/decisions.json").read_text(encoding="utf-8"))
    return code


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
