"""Filling a ledger with decisions, many to a transaction."""

import random
from pathlib import Path

from decisionpack.formats.prompt import parse_prompts
from decisionpack.model import Answer
from decisionpack.project import Project

WORDS = [f"{a}{b}{c}on" for a in "bdfgklmprt" for b in "aeiou" for c in "bdfgklmprt"]


def prompt(number, rules=()):
    one, other, subject = random.Random(number).sample(WORDS, 3)
    return {
        "phase": "design",
        "agent": "bench",
        "context": f"I am designing the {subject} of part{number}.",
        "options": [
            {"label": f"Use {one}", "description": "One.", "rules": rules},
            {"label": f"Use {other}", "description": "Two."},
        ],
        "recommendation": {"option_index": 0, "rationale": "It is small."},
        "modules": [f"m{number % 50}"],
    }


def fill(folder, prompts, *, answer=True, db=None):
    Path(folder).mkdir(parents=True, exist_ok=True)
    project = Project.find(Path(folder), db)
    ledger = project.as_person("bench")
    ledger.answer([])
    for start in range(0, len(prompts), 100):
        asked = ledger.ask(parse_prompts(prompts[start : start + 100], "bench", str))
        ledger.answer([Answer(question=entry.uid, choice="A") for entry in asked if answer])
    project.close()
    return folder
