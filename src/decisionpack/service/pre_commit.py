"""What the pre-commit program wants checked. It doesn't tell a hook of `--all-files`; it only passes more files."""

import os
from collections.abc import Sequence
from pathlib import Path

from decisionpack.git.files import Git


def staged_or_since(root: Path, passed: Sequence[Path]) -> tuple[bool, str | None]:
    """As `Check` takes them. With neither, all files are checked."""
    if since := os.environ.get("PRE_COMMIT_FROM_REF"):
        return False, since
    # git sets this for a commit's hooks. After a conflict, pre-commit also passes files that are not staged.
    if "GIT_INDEX_FILE" in os.environ:
        return True, None
    staged = Git(root).changed(None, staged=True)
    return all(path.as_posix() in staged for path in passed if not path.is_dir()), None
