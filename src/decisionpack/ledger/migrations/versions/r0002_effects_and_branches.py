"""Stored bodies gain fields. No table changes, but an earlier release must refuse what it can't parse."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Every new field has a default, so the stored rows stay as they are."""
