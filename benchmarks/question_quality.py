"""How often the options name the concrete things of a gap or a finding, on model-written, model-labelled items.

Usage: python benchmarks/question_quality.py [--show] FILE...
"""

import json
import re
import sys
from collections import Counter
from itertools import permutations
from pathlib import Path

from decisionpack.model import Chain, Finding, Gap, Plan
from decisionpack.questions import Writer


def question_for(item):
    if "gap_type" in item:
        gap = Gap(gap_type=item["gap_type"], description=item["description"], severity=item["severity"])
        plan = Plan(chains=[Chain(story_id=item["story_id"], module_id=item["module_id"], gaps=[gap])])
    else:
        plan = Plan(findings=[Finding(**{key: item[key] for key in item if key in Finding.model_fields})])
    return Writer(plan).all_questions()[0]


def names(label, thing):
    """Whether a label holds most of a thing's words."""
    words = set(re.findall(r"\w+", thing.casefold())) - {"a", "an", "the"}
    return thing in label or sum(word in label.casefold() for word in words) >= 0.6 * len(words)


def checks(item, question):
    labels = [option.label for option in question.options]
    if item["names"]:
        yield "things named", all(any(names(label, name) for label in labels) for name in item["names"])
    if sides := item.get("sides"):
        # One label that quotes the whole finding names every side, and offers none of them.
        own = [label for label in labels if not all(side in label for side in sides)]
        offered = any(all(map(names, order, sides)) for order in permutations(own, len(sides)))
        yield "each side offered", offered
    if "conflict_type" in item:
        yield "conflict_type", question.source.conflict_type == item["conflict_type"]


def main(arguments):
    passed, total = Counter(), Counter()
    for file in (argument for argument in arguments if argument != "--show"):
        data = json.loads(Path(file).read_text(encoding="utf-8"))
        for item in data["gaps"] + data["findings"]:
            question = question_for(item)
            results = dict(checks(item, question))
            total.update(results.keys())
            passed.update(check for check, good in results.items() if good)
            if "--show" in arguments:
                print(f"\n{item['description']}", *(f"[MISSED {check}]" for check, good in results.items() if not good))
                for index, option in enumerate(question.options):
                    recommended = question.recommendation and question.recommendation.option == index
                    print("  *" if recommended else "  -", option.label)
    print(*(f"{check}: {passed[check]}/{count}" for check, count in total.items()), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
