"""What the benchmarks share. Every target is a ratio between two measurements of one run."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

DPACK = str(Path(sys.executable).with_name("dpack"))
RELEASE = "137a731"
missed = []


def timed(command, cwd=None, codes=(0, 1, 3), stdin=""):
    """Seconds and peak megabytes of one process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    with process.stdin as pipe:
        pipe.write(stdin.encode())
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in codes:
        sys.exit(f"{command} exited {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def release(folder, commit=RELEASE):
    """The command that runs a release, by default 0.1.0, unpacked into `folder`."""
    archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return ["env", f"PYTHONPATH={Path(folder, 'src')}", sys.executable, "-m", "decisionpack"]


def medians(jobs, rounds):
    """The median seconds of each job. Jobs take turns, so that a busy moment hits them all."""
    samples = [[job() for job in jobs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def report(name, value, *, most=None, least=None, detail=""):
    met = value <= most if most is not None else value >= least
    target = f"at most {most}" if most is not None else f"at least {least}"
    print(f"{'ok    ' if met else 'MISSED'} {name}: {value:.2f} ({target}) {detail}", flush=True)
    if not met:
        missed.append(name)


def finish():
    sys.exit(1 if missed else 0)
