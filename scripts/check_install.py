"""Install the committed project outside the checkout, from a wheel and from a git URL, and run the main job."""

import json
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
QUIETLY = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}


def check(source, folder):
    venv.create(folder / "venv", with_pip=True)
    pip = [folder / "venv/bin/pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*pip, source], check=True)
    plan = shutil.copytree(ROOT / "examples/bike-share", folder / "plan")
    subprocess.run([folder / "venv/bin/dpack", "run", "--answers", "answers.json"], cwd=plan, check=True)
    subprocess.run([folder / "venv/bin/dpack", "validate"], cwd=plan, check=True)
    decided = json.loads((plan / "agent_output/reconciliation/decisions.json").read_bytes())
    if decided["summary"]["total_questions"] != len(json.loads((plan / "answers.json").read_bytes())):
        sys.exit(f"Installed from {source}, the run did not decide every question.")
    subprocess.run([folder / "venv/bin/python", ROOT / "scripts/demo.py"], cwd=folder, check=True, **QUIETLY)
    if not any((folder / "venv").rglob("decisionpack/py.typed")):
        sys.exit(f"Installed from {source}, the package has no py.typed.")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        build = [sys.executable, "-m", "build", "--outdir", scratch, ROOT]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        check(next(Path(scratch).glob("*.whl")), Path(scratch, "wheel"))
        check(f"git+{ROOT.as_uri()}", Path(scratch, "git"))
    print("Both installs run the main job.")


if __name__ == "__main__":
    main()
