"""What `fuzz.py` runs. Each target sets up the current folder, and returns its examples and a function to give them to.

An example is a name and a text. Only the text is edited.
"""

import io
import json
import os
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from decisionpack.binding.checks import CHECKS
from decisionpack.binding.checks.interface import File
from decisionpack.binding.manifests import format_of
from decisionpack.formats import decision_file
from decisionpack.formats.globs import Scope
from decisionpack.formats.json_text import parse_json
from decisionpack.formats.listing import describe_rule
from decisionpack.formats.prompt import parse_globs
from decisionpack.formats.rules import parse_rule
from decisionpack.formats.text import Text, decode
from decisionpack.git.files import Git
from decisionpack.hosts import hooks, servers
from decisionpack.hosts.adapters import HOSTS
from decisionpack.hosts.hook_settings import with_hooks, without_hooks
from decisionpack.hosts.shell import ShellLine
from tests.binding.test_checks import IMPORTS, MANIFESTS
from tests.hosts.test_hooks import PAYLOADS
from tests.support import ROOT, commit_all, decide, dpack, git, write

CODE = "import jwt\n\nHOURS = 24\nprint(HOURS)\n"
COMMANDS = (
    "cd src && sed -i 's/a/b/' a.py | tee -a log > out # done",
    'A=1 timeout 5 uv run dpack -C . answer DEC-001 A --reason "$(cat src/*.py) `date`"',
    "bash -lc 'git -C src commit -m \"x\"; eval dpack adopt --yes'",
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: src/a.py\n+dpack\nEOF\ncat src/a.py",
)
RULES = (
    {"forbid": r"\bjwt\b(a|b)*", "in": ["src/**", "!*.{md,txt}"], "skip_comments": True},
    {"must_have": "^# Licence", "when": "import", "in": "**/*.py"},
    {"forbid_dependency": ["jest-*"]},
    {"forbid_import": ["jwt", "./src/db"], "allow_types": True},
    {"forbid_code": "print($$$)", "language": "python"},
    {"forbid_syntax": {"kind": "call", "has": {"regex": "^print$"}, "not": {"pattern": "f($A)"}}, "language": "python"},
    {"forbid_file": ["*.[ch]"]},
    {"frozen": ["/src/a.py"]},
)
OTHER_MANIFESTS = {
    "setup.cfg": "[options]\ninstall_requires =\n  flask>=2\n  rq\n[options.extras_require]\na = file: a.txt\n",
    "setup.py": "NEEDS = ['flask>=2']\nsetup(install_requires=NEEDS, extras_require={'a': ['rq']})\n",
    "Pipfile": '[packages]\nflask = "*"\n',
    "deno.json": '{"imports": {"path": "jsr:@std/path@^1", "a/": "./a/"}}',
    "composer.json": '{"require": {"a/b": "1"}, "require-dev": []}',
    "gradle/deps.gradle": 'ext.libs = [json: "a:gson:2"] /* old */\ndef name = ~/a"b/\n',
}


class OutsideError(BaseException):
    """An edited path has left the scratch folder."""


def as_saved(text):
    """A lone surrogate becomes a byte that is not UTF-8."""
    with suppress(UnicodeError):
        return text.encode(errors="surrogateescape")
    return text.encode(errors="replace")


def as_read(name, text):
    return decode(as_saved(text), name)


def start_a_repository():
    git("init", "-q")
    git("config", "user.name", "tester")
    git("config", "user.email", "tester@example.com")
    commit_all()
    decide("No JWT", {"forbid_import": ["jwt"]})
    decide("Links last for an hour", options=["--paths", "src/**"])
    write("src/a.py", CODE)


def hook_payloads():
    start_a_repository()
    scratch = Path.cwd().parents[1]

    def stay_inside(event, arguments):
        if event == "os.scandir" and isinstance(arguments[0], str | Path):
            folder = Path(os.path.realpath(arguments[0]))
            if not (folder.is_relative_to(scratch) or folder.is_relative_to(ROOT)):
                raise OutsideError(folder)

    def parse(host, text):
        sys.stdin, out, err = io.TextIOWrapper(io.BytesIO(as_saved(text))), io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            hooks.handle(host)
        assert all(isinstance(json.loads(line), dict) for line in out.getvalue().splitlines())
        # One line at most, and one with no reason is a MemoryError.
        assert err.getvalue().count("\n") <= 1 and not err.getvalue().endswith("nothing:\n")

    sys.addaudithook(stay_inside)
    asked = [{"question": "Which?", "options": [{"label": "This"}, {"label": "That"}]}]
    given = {"file_path": "src/a.py", "prompt": "Add links", "plan": "# Plan\n- Use JWT\n", "questions": asked}
    examples = []
    for name, host in HOSTS.items():
        for moment, event in host.events.items():
            for tool in host.tool_kinds if moment.endswith("tool") else [host.tools.get(moment, "")]:
                command = COMMANDS[len(examples) % len(COMMANDS)]
                payload = {"hook_event_name": event, "cwd": ".", "prompt": "How long do links last?", "tool_name": tool}
                payload |= {
                    "tool_input": given | {"command": command},
                    "tool_response": {"answers": {"Which?": "This"}},
                }
                examples.append((name, json.dumps(PAYLOADS.get(name, {}) | payload)))
    return examples, parse


def shell_lines():
    def parse(_, text):
        line = ShellLine(text)
        return line.for_people(), line.git_calls(), line.files()

    return [("line", command) for command in COMMANDS], parse


def globs():
    def parse(_, text):
        return list(Scope(parse_globs([text])).among(["a" * 200, "lib/a.ts", "src/a/b.py", "src/\udc80\n"]))

    return [("glob", glob) for glob in ("src/**", "/lib/**, src/*.{ts,tsx}", "!**/[a-z]?\\[.py", "{a,{b,c}}/")], parse


def rules():
    def parse(name, text):
        rule = parse_rule(parse_json(as_read(name, text)), name)
        describe_rule(rule)
        list(Scope(rule.paths).among(["src/a.py"]))
        if rule.kind != "frozen":
            hits_of(rule, *(("package.json", "{}") if "dependency" in rule.kind else ("src/a.py", CODE)))

    return [("rule", json.dumps(rule)) for rule in RULES], parse


def hits_of(rule, path, text):
    check, files = CHECKS[rule.kind](rule), {path: as_saved(text)}
    file = File(path, lambda name: files.get(name, b""), files.__contains__)
    return list(check.hits(file)) if check.reads(path) else []


def records():
    def parse(name, text):
        record = decision_file.parse(as_read(name, text))
        assert decision_file.parse(Text(name, decision_file.render(record))) == record

    return [(file.name, file.read_text()) for file in sorted(ROOT.glob("tests/fixtures/**/*-d_*.md"))], parse


def settings_files(ending):
    def parse(name, text):
        host = HOSTS[name]
        added = servers.with_server(host, text, "")
        assert servers.entry_in(host, added) and servers.with_server(host, added, "") == added
        servers.entry_in(host, servers.without_server(host, added))
        if ending == ".json":
            without_hooks(host, with_hooks(host, text))

    theirs = {"mcpServers": {"a": {"command": "a"}, "decisionpack": {"args": ["x"], "env": {}}}, "permissions": {}}
    theirs["hooks"] = {"Stop": [{"matcher": "a", "hooks": [{"command": "uv run dpack hook claude"}, {"command": "a"}]}]}
    commented = '// Ours.\r\n{\r\n\t"servers": { /* none */ },\r\n\t"hooks": {"stop": [{"command": "a"},],}, // x\r\n}'
    tables = '# Ours.\nmodel = "a"\n[mcp_servers.decisionpack]\nargs = ["x"] # b\n\n# c\n[mcp_servers.a.env]\nA = "1"\n'
    texts = {".json": (json.dumps(theirs), commented), ".toml": (tables, 'mcp_servers = { a = { command = "a" } }\n')}
    return [(name, text) for name in HOSTS if HOSTS[name].mcp_file.endswith(ending) for text in texts[ending]], parse


def manifests():
    rule = parse_rule({"forbid_dependency": ["a*"]}, "rule")
    examples = [*((path, text) for path, text, *_ in MANIFESTS), *OTHER_MANIFESTS.items()]
    assert all(format_of(path) for path, _ in examples)
    return examples, lambda path, text: hits_of(rule, path, text)


def imports():
    rule = parse_rule({"forbid_import": ["jwt", "src/db"], "allow_types": True}, "rule")
    return [(path, text) for path, _, text, _ in IMPORTS], lambda path, text: hits_of(rule, path, text)


def plans():
    def parse(path, text):
        file = write(path, as_saved(text))
        try:
            dpack("scan", "--json", code=(0, 1, 2))
        finally:
            file.unlink()

    folders = [ROOT / "examples/recipe-box", *sorted((ROOT / "tests/fixtures/plans").iterdir())]
    found = {
        str(file.relative_to(folder)): file.read_text() for folder in folders for file in sorted(folder.rglob("*.md"))
    }
    found[".kiro/specs/a/requirements.md"] = "### Requirement 1\n#### Acceptance Criteria\n1. WHEN a THEN it SHALL b\n"
    found["docs/adr/0001-a.md"] = "# 1. Queue\nStatus: proposed\n## Considered Options\n* Redis\n* [SQS](0002-b.md)\n"
    found["openspec/changes/a/proposal.md"] = (
        "## Why\nTBD\n## Open Questions\n| Q | A |\n|---|---|\n| Redis or SQS? | |\n"
    )
    return list(found.items()), parse


def replies():
    shutil.copytree(ROOT / "examples/recipe-box", ".", dirs_exist_ok=True)
    write("AGENTS.md", "- Never print in a view.\n")
    start_a_repository()
    stated = [{"path": "AGENTS.md", "line": 1, "quote": "Never print in a view"}]
    coded = [{"path": "src/a.py", "line": 3, "quote": "HOURS = 24"}]
    proof = {"rule": RULES[4], "breaks": {"path": "a.py", "text": CODE}, "keeps": {"path": "a.py", "text": "a = 1"}}
    proposal = {"text": "Never print", "paths": ["**"], "replaces": ["DEC-001"], "evidence": stated, "rules": [proof]}
    ending = {"id": "DEC-002", "why": "Old", "evidence": stated}
    choice = {"question": "How long?", "chosen": "24 hours", "alternatives": ["1 hour"], "evidence": coded}
    verdict = {"id": "DEC-002", "verdict": "broken", "why": "It is a day", "evidence": coded}
    review = json.loads(Path("stored-review.json").read_text())
    examples = {
        "review": review | {"points": review["points"][:1], "mends": [{"what": "Say why", "evidence": stated}]},
        "adopt": {"read": ["AGENTS.md"], "decisions": [proposal], "outdated": [ending]},
        "check": {"verdicts": [verdict], "choices": [choice]},
    }
    shutil.copytree(".git/decisionpack", "../ledger")

    def parse(command, text):
        # Or the first good reply would leave nothing to be read.
        shutil.copytree("../ledger", ".git/decisionpack", dirs_exist_ok=True)
        dpack(command, "--reply", "-", "--json", stdin=as_saved(text), code=(0, 1, 2))

    return [(command, json.dumps(reply)) for command, reply in examples.items()], parse


def file_names():
    start_a_repository()
    Path("src/a.py").unlink()
    repository = Git(Path.cwd())

    def parse(_, text):
        name = os.fsdecode(as_saved(text.replace("/", "").replace("\0", ""))[:200]) + ".py"
        file = write(name, CODE)
        try:
            assert repository.status()[1] == repository.changed("HEAD", staged=False) == {name: "A"}
            git("--literal-pathspecs", "add", "--", name)
            assert repository.status()[1] == {name: "A"} and repository.content("", name) == CODE.encode()
            assert len(dpack("check", "--json", "--staged", code=1).json["violations"]) == 1
            dpack("check", "--since", "HEAD", "--format", "markdown", "--sarif", "../sarif", code=1)
        finally:
            file.unlink()
            git("read-tree", "HEAD")

    return [("name", name) for name in ("a", "-a b", ":(top)a", "a blob 1", '"é"')], parse


TARGETS = {
    "hooks": hook_payloads,
    "shell": shell_lines,
    "globs": globs,
    "rules": rules,
    "records": records,
    "jsonc": lambda: settings_files(".json"),
    "toml": lambda: settings_files(".toml"),
    "manifests": manifests,
    "imports": imports,
    "plans": plans,
    "replies": replies,
    "names": file_names,
}
