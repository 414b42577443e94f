import tomllib
from dataclasses import asdict
from importlib.resources import files

import pytest

from news_agent.exports.assembly import assemble
from news_agent.exports.document import cited_in, plain, sentences_in
from news_agent.exports.downloads import file_name
from news_agent.exports.labels import labels_for
from news_agent.exports.outline import topics_of
from news_agent.exports.palettes import PALETTES
from tests.exports import samples


def sentences(markup):
    document = assemble([samples.run(samples.answer(markup))])
    return [(plain([each]), each.claim and each.claim.id) for each in sentences_in(document.blocks)]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("{It shut} [1]. {$5 is due.} [2]", [("It shut [1].", 1), ("$5 is due. [2]", 2)]),
        ("Well. {**It** _shut_} [1].", [("Well.", None), ("It shut [1].", 1)]),
        ("**{It shut} [1]. {It rained} [1].**", [("It shut [1].", 1), ("It rained [1].", 2)]),
        ("{“It shut”} [3] (Wire, 2031)", [("“It shut” [1]", 1), ("(Wire, 2031)", None)]),
        ("## It shut\r\n\r\n{It shut} [1].", [("It shut", None), ("It shut [1].", 1)]),
        ("{港口关闭} [1]。{船在等} [2]。", [("港口关闭 [1]。", 1), ("船在等 [2]。", 2)]),
        ("|a|b|\n|-|-|\n|{x|5} [1]|", [("a", None), ("b", None), ("x", 1), ("5 [1]", 1)]),
    ],
)
def test_each_sentence_is_tied_to_its_claim(markup, expected):
    assert sentences(markup) == expected


def test_a_mark_that_fell_outside_its_table_is_put_back():
    assert sentences("|a|\n|-|\n|{!x} [1]| [unsupported]")[-1] == ("x [1] [unsupported]", 1)


def test_only_the_number_of_a_source_is_a_citation():
    answer = samples.answer(
        r"{It shut} [1]. See \[2\], [7] and `[2]`.", [samples.source(1), samples.source(2)]
    )

    assert cited_in(sentences_in(assemble([samples.run(answer)]).blocks)) == [1]


def test_two_sources_with_one_number_stay_apart_in_a_conversation():
    other = samples.source(5, url="https://news.example/other")
    reused = samples.run(samples.answer("{Rail is up} [5].", [other]))

    document = assemble([samples.one_line(), reused])

    assert "Rail is up [2]." in plain(sentences_in(document.blocks))
    assert document.sources[document.claims[1].evidence[0].source].url == other.url


def test_an_article_found_again_is_listed_once():
    document = assemble(samples.long_conversation(3))

    assert list(document.sources) == cited_in(sentences_in(document.blocks)) == [1]
    assert {each.source for claim in document.claims for each in claim.evidence} == {1}


@pytest.mark.parametrize(
    ("markup", "title"),
    [("# Port\n\n{It shut} [1].", "Port"), ("{It shut} [1].", "Research brief")],
)
def test_the_instruction_of_a_revision_is_not_its_subject(markup, title):
    run = samples.revision(markup=markup)

    document = assemble([run])

    assert (document.title, document.question) == (title, None)
    assert "tourism" not in file_name([run], "pdf")


def test_a_conversation_on_one_brief_has_its_title_and_names_each_version():
    document = assemble(
        [samples.run(samples.answer("Hello."), "Hi"), samples.brief(), samples.revision()]
    )

    assert document.title.startswith("The Port Veldra strike")
    assert topics_of(document)[-1].question == f"{document.title} · Version 2"


def test_the_dateline_says_when_an_answer_is_partial():
    whole, partial = (
        assemble([samples.run(samples.answer("{It shut} [1].", outcome=outcome))]).dateline
        for outcome in ("answered", "partial")
    )
    assert "Incomplete" in partial and "Incomplete" not in whole


def test_a_doubtful_title_keeps_its_mark():
    assert sentences("# {!Port sinks} [1] [unsupported]") == [("Port sinks [1] [unsupported]", 1)]


@pytest.mark.parametrize(
    "language",
    tomllib.loads(files("news_agent.exports").joinpath("labels.toml").read_text("utf-8")),
)
def test_every_language_has_every_label(language):
    labels = labels_for(language)

    assert "2031" in labels.day(samples.NOW.replace(month=12))
    assert {"3", "7"} <= set(labels.tally.format(3, 7)) & set(labels.shortened.format(3, 7))


@pytest.mark.parametrize("theme", PALETTES)
def test_text_has_enough_contrast(theme):
    def luminance(colour):
        channels = [byte / 255 for byte in bytes.fromhex(colour)]
        r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05

    light = {name: luminance(colour) for name, colour in asdict(PALETTES[theme]).items()}

    for text in ("ink", "muted", "accent", "unsupported", "unsure"):
        for ground in ("paper", "panel"):
            assert max(light[text], light[ground]) / min(light[text], light[ground]) >= 4.5
