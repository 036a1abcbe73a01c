"""Keeping the snapshot in one small file. Reading that loads no database and no Pydantic."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

from decisionpack.binding.baseline import stamp_of
from decisionpack.binding.cards import Card
from decisionpack.binding.snapshot import Snapshot, Word
from decisionpack.cache import cache_file, recall, remember
from decisionpack.digests import digest
from decisionpack.formats.file_names import RECORDS_FOLDER
from decisionpack.git import git_folder
from decisionpack.whereabouts import Whereabouts

# A ledger behind a URL can't be glanced at. Between a prompt and the stop, it is asked at most this often.
_SECONDS_WITHOUT_ASKING = 20
# SQLite counts its transactions within this many bytes of its file's start.
_HEADER_BYTES = 28


def snapshot_of(where: Whereabouts, *, may_lag: bool = False) -> Snapshot:
    """It is rebuilt when anything that it rests on has changed. Only one of a ledger behind a URL `may_lag`."""
    ledger = where.ledger_file
    if ledger and not ledger.exists() and not (where.root / RECORDS_FOLDER).exists() and not _sparse_index(where.root):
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
    records = [
        (name, stamp_of(f"{folder}/{name}"))
        for folder, _, names in os.walk(where.root / RECORDS_FOLDER)
        for name in names
    ]
    ledger = ""
    if where.ledger_file:
        with suppress(OSError), where.ledger_file.open("rb") as opened:
            ledger = opened.read(_HEADER_BYTES).hex() + stamp_of(where.ledger_file)
    token = os.environ.get("DECISIONPACK_TOKEN")
    return digest(code.st_ctime_ns, str(where.settings), token, ledger, sorted(records), _sparse_index(where.root))


def _sparse_index(root: Path) -> str:
    """A sparse checkout may have its records only in git."""
    folder = git_folder(root)
    return stamp_of(folder / "index") if folder and (folder / "info/sparse-checkout").exists() else ""


def _head(root: Path) -> str:
    folder = git_folder(root)
    return stamp_of(folder / "HEAD") + stamp_of(folder / "logs/HEAD") if folder else ""
