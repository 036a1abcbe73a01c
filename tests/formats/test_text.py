"""Names of files, as Windows writes them."""

import ntpath
from types import SimpleNamespace

from decisionpack.formats import text


def test_a_relative_name_has_forward_slashes_and_survives_another_drive(monkeypatch):
    monkeypatch.setattr(text, "os", SimpleNamespace(path=ntpath))
    assert text.relative_name(r"C:\shop\src\app.py", r"C:\shop") == "src/app.py"
    assert text.relative_name(r"D:\plans\a.md", r"C:\shop") == "D:/plans/a.md"
