"""Whether to use the database that `decisionpack.toml` names. That file may have come with a stranger's repository."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from decisionpack.cache import cache_file
from decisionpack.digests import digest
from decisionpack.errors import InputError
from decisionpack.formats.text import decode, printable_line, relative_name
from decisionpack.git.files import Git
from decisionpack.git.folders import git_folder
from decisionpack.git.history import History

# The password in "//ada:secret@host" or in "?password=secret".
_PASSWORD = re.compile(r"(?P<before> ://[^:/@]*: ) .*(?=@) | (?P<key> password= ) [^&]*", re.VERBOSE)
_SETS_THE_DATABASE = r"^\s*db\s*="
# What the reflog calls a commit that someone made in this checkout. An amended one may be another's.
_COMMITTED_HERE = ("commit:", "commit (initial):")


class NamedLedger(NamedTuple):
    """`written` is as `file` has it, and `address` a URL or a whole path. `agreements` is never committed."""

    root: Path
    file: Path
    written: str
    address: str
    agreements: Path

    def __str__(self) -> str:
        shown = _PASSWORD.sub(r"\g<before>\g<key>***", self.address)
        return printable_line(f"{self.file} keeps your decisions and questions at {shown}")

    def require_agreement(self) -> None:
        if self._is_harmless() or self._mark.exists():
            return
        if not (self._was_used_before() or self._was_written_here()):
            raise NotAgreedError(self)
        with suppress(OSError):
            self.agree()

    def agree(self) -> None:
        self.agreements.mkdir(parents=True, exist_ok=True)
        self._mark.touch()

    @property
    def _is_a_local_file(self) -> bool:
        """On Windows, two slashes begin the name of another machine."""
        return "://" not in self.address and not self.address.replace("\\", "/").startswith("//")

    @property
    def _mark(self) -> Path:
        place = os.path.realpath(self.address) if self._is_a_local_file else self.address
        # Outside git, an archive could bring marks along. It can't know the folder's number.
        folder = 0 if git_folder(self.root) else self.root.stat().st_ino
        return self.agreements / digest(place, folder, relative_name(self.file, self.root))

    def _is_harmless(self) -> bool:
        """A file inside the project, or any file where nothing was cloned."""
        if not self._is_a_local_file:
            return False
        return not git_folder(self.root) or Path(os.path.realpath(self.address)).is_relative_to(self.root)

    def _was_used_before(self) -> bool:
        """Release 0.2.0 asked nobody. Reading a plan, and a reminder at a stop, left traces that only it leaves."""
        of_a_plan = hashlib.sha256(os.fsencode(f"findings {self.root} ()")).hexdigest()
        status = self.file.stat()
        for trace in (cache_file("plans", of_a_plan), cache_file("handed", digest(str(self.root)))):
            with suppress(OSError):
                if trace.stat().st_mtime > max(status.st_ctime, status.st_mtime):
                    return True
        return False

    def _was_written_here(self) -> bool:
        """Whatever git can't show counts as received."""
        git, history, name = Git(self.root), History(self.root), relative_name(self.file, self.root)
        if not git_folder(self.root) or self.file.is_symlink():
            return False
        with suppress(InputError):
            if not git.tracked(f":(icase,literal){name}"):
                return True
            own = {commit for commit, said in history.last_moves(history.moves()) if said.startswith(_COMMITTED_HERE)}
            staged = decode(git.content("", name), name).text
            for line in history.blame(name):
                if re.match(_SETS_THE_DATABASE, line.text) and self.written in line.text:
                    # An address that takes another's place, and is not committed, may come from a merge.
                    return line.commit in own or (not line.commit and bool(staged) and not re.search(r"db\W", staged))
        return False


class NotAgreedError(InputError):
    def __init__(self, ledger: NamedLedger) -> None:
        super().__init__(
            f"{ledger}, and nobody in this clone has agreed to that. A person can: run `dpack list` in your own "
            "terminal, and answer its question. Or name a ledger in DECISIONPACK_DB, as CI must."
        )
        self.ledger = ledger
