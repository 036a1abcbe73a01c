"""Keeping the snapshot in one small file. Reading that loads no database and no Pydantic."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from decisionpack.binding.cards import Card
from decisionpack.binding.snapshot import Snapshot, Word
from decisionpack.cache import cache_file, recall, remember, stamp_of
from decisionpack.digests import digest
from decisionpack.formats.file_names import RECORDS_FOLDER
from decisionpack.git.folders import git_folder
from decisionpack.whereabouts import Whereabouts, parent_of, stamp_of_decisions

# A ledger behind a URL can't be glanced at. Between a prompt and the stop, it is asked at most this often.
_SECONDS_WITHOUT_ASKING = 20
# SQLite counts its transactions within this many bytes of its file's start.
_HEADER_BYTES = 28


def snapshot_of(where: Whereabouts, *, may_lag: bool = False) -> Snapshot:
    """It is rebuilt when anything that it rests on has changed. Only one of a ledger behind a URL `may_lag`."""
    ledger = where.ledger_file
    has_records = (where.root / RECORDS_FOLDER).exists() or _sparse_index(where.root) or parent_of(where.root)
    if ledger and not ledger.exists() and not has_records:
        return Snapshot()
    file = cache_file("snapshots", digest(str(where.root), where.ledger, where.server))
    # Stamps are taken before the reading, so that a write in between makes them differ.
    stamp, head, now = _stamp(where), _head(where.root), time.time()
    if content := recall(file, stamp):
        written_at, head_then, (cards, words, *rest) = json.loads(content)
        known = Snapshot([Card(*card) for card in cards], [Word(*word) for word in words], *rest)
        is_recent = may_lag and 0 <= now - written_at < _SECONDS_WITHOUT_ASKING
        if (ledger or is_recent) and (head == head_then or not known.is_on_branches):
            return known
    from decisionpack.service.snapshot_builder import build

    snapshot = build(where)
    remember(file, json.dumps([now, head, snapshot]).encode(), stamp)
    return snapshot


def _stamp(where: Whereabouts) -> str:
    code = Path(__file__).stat()
    parent = parent_of(where.root)
    decisions = [(stamp_of_decisions(place), _transactions_in(place.ledger_file)) for place in (where, parent) if place]
    token = os.environ.get("DECISIONPACK_TOKEN")
    return digest(code.st_ctime_ns, str(where.settings), token, decisions, _sparse_index(where.root))


def _transactions_in(ledger: Path | None) -> str:
    """A file's time may be too coarse to show a write. Closing it drops this process's locks, but a hook holds none."""
    if ledger:
        with suppress(OSError), ledger.open("rb") as opened:
            return opened.read(_HEADER_BYTES).hex()
    return ""


def _sparse_index(root: Path) -> str:
    """A sparse checkout may have its records only in git."""
    folder = git_folder(root)
    return stamp_of(folder / "index") if folder and (folder / "info/sparse-checkout").exists() else ""


def _head(root: Path) -> str:
    folder = git_folder(root)
    return stamp_of(folder / "HEAD") + stamp_of(folder / "logs/HEAD") if folder else ""
