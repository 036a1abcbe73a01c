"""Inside the seal: print the hooks that Codex finds for this folder, each with its hash and its trust."""

import json
import subprocess
from pathlib import Path

server = subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def call(method, **params):
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
    return next(reply["result"] for reply in map(json.loads, server.stdout) if reply.get("id") == method)


call("initialize", clientInfo={"name": "tests", "version": "1"})
print(json.dumps(call("hooks/list", cwds=[str(Path.cwd())])["data"][0]["hooks"]))
server.kill()
