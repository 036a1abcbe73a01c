"""A generated plan of about 1.5 MB, with prose, requirements, choices, limits and open questions."""

import random
from pathlib import Path

from filling import WORDS

FEATURES = 44
_VERBS = ["keep", "show", "export", "archive", "validate", "notify", "merge", "index"]


def write_large_plan(root):
    chance = random.Random(1)
    for feature in range(FEATURES):
        for name in ("spec.md", "plan.md", "research.md"):
            file = Path(root, f"specs/{feature:03}-{WORDS[feature]}", name)
            file.parent.mkdir(parents=True, exist_ok=True)
            sections = "".join(_section(chance, number) for number in range(16))
            question = f"\n## Open Questions\n\n- Who owns the {WORDS[feature]} {name[:4]}?\n"
            file.write_text(f"# {WORDS[feature]}\n\n## Technical Context\n\n**Testing**: Vitest\n{sections}{question}")


def _section(chance, number):
    def thing():
        return " ".join(chance.sample(WORDS, 2))

    def requirement(at):
        limit = chance.choice([f"within {chance.randint(2, 90)} days", f"as `{thing().replace(' ', '_')}`", "by hand"])
        verb = chance.choice(_VERBS)
        return f"- **FR-{number}{at}**: The {thing()} MUST {verb} each {thing()} {limit}, once its {thing()} is ready\n"

    prose = " ".join(f"The {thing()} holds the {thing()}, and passes it on to the {thing()}." for _ in range(5))
    return f"\n## The {thing()}\n\n{prose}\n\n{''.join(map(requirement, range(3)))}\n```json\n{{}}\n```\n"
