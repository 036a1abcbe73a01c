"""Where a project and its ledger are, seen from a folder inside it. Hooks need no more, so it loads nothing slow."""

import os
from pathlib import Path
from typing import Any, NamedTuple, Self

from decisionpack.cache import stamp_of
from decisionpack.digests import digest
from decisionpack.errors import InputError
from decisionpack.formats.file_names import RECORD_NAME, RECORDS_FOLDER
from decisionpack.formats.text import read_text
from decisionpack.git.folders import common_folder, git_folder, main_checkout_of
from decisionpack.trust import NamedLedger

SETTINGS_FILE = "decisionpack.toml"
_OWN_FOLDER = ".decisionpack"
_LEDGER_FILE = "ledger.db"


class Whereabouts(NamedTuple):
    """`root` is the top of the checkout, and `ledger` a path or a URL. With `server`, it is reached at that address."""

    root: Path
    # It need not exist, and what it holds is not checked yet.
    settings_file: Path
    settings: dict[str, Any]
    ledger: str
    server: str

    @classmethod
    def find(cls, start: Path, db: str | None = None) -> Self:
        start = start.resolve()
        folders = [start, *start.parents]
        top = next((folder for folder in folders if git_folder(folder)), None)
        if top:
            folders = folders[: folders.index(top) + 1]
        configured = next((folder for folder in folders if (folder / SETTINGS_FILE).is_file()), None)
        settings = read_toml(configured / SETTINGS_FILE) if configured else {}
        if configured and not top:
            folders = folders[: folders.index(configured) + 1]
        with_ledger = next((folder for folder in folders if (folder / _OWN_FOLDER).is_dir()), None)
        root = top or with_ledger or configured or start

        server = "" if db else os.environ.get("DECISIONPACK_URL", "").strip()
        ledger = db or os.environ.get("DECISIONPACK_DB")
        if not (ledger or server) and configured and (named := str(settings.get("db") or "")):
            ledger = named if "://" in named else str(configured / Path(named).expanduser())
            NamedLedger(
                root, configured / SETTINGS_FILE, named, ledger, own_folder(root) / "agreed"
            ).require_agreement()
        ledger = ledger or str(_default_ledger(root, with_ledger))
        return cls(root, (configured or root) / SETTINGS_FILE, settings, ledger, server)

    @property
    def ledger_file(self) -> Path | None:
        """None for a ledger that is reached through a URL."""
        if self.server or "://" in self.ledger:
            return None
        path = Path(self.ledger).expanduser()
        return path / _LEDGER_FILE if path.is_dir() else path


def parent_of(root: Path) -> Whereabouts | None:
    """The folder that holds this repository, if it is in none itself and has decisions of its own."""
    root = main_checkout_of(root)
    folder = root.parent
    if not ((folder / _OWN_FOLDER / _LEDGER_FILE).is_file() or _has_records(folder)):
        return None
    if not git_folder(root) or any(map(git_folder, root.parents)):
        return None
    return Whereabouts(
        folder, folder / SETTINGS_FILE, _settings_in(folder), str(folder / _OWN_FOLDER / _LEDGER_FILE), ""
    )


def stamp_of_decisions(where: Whereabouts) -> str:
    """It changes with the records and the ledger's file."""
    records = [
        (name, stamp_of(f"{folder}/{name}"))
        for folder, _, names in os.walk(where.root / RECORDS_FOLDER)
        for name in names
    ]
    return digest(sorted(records), stamp_of(where.ledger_file or ""))


def _has_records(folder: Path) -> bool:
    records = folder / RECORDS_FOLDER
    return (
        records.is_dir()
        and not git_folder(records)
        and any(RECORD_NAME.search(file.name) for file in records.iterdir())
    )


def _settings_in(folder: Path) -> dict[str, Any]:
    return read_toml(folder / SETTINGS_FILE) if (folder / SETTINGS_FILE).is_file() else {}


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(path, str(path)).text)
    except (ValueError, RecursionError) as error:
        raise InputError.at(str(path), "", f"not valid TOML: {error}", "Correct that line.") from None


def own_folder(root: Path) -> Path:
    """For what isn't committed. All worktrees share it."""
    common = common_folder(root)
    return common / "decisionpack" if common else root / _OWN_FOLDER


def _default_ledger(root: Path, with_ledger: Path | None) -> Path:
    common = common_folder(root)
    if not common:
        return root / _OWN_FOLDER / _LEDGER_FILE
    shared = own_folder(root) / _LEDGER_FILE
    # A ledger from before `git init` stays in use: starting a second one would hide its decisions.
    earlier = (with_ledger or common.parent) / _OWN_FOLDER / _LEDGER_FILE
    return earlier if earlier.is_file() and not shared.exists() else shared
