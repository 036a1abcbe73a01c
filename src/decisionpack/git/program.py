"""Running git in a folder. A failure is an `InputError` with the cure."""

import os
from pathlib import Path

from decisionpack.errors import InputError

DISTRUSTED = (
    "git calls this repository dubious, since another user owns it, so its files and history can't be seen. "
    'If you trust it, run `git config --global --add safe.directory "$PWD"` in its top folder.'
)
NEEDS = "It needs a repository, and a commit that this clone has."


class Program:
    def __init__(self, root: Path) -> None:
        self._root = root

    def _lines(self, *arguments: str) -> list[str]:
        return self._run(*arguments).decode(errors="replace").splitlines()

    def _words(self, *arguments: str) -> list[str]:
        return [os.fsdecode(word) for word in self._run(*arguments).split(b"\0") if word]

    def _run(self, *arguments: str, given: bytes = b"") -> bytes:
        import subprocess

        try:
            done = subprocess.run(["git", *arguments], cwd=self._root, input=given, capture_output=True, check=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"git could not be run: {error}. Install it, or check without --staged and --since."
            ) from None
        if done.returncode and b"safe.directory" in done.stderr:
            raise InputError(DISTRUSTED)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().split("\n")
            problem = next((line for line in said if not line.startswith("warning:")), "")
            raise InputError(f"git {arguments[0]} failed: {problem}. {NEEDS}")
        return done.stdout
