"""What agents are told about the loop. The MCP server, the skill and AGENTS.md all take their words from here."""

from importlib.resources import files

# Hosts cut a server's instructions at 2 KB.
INSTRUCTIONS = """\
decisionpack puts questions to a person and remembers the answers, across agents and restarts.
1. Follow every standing decision, and make the edits that are listed as owed. Hooks tell you decisions at the start \
and as you read files. Call `brief` only if you were not briefed, or with `paths` for more on some files.
2. Before you build from a plan or spec, and after it changes, call `review` and follow it: you read, and it verifies.
3. `ask` when something is open and a wrong guess is costly to undo: scope, architecture, data, security, money, or \
two requirements that clash. Call `search_decisions` first, and ask related questions in one call. Don't ask what the \
code, the docs or an earlier decision already say, about small reversible details, or for permission to carry on.
4. Collect answers with `wait`. If a person remarks instead, `respond`. If you can't wait, ask with `assuming` and go \
on; should they choose otherwise, you are told what to redo.
5. Before you finish, call `check` and mend what it finds. If decisions are left unchecked, `check` with `judge`.
6. When the user states a lasting rule in passing, such as "we never do that here", offer it with `propose_decision`.
Only a person decides. "pending" is never a yes, and neither your recommendation nor your assumption is the answer. \
Never answer through the shell. Follow a decision even if you disagree; to propose a change, `ask` with `replaces`."""

IN_SHORT = """\
## Decisions

- Follow the standing decisions. Hooks tell them as you work. If none has, first use the `brief` tool or `dpack brief`.
- If something costly is unclear, `ask` instead of guessing. The decisionpack skill says how. Never answer yourself.
- Before you finish, run the `check` tool or `dpack check`."""


def skill() -> str:
    return files(__package__).joinpath("skill.md").read_text(encoding="utf-8").replace("{instructions}", INSTRUCTIONS)
