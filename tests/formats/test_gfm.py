"""Text stays text, by GitHub's own parser."""

import re
from xml.etree import ElementTree

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from decisionpack.formats.gfm import code, prose

PIECES = [
    *'\\`*_~[]()<>&|@#$:!-+=."“”/ a1\n\r\t\0\u202e\u2028é',
    *(" ", "  ", "``", "```", "\\|", "1.", "2)", "---", "[ ]", "[^1]", "&amp;", "&#64;", "<!--", "</details>", "<b>"),
    *("@octocat", "#12", "GH-12", "a/b#1", "deadbeef", ":tada:", ":+1:", "$x$", "`x y`", "[a](b)", "![a](b)"),
    *("https://example.com", "www.example.com", "WWW.example.com", "a@example.com", "mailto:a@example.com"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join)
# What GitHub looks for after parsing, everywhere but in code.
LIVE = re.compile(r"@\w|#\d|GH-\d|:[\w+-]+:|\$|[0-9a-f]{7}")


def rendered(markdown):
    """It must be well formed, with HTML let through."""
    html = cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES)
    return ElementTree.fromstring(f"<body>{html}</body>")


def tags(page):
    return [element.tag for element in page.iter() if element.tag != "code"]


def outside_code(page):
    texts = ((element.tail, element.tag != "code" and element.text) for element in page.iter())
    return " ".join(text for pair in texts for text in pair if text)


def letters(text):
    return "".join(character for character in text if character.isprintable() and character not in " `")


@settings(max_examples=1500)
@given(TEXTS, TEXTS, st.sampled_from([prose, code]), st.sampled_from([12, 1000]))
def test_any_text_stays_text_in_a_list(first, second, escaped, most):
    one, other = escaped(first, most), prose(second, most)
    page = rendered(f"- {one} {other}\n- {other}\n  - {one or 'a'} **b**\n")
    assert tags(page) == ["body", "ul", "li", "li", "ul", "li", "strong"]
    assert not LIVE.search(outside_code(page))
    if most == 1000 and first.isprintable() and first.strip():
        assert letters("".join(page.find("ul/li").itertext())) == letters(first + second)


def test_plain_words_and_the_writers_own_code_are_left_alone():
    said = "Note: use `uv add`, never pip (see docs/set-up.md). It's 1.5 times as fast!"
    assert prose(said, 100) == said
    assert prose("Ask @octocat about #12, or <b> *this*", 100) == "Ask `@octocat` about `#12`, or `<b> *this*`"
