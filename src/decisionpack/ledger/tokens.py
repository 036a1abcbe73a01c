"""Access tokens. Only a hash is stored; a token is random enough that the hash needs no salt."""

import hashlib
import re
import secrets
from typing import Literal

from sqlalchemy import bindparam, insert, select, update

from decisionpack.errors import InputError, NotFoundError
from decisionpack.ledger.database import Database
from decisionpack.ledger.prepared import Prepared
from decisionpack.ledger.schema import tokens
from decisionpack.model import Model, now, timestamp

Role = Literal["agent", "person"]


class Token(Model):
    name: str
    project: str
    role: Role
    created_at: str
    revoked_at: str | None = None


_FIELDS = tuple(Token.model_fields)
_BY_HASH = Prepared(select(*tokens.c[_FIELDS]).where(tokens.c.hash == bindparam("hash"), tokens.c.revoked_at.is_(None)))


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
            rows = connection.execute(select(*tokens.c[_FIELDS]).order_by(tokens.c.project, tokens.c.created_at))
            return [Token(**row) for row in rows.mappings()]

    def revoke(self, name: str, project: str) -> None:
        live = update(tokens).filter_by(name=name, project=project, revoked_at=None)
        with self._database.write() as connection:
            if not connection.execute(live.values(revoked_at=timestamp(now()))).rowcount:
                raise NotFoundError(f"{project} has no live token named {name}. `dpack token list` shows them.")

    def holder(self, secret: str) -> Token | None:
        with self._database.read(one_statement=True) as connection:
            rows = _BY_HASH.rows(connection, hash=_hash(secret))
        return Token(**dict(zip(_FIELDS, rows[0], strict=True))) if rows else None


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
