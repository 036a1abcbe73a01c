"""Gives our parsers damaged and swollen inputs. For Linux. Usage: fuzz.py [SECONDS FOR EACH] [SEED] [TARGET]...

Hypothesis chooses edits to the examples in `fuzz_targets.py`. A refusal is fine. Any other error is a fault, and so is
passing a cap. The shortest input for each kind of fault is kept, and the exit code is then 1.
"""

import json
import os
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

from fuzz_targets import TARGETS, OutsideError
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from kills import enter, prepare

from decisionpack.errors import DecisionPackError

SECONDS_FOR_AN_INPUT = 3
MEMORY_BYTES = 2**30
# At this length, a quadratic pattern passes the cap on time.
SWOLLEN = 60_000
PIECES = (
    *"\"'`\\/{}[]()<>*?!#$&|;:,.=-+@~%_ \t\n\r\0\x1b\x85\u2028\ufeffé漢😀a0",
    *("\udc80", "\\ud800", "\\u0000", "/*", "//", "<!--", "<<a\n", "$(", "${", "**/", "{a,b}", "[[", '"""', "```\n"),
    *("---\n", "- ", "> ", "# ", "| a ", "&a ", "*a ", "null", "1e999", "9" * 5000, "..", "a = ", "a: ", "a."),
    *('\\"', "\\'", "/* ", "$/ ", "<<", "[:a:]", "-y"),
)
VALUES = (None, True, 0, -1, 2**70, 1.5, "", " ", "\0", "\udc80", "a" * 300, [], [[]], [None], ["a"], {}, {"a": {}})

_place = st.integers(0, 9999).map(lambda number: number * 7919)
_edit = st.tuples(
    st.sampled_from(["insert", "insert", "replace", "delete", "cut", "copy", "value", "value", "value"]),
    _place,
    st.integers(1, 30),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join),
    st.sampled_from(VALUES),
)
# An edit may swell the text, by repeating its piece or what is there.
_swelling = st.sampled_from([None, None, None, "piece", "slice"])


class OutOfTime(BaseException):
    """No `except Exception` may take it."""


def edited(text, edit, swelling):
    kind, place, length, piece, value = edit
    if kind == "value":
        with suppress(ValueError, RecursionError):
            return with_a_value(text, edit, swelling)
    at = place % (len(text) + 1)
    if swelling:
        piece = (swelling == "slice" and text[at : at + length]) or piece
        return text[:at] + piece * (SWOLLEN // len(piece)) + text[at:]
    if kind == "value":
        return text[:at] + re.sub(r'"[^"\n]*"|\[[^][]*\]|\w+', lambda _: json.dumps(value), text[at:], count=1)
    middle = {"delete": "", "copy": text[length : 3 * length]}.get(kind, piece)
    end = {"insert": at, "copy": at, "cut": len(text)}.get(kind, at + length)
    return text[:at] + middle + text[end:]


def with_a_value(text, edit, swelling):
    """JSON stays JSON, so that the edit gets past the first parser."""
    _, place, length, piece, value = edit
    top = [json.loads(text)]
    slots = list(slots_in(top))
    holder, key = slots[place % len(slots)]
    if isinstance(holder[key], str) and (swelling or length % 2):
        value = edited(holder[key], ("insert", place // 7, length, piece, None), swelling)
    holder[key] = value
    return json.dumps(top[0])


def slots_in(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from slots_in(holder[key])


def out_of_time(_number, _frame):
    raise OutOfTime


def outcome_of(parse, name, text):
    """A fault is named by its error and our innermost function."""
    try:
        # It repeats, since Python drops an error that is raised while it collects garbage.
        signal.setitimer(signal.ITIMER_PROF, SECONDS_FOR_AN_INPUT, 1)
        try:
            parse(name, text)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except DecisionPackError:
        return "refused", ""
    except OutsideError:
        return "skipped", ""
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if "/src/decisionpack/" in frame.filename or frame is frames[1]][-1]
        return "faults", f"{type(error).__name__}-{Path(last.filename).stem}-{last.name.strip('<>')}"
    return "taken", ""


def fuzz(target, seconds, first_seed, kept):
    """Returns the number of faults."""
    examples, parse = TARGETS[target]()
    counts, shortest = Counter(), {}
    for name, text in examples:
        parse(name, text)
    end = cpu_seconds() + seconds

    def attempt(example, edits, swelling):
        if cpu_seconds() > end:
            return
        name, text = example
        for edit in edits:
            text = edited(text, edit, swelling if edit is edits[-1] else None)
        # In case native code crashes or hangs.
        (kept / f"{target}-last.json").write_text(json.dumps([name, text]))
        outcome, fault = outcome_of(parse, name, text)
        counts[outcome] += 1
        if fault and len(text) < shortest.get(fault, sys.maxsize):
            shortest[fault] = len(text)
            shutil.copy(kept / f"{target}-last.json", kept / f"{target}-{fault}.json")

    inputs = given(st.sampled_from(examples), st.lists(_edit, min_size=1, max_size=4), _swelling)
    options = settings(
        max_examples=300, deadline=None, database=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    for number in count(first_seed * 10_000):
        seed(number)(options(inputs(attempt)))()
        if cpu_seconds() > end:
            break
    (kept / f"{target}-last.json").unlink()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{target:12}{counts.total():7} inputs, {peak} MB at most: {dict(counts)}", *shortest, sep="\n  ", flush=True)
    return len(shortest)


def cpu_seconds():
    return time.process_time() + sum(os.times()[2:4])


def in_a_capped_process(target, seconds, first_seed, folder):
    """Whether it found nothing."""
    if pid := os.fork():
        status = os.waitpid(pid, 0)[1]
        if os.WIFSIGNALED(status):
            print(f"{target}: ended by signal {os.WTERMSIG(status)}; see {target}-last.json", flush=True)
        return status == 0
    faults = 1
    try:
        enter(folder / "projects" / target)
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + 30, seconds + 30))
        # A process that is stuck uses no CPU.
        signal.alarm(20 * seconds + 120)
        signal.signal(signal.SIGPROF, out_of_time)
        faults = fuzz(target, seconds, first_seed, folder)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(bool(faults))


def run(seconds=12, first_seed=1, *targets):
    folder = Path(tempfile.mkdtemp(prefix="dpack-fuzz-"))
    prepare(folder)
    tempfile.tempdir = str(folder)
    are_clean = [in_a_capped_process(target, int(seconds), int(first_seed), folder) for target in targets or TARGETS]
    print(f"{cpu_seconds():.0f} s of CPU.")
    if not all(are_clean):
        sys.exit(f"The inputs are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    run(*sys.argv[1:])
