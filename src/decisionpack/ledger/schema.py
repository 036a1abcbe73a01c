"""The tables. `events` is the record. Replaying it rebuilds the others, apart from cursors and tokens."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, MetaData, Table, Text

REVISION = "0003"
# Earlier revisions with the same tables. Reading leaves them as they are; the first write raises them.
READABLE = ("0001", "0002")
VERSION_TABLE = "dpack_version"

metadata = MetaData()

events = Table(
    "dpack_events",
    metadata,
    # Numbered under the write lock, so that this order is the order of commits.
    Column("sequence", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("project", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("at", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("channel", Text, nullable=False),
    Column("question", Text),
    Column("data", Text, nullable=False),
    Index("dpack_events_question", "question"),
)

questions = Table(
    "dpack_questions",
    metadata,
    Column("project", Text, primary_key=True),
    Column("uid", Text, primary_key=True),
    Column("alias", Text, nullable=False),
    Column("series", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("urgency", Integer, nullable=False),
    Column("sequence", BigInteger, nullable=False),
    Column("asked_at", Text, nullable=False),
    Column("headline", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("decision", Text),
    Column("agents", Text, nullable=False),
    Index("dpack_questions_fingerprint", "project", "fingerprint", unique=True),
    Index("dpack_questions_alias", "project", "alias"),
    Index("dpack_questions_series", "project", "series", "number"),
    Index("dpack_questions_queue", "project", "status", "urgency", "sequence"),
)

decisions = Table(
    "dpack_decisions",
    metadata,
    Column("project", Text, primary_key=True),
    Column("uid", Text, primary_key=True),
    Column("question", Text, nullable=False),
    Column("sequence", BigInteger, nullable=False),
    Column("body", Text, nullable=False),
    Column("imported", Boolean, nullable=False),
    Index("dpack_decisions_question", "project", "question"),
)

# The words of decided questions and of notes, for search and hints. A term that begins with "@" is a tag.
terms = Table(
    "dpack_terms",
    metadata,
    Column("project", Text, primary_key=True),
    Column("term", Text, primary_key=True),
    Column("sequence", BigInteger, primary_key=True),
    Column("question", Text, nullable=False),
    sqlite_with_rowid=False,
)

packs = Table(
    "dpack_packs",
    metadata,
    Column("project", Text, primary_key=True),
    Column("checkout", Text, primary_key=True),
    Column("plan", Text, primary_key=True),
    Column("body", Text, nullable=False),
)

# Which plan, in which checkout, raises (or once raised) which question.
raisings = Table(
    "dpack_raisings",
    metadata,
    Column("project", Text, primary_key=True),
    Column("checkout", Text, primary_key=True),
    Column("plan", Text, primary_key=True),
    Column("question", Text, primary_key=True),
    Column("active", Boolean, nullable=False),
    Index("dpack_raisings_question", "project", "question"),
)

# Not history: how far notifications have got.
cursors = Table(
    "dpack_cursors",
    metadata,
    Column("project", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

tokens = Table(
    "dpack_tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("created_at", Text, nullable=False),
    Column("revoked_at", Text),
)
