"""Stands in for a coding CLI, following its documented output. STAND_IN names a JSON file that says what to do."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

name, arguments = Path(sys.argv[0]).stem, sys.argv[1:]
script = Path(os.environ["STAND_IN"])
calls = script.with_name("calls.jsonl")
step = json.loads(script.read_text())[len(calls.read_text().splitlines()) if calls.exists() else 0]
named = {
    flag: Path(arguments[arguments.index(flag) + 1]).read_text()
    for flag in ("--output-schema", "--policy")
    if flag in arguments
}
call = {
    "arguments": arguments,
    "stdin": sys.stdin.read(),
    "files": [file.name for file in Path().iterdir()],
    "pid": os.getpid(),
    "named": named,
}
with calls.open("a") as log:
    log.write(json.dumps(call) + "\n")

if step == "hang":
    time.sleep(120)
elif step == "hang in a child":
    subprocess.run(
        [sys.executable, "-c", "import time; time.sleep(60); open(__import__('sys').argv[1], 'w')", f"{script}.late"]
    )
elif step == "signed out":
    outputs = {
        "claude": (json.dumps({"is_error": True, "result": "Not logged in · Please run /login"}), "", 1),
        "codex": ("", "ERROR: unexpected status 401 Unauthorized", 1),
        "gemini": ("", "Please set an Auth method", 41),
    }
    out, err, code = outputs[name]
    print(out)
    print(err, file=sys.stderr)
    sys.exit(code)
text = step if isinstance(step, str) else json.dumps(step)
if name == "claude":
    print(
        json.dumps({"is_error": False, "result": text} | ({} if isinstance(step, str) else {"structured_output": step}))
    )
elif name == "codex":
    Path(arguments[arguments.index("--output-last-message") + 1]).write_text(text)
else:
    print(json.dumps({"response": f"```json\n{text}\n```"}))
