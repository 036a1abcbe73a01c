"""Names by which we know files."""

import re

RECORDS_FOLDER = "decisions"
RECORD_NAME = re.compile(r"(d_[0-9a-f]{20})\.md$")
QUESTION_FILES = {"gaps_questions": "gap", "conflicts_questions": "finding"}
MARKDOWN = (".md", ".markdown", ".mdx")
DATA = (".yaml", ".yml", ".json")
# In the records' folder: where those lie that bind nothing, and what the index may be called.
CLOSED_FOLDER = "closed"
INDEX_NAMES = ("README.md", "INDEX.md")
INDEX_MARK = "<!-- Written by `dpack export`, which replaces it. -->"
