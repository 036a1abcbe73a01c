"""Inside the seal: have a real CLI review the plan, and print what its scripted model was sent.

Usage: reading.py HOST STEPS-AS-JSON. The model's address goes where a user would put their provider's.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from scripted_model import Model, launch, serve

host, steps = sys.argv[1], json.loads(sys.argv[2])
model = Model(host, steps)
url = serve(model)
_, variables = launch(host, url, "")
if host == "codex":
    settings = Path.home() / ".codex/config.toml"
    settings.write_text(settings.read_text().replace("PROVIDER_URL", f"{url}/v1"))
subprocess.run(["dpack", "review", "--with", host], env=os.environ | variables, stdout=sys.stderr, check=True)
print(json.dumps(model.requests))
