"""The index in `decisions/`, for a teammate who has installed nothing. It is derived, and never read back."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from decisionpack.binding.overlay import standing_among
from decisionpack.binding.records import id_of, record_files
from decisionpack.formats.areas import area_of, in_order
from decisionpack.formats.decision_file import plain_line
from decisionpack.formats.file_names import INDEX_MARK, INDEX_NAMES
from decisionpack.formats.text import read_text, write_atomically
from decisionpack.language.words import shortened
from decisionpack.model import Entry, Record

_TOP = f"""\
# Decisions
{INDEX_MARK}

What people have decided about this project, and still stands. Coding agents are held to it. A record that is not listed
here was replaced, or has ended. A merge may leave old lines in this list, until the next decision or `dpack export`.
"""
_LONGEST_ORDER = 300


def write_index(folder: Path, known: Sequence[Record]) -> None:
    """Of the `known` records that lie in the folder. A README that a person wrote stays as it is."""
    files = {id_of(file): file.relative_to(folder).as_posix() for file in record_files(folder)}
    texts = {name: _text_if_any(folder / name) for name in INDEX_NAMES}
    ours = [name for name, text in texts.items() if INDEX_MARK in text]
    name = next(iter(ours or [name for name, text in texts.items() if not text]), "")
    if not files or not name:
        return
    by_area = defaultdict(list)
    standing = standing_among([record for record in known if record.decision.id in files])
    uses = Counter(entry.alias for entry in standing)
    for entry in (entry.told_apart() if uses[entry.alias] > 1 else entry for entry in standing):
        assert entry.decision
        by_area[_area_of(entry)].append(_line(entry, files[entry.decision.id]))
    # In the order of their words, so that two branches seldom add a line at the same place. And no counts.
    # git would take changes to neighbouring lines for one, so a blank line parts them.
    areas = sorted(by_area, key=in_order)
    text = _TOP + "".join(f"\n## {plain_line(area)}\n{''.join(sorted(by_area[area]))}" for area in areas)
    if text != texts[name]:
        write_atomically(folder / name, text.encode())
    # Where they do, git keeps both lines.
    attributes, merging = _text_if_any(folder / ".gitattributes"), f"/{name} merge=union"
    if merging not in attributes:
        write_atomically(folder / ".gitattributes", f"{attributes}\n{merging}\n".lstrip().encode())


def is_out_of_date(folder: Path, entries: Sequence[Entry]) -> bool:
    """As after a merge that kept both sides' lines. `entries` are the standing and the revoked decisions."""
    index = next((text for name in INDEX_NAMES if INDEX_MARK in (text := _text_if_any(folder / name))), "")
    listed, present = set(re.findall(r"d_[0-9a-f]{20}", index)), set(map(id_of, record_files(folder)))
    here = (entry.decision for entry in entries if entry.decision and entry.decision.id in present)
    return bool(index) and any(
        (decision.id in listed) != decision.binds or not listed.isdisjoint(decision.supersedes) for decision in here
    )


def _text_if_any(file: Path) -> str:
    return read_text(file, str(file)).text if file.exists() else ""


def _area_of(entry: Entry) -> str:
    assert entry.decision
    if entry.question.followed_from:
        return f"From {entry.question.followed_from}"
    return area_of(entry.paths, entry.decision.modules)


def _line(entry: Entry, file: str) -> str:
    assert entry.decision
    asked = "" if entry.title == entry.answer else f" — {shortened(entry.title, 150)}"
    notes = [f"[{entry.id}]({quote(file)})", "core" * entry.is_core, "checked" * bool(entry.decision.rules)]
    notes.append(plain_line(", ".join(entry.scope)))
    return (
        f"\n- {plain_line(shortened(entry.answer or '', _LONGEST_ORDER) + asked)} ({' · '.join(filter(None, notes))})\n"
    )
