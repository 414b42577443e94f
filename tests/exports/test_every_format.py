import io
from typing import get_args

import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from news_agent.contract.answers import ExportFormat
from news_agent.exports import typesetting
from news_agent.exports.formats import FORMATS
from tests.exports import readers, samples
from tests.exports.readers import READABLE, export, links_of, text_of

LINKING = ["html", "pdf", "docx", "pptx", "xlsx"]
PROSE = ["md", "txt", "html", "pdf", "docx", "pptx"]
HEADLINE = '=1+1 <script>alert(1)</script> #panic("x") ]]> <r>&amp;</r> ![x](http://evil.example)'


def hostile():
    sources = [
        samples.source(1, title=HEADLINE, publisher="@SUM(A1)\x01\x0b\u202e\uffff"),
        samples.source(2, title="+cmd|' /C calc'!A0", url="javascript:alert(1)"),
        samples.source(3, title="-2+3", url="file:///etc/passwd"),
        samples.source(4, url='https://news.example/a b"><img src=x>'),
    ]
    markup = (
        "{=SUM(A1) is <b>not</b> a formula\x02} [1][2][3][4].\n\n"
        "[run](javascript:alert(1)) [mail](mailto:a@news.example) ![pic](https://evil.example/p)\n\n"
        "| =A1 | b |\n|---|---|\n| @x | +1 |\n"
    )
    return samples.run(samples.answer(markup, sources, language='"><x'), "#panic() \x1b[31m <i>")


def opens(content, format):
    if format in READABLE:
        return bool(text_of(content, format)) or format == "json"
    with Image.open(io.BytesIO(content)) as picture:
        return picture.format == {"png": "PNG", "jpg": "JPEG"}[format] and picture.width == 1200


def test_every_format_of_the_contract_has_a_renderer():
    assert set(FORMATS) == set(get_args(ExportFormat))


@pytest.mark.parametrize("format", READABLE)
def test_a_brief_keeps_its_sentences(format):
    text = text_of(export([samples.brief()], format), format)

    assert "The trade ministry puts the cost at $38 million a day" in text
    assert "Rail operators added 14 trains a week" in text


@pytest.mark.parametrize("format", READABLE)
def test_marks_stay_with_their_sentences(format):
    text = text_of(export([samples.chat()], format), format)

    assert "unsupported" in text.partition("spread to nine other ports")[2][:22]
    assert "unconfirmed" in text.partition("A deal is expected this week")[2][:22]


@pytest.mark.parametrize("format", [*PROSE, "xlsx", "csv"])
def test_analysis_and_background_are_told_from_facts_in_the_answers_language(format):
    markup = "{Cerró} [1]. {Conviene desviar la carga}. [análisis] {?Un puerto carga barcos}."
    answer = samples.answer(markup, language="es")
    kinds = zip(answer.claims, ["fact", "analysis", "background"], strict=True)
    claims = [claim.model_copy(update={"kind": kind}) for claim, kind in kinds]

    run = samples.run(answer.model_copy(update={"claims": claims}))
    text = " ".join(text_of(export([run], format), format).split())

    assert "confirm" not in text.replace("Officials confirmed", "")
    if format in PROSE:
        assert "análisis" in text.partition("desviar la carga")[2][:15]
        assert "Inferencia o consejo" in text and "conocimiento general" in text
        assert "2 de 2 frases" in text
    else:
        assert "analysis" in text and "background" in text


@pytest.mark.parametrize("format", PROSE)
def test_a_conversation_shows_each_turn_and_calls_a_draft_unchecked(format):
    text = text_of(export(samples.conversation(), format), format)

    order = ["2,400 dockers", "The draft below is unchecked", "Rail traffic is up", "reopened"]
    assert [text.index(words) for words in order] == sorted(text.index(words) for words in order)
    assert "And the railways?" in text


@pytest.mark.parametrize("format", LINKING)
def test_sources_are_links(format):
    assert links_of(export([samples.one_line()], format), format) == {samples.source(5).url}


@pytest.mark.parametrize("format", LINKING)
def test_only_web_addresses_are_links(format):
    assert links_of(export([hostile()], format), format) == {
        samples.source(1).url,
        "https://news.example/a%20b%22%3E%3Cimg%20src=x%3E",
    }


@pytest.mark.parametrize("format", ["txt", "html", "csv", "pdf", "docx", "pptx", "xlsx"])
def test_markup_in_a_headline_stays_text(format):
    text = text_of(export([hostile()], format), format)

    assert HEADLINE.replace(" ", "") in text.replace(" ", "")
    assert not {"\x01", "\x02", "\x1b", "\u202e"} & set(text)


def test_markup_in_a_headline_is_not_live_in_markdown():
    tokens = MarkdownIt().enable("table").parse(export([hostile()], "md").decode())
    inlines = [child for token in tokens for child in token.children or []]

    assert not {"html_inline", "html_block", "image"} & {t.type for t in [*tokens, *inlines]}
    assert all(
        t.attrs["href"].startswith("https://news.") for t in inlines if t.type == "link_open"
    )
    assert HEADLINE in [token.content for token in inlines]


def test_no_cell_is_a_formula():
    cells = [cell for row in readers.csv_rows(export([hostile()], "csv")) for cell in row]
    book = readers.workbook(export([hostile()], "xlsx"))

    assert "'-2+3" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    assert "f" not in {cell.data_type for page in book for row in page for cell in row}


@pytest.mark.parametrize("format", READABLE)
def test_other_scripts_survive(format):
    run = samples.run(samples.answer("{Łódź café Порт закрыт 港口关闭} [1]. {الميناء} [1]."))

    report, content = readers.render([run], format)

    if report.warnings:
        pytest.skip("This machine lacks the fonts, and the export said so.")
    text = text_of(content, format)
    assert all(word in text for word in ("Łódź", "café", "Порт закрыт", "港口关闭"))
    assert set("الميناء") <= set(text)


@pytest.mark.parametrize("format", ["pdf", "png"])
def test_a_missing_font_gives_a_warning_that_names_the_script(format, monkeypatch):
    monkeypatch.setattr(typesetting, "_fonts", lambda: typst.Fonts(include_system_fonts=False))
    run = samples.run(samples.answer("{Café Порт 港口} [1]."))

    (warning,) = readers.render([run], format)[0].warnings

    assert warning.code == "font_missing"
    assert "characters: Chinese." in warning.message
    assert not readers.render([samples.chat()], format)[0].warnings


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "run",
    [
        hostile(),
        samples.run(samples.answer("")),
        samples.run(samples.answer("Nothing was found.", outcome="nothing_found")),
        samples.run(None, status="failed", partial_text="The port [7] is"),
        samples.run(samples.answer(">" * 30 + " a\n\n" + "- " * 30 + "b\n\n#\n\n|a|\n|-|\n\n-")),
    ],
    ids=["hostile", "empty", "nothing-found", "draft", "deep"],
)
def test_an_odd_answer_still_makes_a_file(run, format):
    assert opens(export([run], format, audience="analyst"), format)


MARKDOWN = st.lists(
    st.sampled_from(
        [
            *["\n", "\n\n", "# ", "### ", "- ", "1. ", "> ", "    ", "|", "\n|-|-|\n", "```", "`"],
            *["**", "*", "\\", "[", "]", "(", ")", "[1]", "[9]", "[unsupported]", "&#0;", "&#11;"],
            *["{Ships wait} [1].", "{!It cost $5} [2]", "[](https://a.example)", "مي", "\r", " "],
        ]
    ),
    max_size=25,
).map("".join)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(MARKDOWN)
def test_any_markdown_makes_a_file(markup):
    run = samples.run(samples.answer(markup))

    assert all(opens(export([run], format), format) for format in [*READABLE, "png"])
