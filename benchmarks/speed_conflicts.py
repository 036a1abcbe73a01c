"""`dpack conflicts` on 1,000 and 10,000 statements."""

import json
import random
import tempfile
from pathlib import Path

from measure import DPACK, finish, report, timed

FORMS = [
    "The {a} {b} expires after {n} days.",
    "Each {a} {b} is stored in {store}.",
    "{a}_{b} is {type}.",
    "A {a} must never be shown beside its {b}.",
    "Users can attach at most {n} {a}s to a {b}.",
    "The {b} of a {a} is fetched with GET /{a}/{b}.",
]


def run(count):
    chance = random.Random(count)
    nouns = ["".join(chance.choices("bcdfgklmnprtvz", k=3)) + "on" for _ in range(count // 8)]

    def statement(number):
        a, b = chance.sample(nouns, 2)
        values = {"store": chance.choice(["MySQL", "MongoDB"]), "type": chance.choice(["a UUID", "an integer"])}
        text = chance.choice(FORMS).format(a=a, b=b, n=chance.randint(2, 9), **values)
        return {"id": f"s{number}", "module": f"m{number % 50}", "text": text}

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "statements.json").write_text(json.dumps({"statements": list(map(statement, range(count)))}))
        return timed([DPACK, "conflicts", "statements.json", "--json"], folder)


(small, _), (large, megabytes) = run(1000), run(10_000)
report("10,000 statements / 1,000", large / small, most=15, detail=f"{large:.1f} s, {small:.1f} s")
report("MB at 10,000 statements", megabytes, most=500)
finish()
