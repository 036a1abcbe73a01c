"""`check` on 20,000 files and 500 decisions. Times are CPU time, with that of git."""

import resource
import tempfile
from pathlib import Path

from large_repository import code_file, git, write_repository
from measure import DPACK, finish, medians, release, report, timed

RELEASE_0_2_0 = "4fdb110"


def run(root, cache, *command):
    """CPU seconds and peak megabytes. The command must pass."""
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    _, peak = timed(["env", f"XDG_CACHE_HOME={cache}", *command], root, codes=(0,))
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime, peak


with tempfile.TemporaryDirectory() as scratch:
    root, cache = Path(scratch, "repository"), Path(scratch, "cache")
    write_repository(root)
    run(root, Path(scratch, "other"), DPACK, "export")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message=Start")

    # The release gets a ledger of its own with the same decisions, and its cache is filled by the import.
    released, old_ledger = release(scratch, RELEASE_0_2_0), ["--db", Path(scratch, "old.db")]
    run(root, cache, *released, "import", *old_ledger)
    cold, peak = run(root, cache, DPACK, "check")
    before, _ = run(root, cache, *released, "check", *old_ledger)
    cold_before, _ = run(root, Path(scratch, "empty"), *released, "check", *old_ledger)
    warm, _ = run(root, cache, DPACK, "check")
    report("a whole check / release 0.2.0", warm / before, most=0.25, detail=f"{warm:.1f} s, {before:.1f} s")
    report(
        "the same, each with an empty cache", cold / cold_before, most=0.25, detail=f"{cold:.1f} s, {cold_before:.1f} s"
    )
    report("its memory, MB", peak, most=300)

    with (root / code_file(2, 0)).open("a") as changed:
        changed.write("total = 1\n")
    since, listing = medians(
        [lambda: run(root, cache, DPACK, "check", "--since", "HEAD")[0], lambda: run(root, cache, DPACK, "list")[0]], 5
    )
    report("check --since for one file / list", since / listing, most=3, detail=f"{since:.2f} s, {listing:.2f} s")
finish()
