import codecs
from datetime import datetime

from tests.exports import samples
from tests.exports.readers import csv_rows, export, workbook


def records(rows):
    header, *body = rows
    return [dict(zip(header, row, strict=True)) for row in body]


def test_a_workbook_has_the_claims_the_sources_and_each_table():
    book = workbook(export([samples.brief()], "xlsx"))

    assert book.sheetnames == ["Claims", "Sources", "The two offers", "About"]
    assert all(page.freeze_panes == "A2" for page in book)
    assert all(page.auto_filter.ref == page.dimensions for page in book)


def test_a_claim_comes_with_its_verdict_quote_and_source():
    claims = records(workbook(export([samples.brief()], "xlsx"))["Claims"].values)

    (fruit,) = [row for row in claims if "72%" in row["Claim"]]

    assert fruit["Claim"] == "Fresh fruit exports fell 72% in the first week"
    assert (fruit["Verdict"], fruit["Quote"]) == ("supported", samples.quote_for(fruit["Claim"]))
    assert (fruit["Publisher"], fruit["URL"]) == ("Coastal Post", samples.source(4).url)
    assert fruit["Published"].date() == samples.source(4).published.date()
    assert fruit["Section"] == "Key Findings › Growers are losing most"


def test_an_unknown_date_stays_empty():
    sources = records(workbook(export([samples.brief()], "xlsx"))["Sources"].values)

    assert [type(row["Published"]) for row in sources] == [datetime] * 5 + [type(None)]


def test_figures_in_a_table_are_numbers_and_keep_their_marks():
    page = workbook(export([samples.brief()], "xlsx"))["The two offers"]

    assert list(page.values)[3] == ("Mediator", 0.075, "18 months", 2400, "[3]", "[unconfirmed]")
    assert page["B4"].number_format == "0.0%"


def test_a_number_that_could_be_misread_stays_text():
    table = "| a | b | c | d |\n|-|-|-|-|\n| 1.200 | 007 | 2031-02-30 | 1851-09-18 |"

    def cells(language):
        run = samples.run(samples.answer(table, language=language))
        return list(workbook(export([run], "xlsx"))["Table"].values)[1][:4]

    assert cells("de") == ("1.200", "007", "2031-02-30", "1851-09-18")
    assert cells("en") == (1.2, "007", "2031-02-30", "1851-09-18")


def test_sheet_names_are_legal_and_distinct():
    headings = ["sources", "History", "'a/b: c?'", "Long " * 20, "Long " * 20, "/"]
    markup = "".join(f"## {heading}\n\n| a |\n|-|\n| 1 |\n\n" for heading in headings)

    names = workbook(export([samples.run(samples.answer(markup))], "xlsx")).sheetnames

    assert names[2:5] == ["sources 2", "History 2", "a b c"]
    assert len({name.lower() for name in names}) == 9
    assert max(map(len, names)) <= 31


def test_csv_opens_in_excel():
    content = export([samples.run(samples.answer('{Café, "naïve"; 港口} [1].'))], "csv")

    (row,) = records(csv_rows(content))

    assert content.startswith(codecs.BOM_UTF8)
    assert content.count(b"\r\n") == content.count(b"\n") == 2
    assert (row["Claim"], row["Published"]) == ('Café, "naïve"; 港口', "2031-03-04")
