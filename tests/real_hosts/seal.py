"""Running a real coding host with loopback as its only network, an empty environment and a scratch home."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import decisionpack
from tests.support import needs, write

KIT = Path(__file__).parent
# Read now, since each test clears our variables. `install` uses the same place.
INSTALLED = Path(os.environ.get("DECISIONPACK_HOSTS") or Path(os.environ.get("TMPDIR") or "/tmp", "decisionpack-hosts"))
REAL_HOSTS = ("claude", "codex", "gemini", "copilot", "opencode")
_PROGRAMS = INSTALLED / "npm/node_modules/.bin"
PATH_WITHOUT_DPACK = f"{_PROGRAMS}:{INSTALLED}/node/bin:/usr/bin:/bin"
_SYSTEM = ("/usr", *(f"/etc/{name}" for name in ("passwd", "group", "hosts", "alternatives", "ld.so.cache")))
_GIT_CONFIG = "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
_SECONDS = 400


@dataclass
class Played:
    """Each request has `agent` (main or sub), `text` (all that the model was sent) and `tools` (their names)."""

    exit: int
    requests: list[dict]
    output: str
    errors: str

    def sent(self, agent="main"):
        """The text of each request. The first comes before the script's first step, the second after it, and so on."""
        return [request["text"] for request in self.requests if request["agent"] == agent]


class Seal:
    """Commands in it can write only to `work`. They see the system's programs, the hosts and this `dpack`."""

    def __init__(self, work):
        needs(shutil.which("bwrap") and all((_PROGRAMS / name).exists() for name in REAL_HOSTS), "A real coding host")
        self.work, self.home = work, work / "home"
        write(self.home / ".gitconfig", _GIT_CONFIG)

    def run(self, *command, cwd="."):
        """Run a command, which must succeed."""
        line = [*self._bubblewrap(Path(cwd).resolve()), *map(str, command)]
        done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=_SECONDS)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def play(self, host, *steps, prompt="Go on.", cwd=".", **more):
        """Have a host carry out one turn of a scripted model. `scripted_model.py` lists the steps and other keys."""
        script = write(self.work / "script.json", {"prompt": prompt, "steps": steps, **more})
        done = self.run(sys.executable, KIT / "scripted_model.py", host, script, cwd=cwd)
        played = Played(**json.loads(done.stdout), errors=done.stderr)
        assert played.exit == 0, played.output + played.errors
        return played

    def _bubblewrap(self, folder):
        words = ["bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--clearenv"]
        words += ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
        for name in ("bin", "sbin", "lib", "lib64"):
            words += ["--symlink", f"usr/{name}", f"/{name}"]
        for path in (*_SYSTEM, sys.base_prefix, sys.prefix, *decisionpack.__path__, INSTALLED, KIT):
            words += ["--ro-bind-try", path, path]
        words += ["--bind", self.work, self.work, "--chdir", folder]
        programs = f"{Path(sys.executable).parent}:{PATH_WITHOUT_DPACK}"
        for name, value in {"HOME": self.home, "PATH": programs, "LANG": "C.UTF-8", "TERM": "xterm-256color"}.items():
            words += ["--setenv", name, value]
        return list(map(str, words))
