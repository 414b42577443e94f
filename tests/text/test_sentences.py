import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.text.sentences import sentences_of, split_passages, split_sentences
from news_agent.text.words import count_tokens, count_words, terms


@pytest.mark.parametrize(
    "expected",
    [
        ["The U.S. Navy left at 5 p.m. on Jan. 6.", "Gov. Office staff stayed."],
        ["Prices rose 3.5% in the U.S.", "The rest fell."],
        ["J. A. Holdings Inc. was ranked No. 1.", "It said no.", "Rivals cheered."],
        ['"Is it over?" she asked.', '"It is."', "They left."],
        ["It closed. [3][4]", "It reopened [2].", "It sank.[5] [unsupported]", "Done."],
        ["See https://paper.example/a.b?c=1.", "Then reply."],
        ["Wait…", "What happened?", "They sang Row… Row Again."],
        ["Am 3. Mai schloss der Hafen.", "Er bleibt zu."],
        ["Cerró el puerto.", "¿Por qué?"],
        ["أُغلق الميناء.", "هل سيفتح؟", "نعم."],
        ["बंदरगाह बंद है।", "जहाज़ रुके हैं।"],
        ["ท่าเรือปิดให้บริการเนื่องจากพายุพัดถล่มชายฝั่งเมื่อคืนนี้", "เรือทุกลำจอดรอ"],
    ],
)
def test_prose_splits_where_a_reader_would(expected):
    assert sentences_of(" ".join(expected)) == expected


def test_text_without_spaces_splits_but_not_inside_a_reported_quotation():
    expected = ["港口关闭了。[1]", "「閉鎖する。」と述べた。", "船停了！"]
    assert sentences_of("".join(expected)) == expected


def test_markdown_blocks_are_units_of_their_own():
    text = (
        "## Storm. Day two\r\n- Ferries stop\n12. Cranes fell. Roofs too.\n| Quay. | Shut. |\n> Hi"
    )
    assert sentences_of(text) == [
        "## Storm. Day two",
        "Ferries stop",
        "Cranes fell.",
        "Roofs too.",
        "| Quay. | Shut. |",
        "Hi",
    ]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(alphabet='aAbZ .!?"\n[]3#|。ก…', max_size=60))
def test_spans_are_ordered_trimmed_and_lose_no_letter(text):
    spans = split_sentences(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert [c for s in sentences_of(text) for c in s if c.isalpha()] == list(
        filter(str.isalpha, text)
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The ports were closing", "port closed"),
        ("Café’s RÉSUMÉ", "cafe resume"),
        ("U.S. 1,200", "US 1200"),
        ("l'économie", "economie"),
        ("портами", "порт"),
    ],
)
def test_forms_of_a_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_words_are_found_in_text_without_spaces_and_kept_whole_in_devanagari():
    assert set(terms("港口关闭")) <= set(terms("台风过后港口关闭了"))
    assert terms("बंदरगाह") == ["बंदरगाह"]


def test_dense_scripts_are_not_undercounted():
    assert (count_tokens("port" * 10), count_tokens("港口" * 10)) == (10, 20)
    assert count_words("港口" * 10) >= 10


def test_a_short_paragraph_is_one_passage_and_a_long_one_is_its_sentences():
    text = " It shut. It opened. \r\n\n" + "The tide rose. " * 40
    passages = [text[start:end] for start, end in split_passages(text)]
    assert passages == ["It shut. It opened.", *["The tide rose."] * 40]
