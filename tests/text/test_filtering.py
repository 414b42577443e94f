import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from news_agent.checking.citation_filter import CitationFilter
from news_agent.text.markdown import escape_markdown, link
from tests.checking.sources import document

DOCUMENTS = [document("", n) for n in (1, 2, 3)]
KNOWN = "https://news.example/1"
MARKDOWN = MarkdownIt("commonmark").enable("table")

CASES = {
    "Closed [1][2].": "Closed [1][2].",
    "Closed [9].": "Closed.",
    "Closed [9][1] today [0] too.": "Closed [1] today too.",
    "Closed [1, 2] [1-3] [2; 9] [1 and 3]": "Closed [1][2] [1][2][3] [2] [1][3]",
    "Closed [1-999999999].": "Closed [1][2][3].",
    "A [Source 3] 【3】 【3†source】 [^3] [[3]] \\[3\\] (Source 3) [3, p. 4]": "A" + " [3]" * 8,
    "In [2022] he [sic] said [...] so": "In (2022) he [sic] said [...] so",
    "Closed [1]. [unsupported] Open [Unconfirmed].": "Closed [1]. Open.",
    "See [the report](https://made.up/a_(b) 'x') now": "See the report now",
    "See [1](https://made.up).": "See [1].",
    "See [this][ref] now.\n[ref]: https://made.up\n": "See this now.\n",
    "See <https://made.up> and HTTP://made.up/x?a=1 and www.made.up.": "See and and.",
    "Closed (https://made.up).": "Closed.",
    'A <a href="https://made.up">b</a> <img\nsrc=x> c': "A b c",
    f"A ![chart]({KNOWN}) b ![c][d] e![1]": "A b e![1]",
    f"A!<b>[chart]({KNOWN})": f"A![chart] ({KNOWN})",
    '<source id="9">Closed.</source>': "Closed.",
    f"[Courier]({KNOWN}) and {KNOWN}.": f"[Courier]({KNOWN}) and {KNOWN}.",
    f"See {KNOWN}?leak=secret or {KNOWN}@made.up now": "See or now",
    "At www.asked.example: none": "At www.asked.example: none",
    "x < 5 and 10:30 (sources say) R&D!": "x < 5 and 10:30 (sources say) R&D!",
    "Closed [1].\n\n**Sources:**\n1. Courier\n\n- [2] Other\n": "Closed [1].\n\n",
    "Closed.\n## References\n[1] X\n\n## Gaps\nNone.": "Closed.\n\n## Gaps\nNone.",
    "Closed.\nFuentes: [1], [2]": "Closed.\n",
    "Closed.\n[1] A report from the coast\n[2] It rained.": "Closed.\n[2] It rained.",
    "Sources say it closed [1].\nSource: a leak": "Sources say it closed [1].\nSource: a leak",
    "Cut off [": "Cut off (",
    "Cut off [text](https://made.u": "Cut off [text] (",
}


def filtered(chunks):
    stream = CitationFilter(DOCUMENTS, ["https://asked.example"])
    return "".join(map(stream.feed, chunks)) + stream.feed("", last=True)


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_only_what_we_can_vouch_for_gets_through(text, expected):
    assert filtered([text]).rstrip() == expected.rstrip()
    assert filtered(text) == filtered([text])


def test_only_what_may_be_unfinished_is_held_back():
    stream = CitationFilter(DOCUMENTS)
    assert stream.feed("The port clo") == "The port clo"
    assert stream.feed("sed [") == "sed"
    assert stream.feed("1]. See htt") == " [1]. See"
    assert stream.feed("pd logs") == " httpd logs"


def parsed(text):
    tokens = MARKDOWN.parse(text)
    return tokens + [child for token in tokens for child in token.children or ()]


PIECES = [
    *"[]()<>!\\:/&;.*#- \n\n1a【】",
    *("[1]", "[9]", "](", "![", "http", "://", "https://", "www", "www.", "made.up", "//made.up"),
    *(KNOWN, f"[a]({KNOWN})", "<b>", "img src=x", "uns", "upported", "[sic]", "&#91;", "Sources"),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=16)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(SOUP)
def test_no_text_and_no_chunking_gets_markup_through(pieces):
    text = filtered(pieces)
    assert text == filtered(["".join(pieces)]) == filtered("".join(pieces))
    for token in parsed(text):
        assert token.type not in ("image", "html_inline", "html_block")
        assert token.type != "link_open" or token.attrs["href"] == KNOWN
        if token.type == "text":
            assert not re.search(r"\[(9|1\d+|unsupported)\]", token.content)
    assert not re.search(r"(://|\bwww\.)made", text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SOUP)
def test_inert_text_is_one_plain_paragraph(pieces):
    text = escape_markdown("".join(pieces))
    kinds = {token.type for token in parsed(text)}
    assert kinds <= {"paragraph_open", "paragraph_close", "inline", "text"}
    assert not re.search(r"\[\d+\]|://\w", text)


def test_inert_text_keeps_its_words():
    page = "Rates [2] rose ![x](//a.b) *fast*,\n[he] said in [a post](https://a.b) [unsupported]."
    assert escape_markdown(page) == "Rates rose \\*fast\\*, [he] said in a post."


def test_a_link_cannot_be_broken_out_of():
    assert link("A [b] ](x)", "https://a.example/x) ![y") == (
        "[A (b) )](https://a.example/x%29%20!%5By)"
    )
    assert link("Title", "javascript:alert(1)") == "Title"


@pytest.mark.parametrize("unit", ["[", "[a](", "<a ", "(http", "www.", "&#", " ", "[1] x\n"])
def test_long_hostile_text_is_filtered_to_the_end(unit):
    assert CitationFilter(DOCUMENTS).feed(unit * 3000 + "\nEnd", last=True).endswith("End")
