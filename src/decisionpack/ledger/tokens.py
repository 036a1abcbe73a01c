"""Access tokens. Only a hash is stored; a token is random enough that the hash needs no salt."""

import hashlib
import re
import secrets
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import bindparam, delete, insert, select, update

from decisionpack.errors import InputError, NotFoundError
from decisionpack.ledger.database import Database
from decisionpack.ledger.prepared import Prepared
from decisionpack.ledger.schema import tokens
from decisionpack.model import Model, now, timestamp

Role = Literal["agent", "person"]
# A browser's sign-in is a row under its token's name, so revoking the token ends it too.
_SESSION = "session"
SESSION_LASTS = timedelta(days=14)


class Token(Model):
    name: str
    project: str
    role: Role
    created_at: str
    revoked_at: str | None = None


_FIELDS = tuple(Token.model_fields)
_BY_HASH = Prepared(select(*tokens.c[_FIELDS]).where(tokens.c.hash == bindparam("hash")))


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, project: str, role: Role) -> str:
        """Returns the secret, which can't be shown again."""
        for word in (name, project):
            if not re.fullmatch(r"\w[\w.@/ -]{0,99}", word):
                raise InputError(f"{word!r} can't name a token or a project. Use up to 100 letters, digits and . @ / -")
        secret = f"dpack_{secrets.token_urlsafe(32)}"
        with self._database.write() as connection:
            if connection.execute(select(tokens).filter_by(name=name, project=project, revoked_at=None)).first():
                raise InputError(f"{project} already has a token named {name}. Revoke it, or choose another name.")
            token = Token(name=name, project=project, role=role, created_at=timestamp(now()))
            connection.execute(insert(tokens), {"hash": _hash(secret), **token.model_dump()})
        return secret

    def listed(self) -> list[Token]:
        with self._database.read() as connection:
            rows = connection.execute(
                select(*tokens.c[_FIELDS])
                .where(tokens.c.role != _SESSION)
                .order_by(tokens.c.project, tokens.c.created_at)
            )
            return [Token(**row) for row in rows.mappings()]

    def revoke(self, name: str, project: str) -> None:
        live = update(tokens).filter_by(name=name, project=project, revoked_at=None)
        with self._database.write() as connection:
            if not connection.execute(live.values(revoked_at=timestamp(now()))).rowcount:
                raise NotFoundError(f"{project} has no live token named {name}. `dpack token list` shows them.")

    def holder(self, secret: str, *, even_if_revoked: bool = False) -> Token | None:
        row = self._row(secret)
        return Token(**row) if row and row["role"] != _SESSION and (even_if_revoked or not row["revoked_at"]) else None

    def open_session(self, token: Token) -> str:
        """Returns a secret that is good only as a cookie, on any replica."""
        secret = secrets.token_urlsafe(32)
        with self._database.write() as connection:
            connection.execute(delete(tokens).where(tokens.c.role == _SESSION, tokens.c.created_at < _oldest_session()))
            session = {"hash": _hash(secret), "role": _SESSION, "created_at": timestamp(now())}
            # Only while the token is live, which is checked here under the lock that revoking takes.
            if connection.execute(select(tokens).filter_by(**token.model_dump())).first():
                connection.execute(insert(tokens), token.model_dump() | session)
        return secret

    def holder_of_session(self, secret: str) -> Token | None:
        row = self._row(secret)
        is_live = row and row["role"] == _SESSION and not row["revoked_at"] and row["created_at"] >= _oldest_session()
        return Token(**row | {"role": "person"}) if is_live else None

    def close_session(self, secret: str) -> None:
        with self._database.write() as connection:
            connection.execute(delete(tokens).filter_by(hash=_hash(secret), role=_SESSION))

    def _row(self, secret: str) -> dict[str, Any]:
        with self._database.read(one_statement=True) as connection:
            rows = _BY_HASH.rows(connection, hash=_hash(secret))
        return dict(zip(_FIELDS, rows[0], strict=True)) if rows else {}


def _oldest_session() -> str:
    return timestamp(now() - SESSION_LASTS)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
