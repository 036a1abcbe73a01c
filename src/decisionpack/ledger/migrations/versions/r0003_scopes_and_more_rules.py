"""Decisions gain a scope and can be core, rules gain kinds, and readings are events. No table changes."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Every new field has a default, so the stored rows stay as they are."""
