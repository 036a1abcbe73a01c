"""Finding a project from a folder inside it: its settings, its ledger, and the person at the keyboard."""

import getpass
import os
import socket
import subprocess
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import Field

from decisionpack.errors import InputError
from decisionpack.formats.shapes import validated
from decisionpack.formats.text import read_text
from decisionpack.language.catalogue import Catalogue, catalogue_with
from decisionpack.ledger import Database, Ledger, PersonLedger
from decisionpack.model import Actor, Model, PackKey, Severity

SETTINGS_FILE = "decisionpack.toml"
_OWN_FOLDER = ".decisionpack"
_LEDGER_FILE = "ledger.db"


class Settings(Model):
    project: str = Field("default", pattern=r"^[\w.@/ -]{1,100}$")
    db: str | None = None
    semantic: bool = False
    fail_on: Severity | Literal["never"] = "critical"
    catalogue: dict[str, tuple[str, ...]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Project:
    """`root` is the top of this checkout, and `ledger_location` a path or a URL."""

    root: Path
    settings: Settings
    ledger_location: str

    @classmethod
    def find(cls, start: Path, db: str | None = None) -> Self:
        start = start.resolve()
        folders = [start, *start.parents]
        top = next((folder for folder in folders if _git_folder(folder)), None)
        if top:
            folders = folders[: folders.index(top) + 1]
        configured = next((folder for folder in folders if (folder / SETTINGS_FILE).is_file()), None)
        settings = _read_settings(configured / SETTINGS_FILE) if configured else Settings()
        if configured and not top:
            folders = folders[: folders.index(configured) + 1]
        with_ledger = next((folder for folder in folders if (folder / _OWN_FOLDER).is_dir()), None)
        root = top or with_ledger or configured or start

        location = db or os.environ.get("DECISIONPACK_DB")
        if not location and configured and settings.db:
            location = settings.db if "://" in settings.db else str(configured / Path(settings.db).expanduser())
        return cls(root, settings, location or str(_default_ledger(root, with_ledger)))

    @cached_property
    def database(self) -> Database:
        return Database(self.ledger_location)

    @cached_property
    def catalogue(self) -> Catalogue:
        return catalogue_with(self.settings.catalogue)

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()

    def as_agent(self, name: str, channel: str) -> Ledger:
        return Ledger(self.database, self.settings.project, Actor(name=name, channel=channel))

    def as_person(self, channel: str) -> PersonLedger:
        return PersonLedger(self.database, self.settings.project, Actor(name=self.person_name, channel=channel))

    @cached_property
    def person_name(self) -> str:
        name = os.environ.get("DECISIONPACK_USER", "").strip() or _git_user(self.root) or _login_name()
        return name.encode(errors="surrogateescape").decode(errors="replace")

    def describe_ledger(self) -> str:
        """Where the ledger is. Raises LedgerError if it could not be written there."""
        self.database.check_writable()
        return self.database.name + ("" if self.database.exists() else " (made on first use)")

    def pack_key(self, plan: Path) -> PackKey:
        # A checkout that holds its own ledger is named ".", so that moving the folder changes nothing.
        holds_ledger = self.database.path.resolve().is_relative_to(self.root)
        checkout = "." if holds_ledger else f"{socket.gethostname()}:{self.root}"
        return PackKey(checkout=checkout, plan=plan.resolve().relative_to(self.root).as_posix())

    def checkout_folder(self, checkout: str) -> Path | None:
        """Where a checkout is or was on this machine; None for one that we can't place."""
        if checkout == ".":
            ledger = self.database.path.resolve()
            if ledger.is_relative_to(self.root):
                return self.root
            return next((folder for folder in ledger.parents if _git_folder(folder)), None)
        host, _, folder = checkout.partition(":")
        return Path(folder) if host == socket.gethostname() else None


def _default_ledger(root: Path, with_ledger: Path | None) -> Path:
    git = _git_folder(root)
    if not git:
        return root / _OWN_FOLDER / _LEDGER_FILE
    pointer = git / "commondir"
    common = (git / os.fsdecode(pointer.read_bytes().strip())).resolve() if pointer.is_file() else git
    shared = common / "decisionpack" / _LEDGER_FILE
    # A ledger from before `git init` stays in use: starting a second one would hide its decisions.
    earlier = (with_ledger or common.parent) / _OWN_FOLDER / _LEDGER_FILE
    return earlier if earlier.is_file() and not shared.exists() else shared


def _git_folder(folder: Path) -> Path | None:
    """Read `.git` ourselves: where git is missing or distrusts the folder, asking it would lead to a second ledger."""
    marker = folder / ".git"
    if os.path.isdir(marker):  # noqa: PTH112 - unlike Path.is_dir, this never raises for a folder we may not enter
        return marker
    if os.path.isfile(marker):  # noqa: PTH113
        target = folder / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        if not target.is_dir():
            raise InputError.at(str(marker), "", "it points at no git folder", "Run `git worktree repair`.")
        return target.resolve()
    return None


def _read_settings(path: Path) -> Settings:
    try:
        data = tomllib.loads(read_text(path, str(path)).text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError.at(str(path), "", f"not valid TOML: {error}", "Correct that line.") from None
    return validated(Settings, data, str(path))


def _git_user(folder: Path) -> str:
    try:
        done = subprocess.run(["git", "config", "user.name"], cwd=folder, capture_output=True, check=False)
    except OSError:
        return ""
    return done.stdout.decode(errors="replace").strip()


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "user"
