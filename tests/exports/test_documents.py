"""PDF, Word, HTML, Markdown and JSON."""

import json

import lxml.html
import pytest

from news_agent.contract.records import Run
from tests.exports import samples
from tests.exports.readers import export, find, paragraphs, pdf, text_of, xml_parts

TITLE = "The Port Veldra strike: cost, backlog and the way out"


def test_a_pdf_has_a_title_a_date_bookmarks_and_page_numbers():
    file = pdf(export([samples.brief()], "pdf"))

    assert file.metadata.title == TITLE
    assert "18 Mar 2031" in file.pages[0].extract_text()
    assert [entry.title for entry in file.outline[:2]] == ["Executive Summary", "Key Findings"]
    count = len(file.pages)
    assert all(f"{n} / {count}" in page.extract_text() for n, page in enumerate(file.pages, 1))


@pytest.mark.parametrize("format", ["pdf", "docx", "html"])
def test_only_a_long_conversation_opens_with_its_contents(format):
    def opening(turns):
        text = text_of(export(samples.long_conversation(turns, 1), format), format)
        return text.partition("sentences supported")[2].partition("Extracts:")[0]

    assert "What of town 6?" in opening(6)
    assert "What of town 5?" not in opening(5)


def test_no_pdf_page_ends_with_a_heading_or_a_lead_in():
    runs = [samples.long_conversation(n, n % 5 + 1)[-1] for n in range(1, 91)]

    pages = [page.extract_text() for page in pdf(export(runs, "pdf")).pages]

    endings = [page.rpartition("Answers to 90")[0].strip() for page in pages]
    assert len(endings) > 10
    assert all(ending and not ending.endswith(("Extracts:", "?")) for ending in endings)


def test_word_links_its_contents_and_keeps_a_lead_in_with_what_follows():
    body = xml_parts(export(samples.long_conversation(6), "docx"))["word/document.xml"]

    assert set(find(body, "//@w:anchor")) == set(find(body, "//w:bookmarkStart/@w:name"))
    assert find(body, "//w:p[w:pPr/w:keepNext]//w:t/text()") == ["Extracts:"] * 6


def test_no_line_can_break_inside_a_date():
    runs = samples.long_conversation(1, 1)

    page = lxml.html.fromstring(export(runs, "html"))
    word = " ".join(paragraphs(xml_parts(export(runs, "docx"))["word/document.xml"], "w"))

    assert {"2031-03-04", "4 Mar 2031"} <= set(page.xpath("//*[@class='date']/text()"))
    assert "2031\u201103\u201104" in word
    assert "4\u00a0Mar\u00a02031" in word


def test_a_word_document_has_real_headings_lists_tables_and_page_numbers():
    parts = xml_parts(export([samples.brief()], "docx"))
    body = parts["word/document.xml"]

    def styled(style):
        return [
            "".join(find(p, ".//w:t/text()"))
            for p in find(body, f"//w:p[*/w:pStyle/@w:val='{style}']")
        ]

    assert styled("Title") == [TITLE]
    assert styled("Heading1")[:2] == ["Executive Summary", "Key Findings"]
    assert "Growers are losing most" in styled("Heading2")
    assert len(styled("ListNumber")) == 2
    assert set(find(body, "//w:numId/@w:val")) == set(
        find(parts["word/numbering.xml"], "//@w:numId")
    )
    (header,) = find(body, "//w:tr[*/w:tblHeader]")
    assert paragraphs(header, "w") == ["Party", "Pay rise", "Term", "Workers covered"]
    assert find(parts["word/footer1.xml"], "//w:fldSimple/@w:instr") == ["PAGE"]
    assert set(find(body, "//@w:anchor")) <= set(find(body, "//w:bookmarkStart/@w:name"))
    used = set(find(body, "//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val"))
    assert used <= set(find(parts["word/styles.xml"], "//@w:styleId"))


def test_arabic_runs_from_right_to_left():
    run = samples.run(samples.answer("{Reuters قالت إن الميناء مغلق منذ أسبوعين} [1]."))

    assert find(xml_parts(export([run], "docx"))["word/document.xml"], "//w:p/w:pPr/w:bidi")
    assert lxml.html.fromstring(export([run], "html")).xpath("//main/p/@dir") == ["rtl"]


def test_a_web_page_is_self_contained():
    content = export([samples.brief()], "html")
    page = lxml.html.fromstring(content)

    assert not page.xpath("//script | //link | //img | //iframe | //*[@src]")
    assert b"url(" not in content
    assert b"@import" not in content
    assert page.xpath("//meta[@name='viewport']")


def test_a_citation_leads_to_its_quote_and_source():
    page = lxml.html.fromstring(export([samples.brief()], "html"))
    (citation,) = page.xpath("//main//span[contains(., '61 ships')]/a")

    target = page.get_element_by_id(citation.get("href")[1:])

    assert (
        samples.quote_for("By the second week, 61 ships were waiting at anchor")
        in target.text_content()
    )
    assert samples.source(2).url in target.xpath(".//@href")
    assert {href[1:] for href in page.xpath("//@href") if href[0] == "#"} <= set(
        page.xpath("//@id")
    )


def test_json_holds_the_runs_whole_whatever_the_audience():
    runs = [samples.brief(), *samples.conversation()]

    data = json.loads(export(runs, "json", audience="executive"))

    assert (data["schema_version"], data["kind"]) == (1, "conversation")
    assert [Run.model_validate(run) for run in data["runs"]] == runs


def test_an_answer_about_an_earlier_day_says_so():
    run = samples.run(samples.chat().answer, as_of="2030-07-04")

    assert "18 Mar 2031 · News as of 4 Jul 2030" in export([run], "txt").decode()


def test_markdown_keeps_the_structure_of_a_brief():
    text = export([samples.brief()], "md").decode()

    assert text.startswith(f"# {TITLE}\n")
    assert "\n### Growers are losing most\n\n- **Fresh fruit** exports fell 72%" in text
    assert "\n| Mediator | 7.5% | 18 months | 2,400 [3] [unconfirmed] |\n" in text


@pytest.mark.parametrize("format", ["md", "txt", "pdf", "docx"])
def test_analysts_get_the_quotes(format):
    quote = samples.quote_for("The port reopened on Tuesday")

    assert quote in text_of(export([samples.one_line()], format, audience="analyst"), format)
    assert quote not in text_of(export([samples.one_line()], format), format)


def test_executives_get_the_summary_the_gaps_and_fewer_sentences_none_of_them_new():
    text = export([samples.brief()], "txt", audience="executive").decode()
    whole = export([samples.brief()], "txt").decode()

    assert "Talks resumed on Monday" in text
    assert "No source says whether" in text
    assert "Two carriers have dropped the port" not in text
    added = [line for line in text.splitlines() if line.removeprefix("• ") not in whole]
    assert added == [
        "Research brief · 18 Mar 2031 · 11 of 12 checked sentences supported",
        "Shortened to 12 of the 15 checked sentences.",
    ]


def test_a_revised_brief_names_its_version_in_its_own_language():
    answer = samples.answer("# El puerto\n\n{Cerró} [1].", version=2, language="es")

    text = export([samples.run(answer, kind="brief")], "txt").decode()

    assert "Informe de investigación · Versión 2 · 18 mar 2031" in text
    assert "\nFuentes\n" in text


def test_the_dark_theme_darkens_the_page():
    def has_background(theme):
        body = xml_parts(export([samples.chat()], "docx", theme=theme))["word/document.xml"]
        return bool(find(body, "w:background"))

    assert (has_background("light"), has_background("dark")) == (False, True)
    assert b"color-scheme: dark" in export([samples.chat()], "html", theme="dark")
