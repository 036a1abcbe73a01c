"""`doctor` works out what Codex trusts. Codex itself says whether that is right."""

import json
import sys

from tests.real_hosts.seal import KIT
from tests.real_hosts.shop import set_up
from tests.support import git, write


def test_doctor_names_an_untrusted_project_and_each_hook_that_codex_would_skip(seal, here):
    def problems(folder="."):
        report = json.loads(seal.run("sh", "-c", "dpack doctor --json; true", cwd=folder).stdout)
        return " ".join(check["says"] for check in report["checks"] if not check["ok"])

    set_up("codex")
    config = write(seal.home / ".codex/config.toml", "")
    assert "you have not trusted this project" in problems()
    config.write_text(f'[projects."{here}"]\ntrust_level = "trusted"\n')
    assert problems().startswith("it skips hooks that are new, changed or off: SessionStart, ")
    for hook in json.loads(seal.run(sys.executable, KIT / "codex_hooks.py").stdout):
        config.write_text(
            f'{config.read_text()}[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        )
    git("worktree", "add", "../side")
    for folder in (".", "../side"):
        listed = json.loads(seal.run(sys.executable, KIT / "codex_hooks.py", cwd=folder).stdout)
        assert ({hook["trustStatus"] for hook in listed}, problems(folder)) == ({"trusted"}, "")
    hooks = here / ".codex/hooks.json"
    hooks.write_text(hooks.read_text().replace('"timeout": 60', '"timeout": 30', 1))
    assert "off: SessionStart. Trust" in problems()
