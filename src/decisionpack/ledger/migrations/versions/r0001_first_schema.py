"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _keys(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, primary_key=True) for name in names]


def _texts(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "dpack_events",
        sa.Column(
            "sequence", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True, autoincrement=False
        ),
        *_texts("project", "type", "at", "actor", "channel"),
        sa.Column("question", sa.Text),
        *_texts("data"),
    )
    op.create_index("dpack_events_question", "dpack_events", ["question"])

    op.create_table(
        "dpack_questions",
        *_keys("project", "uid"),
        *_texts("alias", "series"),
        sa.Column("number", sa.Integer, nullable=False),
        *_texts("fingerprint", "status"),
        sa.Column("urgency", sa.Integer, nullable=False),
        sa.Column("sequence", sa.BigInteger, nullable=False),
        *_texts("asked_at", "headline", "body"),
        sa.Column("decision", sa.Text),
        *_texts("agents"),
    )
    op.create_index("dpack_questions_fingerprint", "dpack_questions", ["project", "fingerprint"], unique=True)
    op.create_index("dpack_questions_alias", "dpack_questions", ["project", "alias"])
    op.create_index("dpack_questions_series", "dpack_questions", ["project", "series", "number"])
    op.create_index("dpack_questions_queue", "dpack_questions", ["project", "status", "urgency", "sequence"])

    op.create_table(
        "dpack_decisions",
        *_keys("project", "uid"),
        *_texts("question"),
        sa.Column("sequence", sa.BigInteger, nullable=False),
        *_texts("body"),
        sa.Column("imported", sa.Boolean, nullable=False),
    )
    op.create_index("dpack_decisions_question", "dpack_decisions", ["project", "question"])
    op.create_table(
        "dpack_terms",
        *_keys("project", "term"),
        sa.Column("sequence", sa.BigInteger, primary_key=True),
        *_texts("question"),
        sqlite_with_rowid=False,
    )

    op.create_table("dpack_packs", *_keys("project", "checkout", "plan"), *_texts("body"))
    op.create_table(
        "dpack_raisings",
        *_keys("project", "checkout", "plan", "question"),
        sa.Column("active", sa.Boolean, nullable=False),
    )
    op.create_index("dpack_raisings_question", "dpack_raisings", ["project", "question"])
    op.create_table("dpack_cursors", *_keys("project", "name"), sa.Column("value", sa.BigInteger, nullable=False))
    op.create_table(
        "dpack_tokens",
        *_keys("hash"),
        *_texts("name", "project", "role", "created_at"),
        sa.Column("revoked_at", sa.Text),
    )

    _forbid_rewriting("dpack_events")
    _forbid_rewriting("dpack_decisions")


def _forbid_rewriting(table: str) -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE OR REPLACE FUNCTION dpack_refuse() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE EXCEPTION 'history is append-only'; END $$"
        )
        op.execute(
            f"CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION dpack_refuse()"
        )
        return
    for action in ("UPDATE", "DELETE"):
        op.execute(
            f"CREATE TRIGGER {table}_no_{action.lower()} BEFORE {action} ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'history is append-only'); END"
        )
