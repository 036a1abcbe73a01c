"""Run the main job on a copy of the example plan."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "bike-share"
WAITING = 3


def main():
    plan = Path(shutil.copytree(EXAMPLE, Path(tempfile.mkdtemp(prefix="dpack-demo-")) / EXAMPLE.name))
    # The demo must never write to a ledger that the user has configured.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DECISIONPACK_")}

    def run(*arguments):
        command = [sys.executable, "-m", "decisionpack", "run", str(plan), *arguments]
        return subprocess.run(command, env=environment, check=False).returncode

    print(f"The demo works on a copy of the example plan, in {plan}", flush=True)
    code = run()
    if sys.stdin.isatty() and sys.stderr.isatty():
        return 0 if code == WAITING else code
    if code != WAITING:
        return code or 1
    print("\nThere is no terminal to ask in, so the demo applies the example's answers.json.", flush=True)
    code = run("--no-input", "--answers", str(plan / "answers.json"))
    if code == 0:
        print((plan / "agent_output/reconciliation/decisions.json").read_text(encoding="utf-8"))
    return code


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
