"""Finding a project from a folder inside it: its settings, its ledger, and the person at the keyboard."""

import getpass
import os
import socket
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from decisionpack.binding.following import seen_from
from decisionpack.binding.records import highest_numbers
from decisionpack.binding.view import LedgerView, Parent
from decisionpack.errors import InputError, NotAllowedError
from decisionpack.formats.shapes import validated
from decisionpack.formats.text import relative_name
from decisionpack.git.branches import Branches
from decisionpack.git.folders import git_folder, main_checkout_of, repositories_in
from decisionpack.language.catalogue import Catalogue, catalogue_with
from decisionpack.ledger import Checkout, Database, Ledger, PersonLedger
from decisionpack.ledger.askers import BY_TOKEN
from decisionpack.ledger.tokens import Token
from decisionpack.ledger.wire import REMOTE_CHECKOUT
from decisionpack.model import Actor, Branch, Layout, Model, PackKey, Record, Severity
from decisionpack.trust import NotAgreedError
from decisionpack.whereabouts import (
    SETTINGS_FILE,
    Whereabouts,
    parent_of,
    read_toml,
    stamp_of_decisions,
)

__all__ = ["SETTINGS_FILE", "LedgerView", "NotAgreedError", "Project", "Settings", "read_settings"]


class Settings(Model):
    project: str = Field("default", pattern=r"^[\w.@/ -]{1,100}$")
    db: str | None = None
    plan: tuple[str, ...] = ()
    layouts: tuple[Layout, ...] = ()
    semantic: bool = False
    # Whether each record is written as it is decided.
    export: bool = False
    judge_on_stop: bool = True
    # Unless it is set, it follows `judge_on_stop`.
    choices_on_stop: bool | None = None
    fail_on: Literal[Severity, "never"] = "critical"
    catalogue: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    @field_validator("project", mode="before")
    @classmethod
    def _composed(cls, name: object) -> object:
        """Some editors save an accent apart from its letter. It is the same project."""
        return unicodedata.normalize("NFC", name) if isinstance(name, str) else name


@dataclass(frozen=True)
class Project:
    """`root` is the top of this checkout, and `ledger_location` a path or a URL.

    With `server`, the ledger is reached through that address. `token` is set on a server, for one request's view.
    """

    root: Path
    settings: Settings
    ledger_location: str
    server: str = ""
    token: Token | None = None
    # Relative to `root`. The file need not exist.
    settings_path: str = SETTINGS_FILE
    # With `token`: the branch that its holder is on, and how far the records there have counted their aliases.
    client_branch: Branch | None = None
    client_numbers: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def find(cls, start: Path, db: str | None = None) -> Self:
        return cls.at(Whereabouts.find(start, db))

    @classmethod
    def at(cls, where: Whereabouts) -> Self:
        settings = validated(Settings, where.settings, str(where.settings_file))
        settings_path = relative_name(where.settings_file, where.root)
        return cls(where.root, settings, where.ledger, where.server, settings_path=settings_path)

    def for_token(self, token: Token) -> Self:
        """The same database as the token's holder may see it. Another project gets none of this checkout's files."""
        is_ours = token.project == self.settings.project
        settings = self.settings if is_ours else Settings(project=token.project)
        return self._view(root=self.root if is_ours else Path(os.devnull), settings=settings, token=token)

    def in_checkout(self, root: Path) -> Self:
        return self._view(root=root)

    def _view(self, **changes: Any) -> Self:
        view = replace(self, **changes)
        if not self.server:
            vars(view)["database"] = self.database
        return view

    @cached_property
    def database(self) -> Database:
        if self.server:
            raise InputError("This command needs the database itself. Run it on the server, without DECISIONPACK_URL.")
        return Database(self.ledger_location)

    @cached_property
    def catalogue(self) -> Catalogue:
        return catalogue_with(self.settings.catalogue)

    @property
    def is_in_git(self) -> bool:
        return bool(git_folder(self.root))

    @property
    def has_a_ledger(self) -> bool:
        return bool(self.server) or self.database.exists()

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()

    def as_agent(self, name: str, channel: str) -> LedgerView:
        token = self.token.name if self.token and self.token.role == "agent" else ""
        if token:
            channel = channel.removesuffix(BY_TOKEN) + BY_TOKEN
        actor = Actor(name=self.token.name if self.token else name, channel=channel)
        if self.server:
            return self.view_of(self._remote(actor))
        return self.view_of(Ledger(self.database, self.settings.project, actor, token=token, checkout=self._checkout))

    def as_person(self, channel: str) -> PersonLedger:
        """For writing. `view_of` it is what a person reads."""
        if self.token and self.token.role != "person":
            raise NotAllowedError("This is an agent's token, and only a person can decide.")
        actor = Actor(name=self.token.name if self.token else self.person_name, channel=channel)
        if self.server:
            return self._remote(actor)
        return PersonLedger(self.database, self.settings.project, actor, checkout=self._checkout)

    def as_client(self, channel: str) -> Ledger:
        """On a server, for a client that has its own plans and records. An agent's are kept under its token's name."""
        assert self.token
        owner = self.token.name if self.token.role == "agent" else ""
        actor = Actor(name=self.token.name, channel=channel)
        return Ledger(self.database, self.settings.project, actor, owner=owner, checkout=self._checkout)

    @property
    def exports_at_once(self) -> bool:
        """A server's checkout is nobody's working tree."""
        return self.settings.export and not self.token

    def view_of(self, stored: Ledger) -> LedgerView:
        return LedgerView(stored, self.root, lambda: self.as_person("import"), None if self.token else self._parent)

    @property
    def _parent(self) -> Parent | None:
        above = parent_of(self.root)
        if not above or above.ledger == self.ledger_location:
            return None

        def records() -> list[Record]:
            with closing(self.at(above)) as parent:
                ledger = parent.as_agent("dpack", "cli")
                ledger.standing(whole=True)
                siblings = [folder.name for folder in repositories_in(above.root)]
                name = main_checkout_of(self.root).name
                return list(filter(None, (seen_from(name, siblings, record) for record in ledger.records())))

        return Parent(lambda: stamp_of_decisions(above), records)

    def for_client(self, branch: Branch | None, numbers: Mapping[str, int]) -> Self:
        return self._view(client_branch=branch, client_numbers=numbers)

    @property
    def _checkout(self) -> Checkout:
        return Checkout(self._branch, self._highest_numbers)

    def _branch(self) -> Branch | None:
        if self.token:
            return self.client_branch
        return Branches(self.root).side() if self.is_in_git else None

    def _highest_numbers(self, ledger: Ledger) -> Mapping[str, int]:
        return Counter(highest_numbers(self.root, ledger)) | Counter(self.client_numbers)

    def _remote(self, actor: Actor) -> PersonLedger:
        from decisionpack.ledger.remote import RemoteLedger

        token = os.environ.get("DECISIONPACK_TOKEN", "").strip()
        return RemoteLedger(self.server, token, actor, checkout=self._checkout)

    @cached_property
    def person_name(self) -> str:
        name = os.environ.get("DECISIONPACK_USER", "").strip() or _git_user(self.root) or _login_name()
        return name.encode(errors="surrogateescape").decode(errors="replace")

    def describe_ledger(self) -> str:
        """Where the ledger is. Raises LedgerError if it could not be written there."""
        if self.server:
            return f"on the server {self.server}"
        self.database.check_writable()
        return self.database.name + ("" if self.database.exists() else " (made on first use)")

    def pack_key(self, plan: Path) -> PackKey:
        # A checkout that holds its own ledger is named ".", so that moving the folder changes nothing.
        holds_ledger = (file := self._ledger_file) and file.is_relative_to(self.root)
        checkout = "." if holds_ledger else f"{self._machine}:{self.root}"
        return PackKey(checkout=checkout, plan=plan.resolve().relative_to(self.root).as_posix())

    def checkout_folder(self, checkout: str) -> Path | None:
        """Where a checkout is or was on this machine; None for one that we can't place."""
        if checkout == "." and (file := self._ledger_file):
            holders = (folder for folder in file.parents if folder == self.root or git_folder(folder))
            return next(holders, None)
        machine, _, folder = checkout.partition(":")
        return Path(folder) if machine == self._machine else None

    @property
    def _ledger_file(self) -> Path | None:
        return None if self.server or not self.database.path else self.database.path.resolve()

    @property
    def _machine(self) -> str:
        return REMOTE_CHECKOUT * bool(self.server) + socket.gethostname()


def read_settings(path: Path) -> Settings:
    return validated(Settings, read_toml(path), str(path))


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
