"""Files become text, within limits, and belong to one user."""

import io
import textwrap
import zipfile

import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from news_agent.retrieval.documents import Document
from news_agent.text.wrapping import unwrapped
from tests.documents import files
from tests.documents.files import PARAGRAPHS, upload

PLAIN = "\n\n".join(PARAGRAPHS)


@pytest.mark.parametrize(
    ("name", "make", "format"),
    [
        ("memo.txt", lambda: PLAIN.replace("\n", "\r\n").encode("utf-16"), "txt"),
        ("memo.html", files.html, "html"),
        ("memo.pdf", files.pdf, "pdf"),
        ("memo.docx", files.word, "docx"),
    ],
)
def test_each_format_reads_the_same_as_a_form_and_as_a_bare_body(user, name, make, format):
    in_form = user.post("/v1/documents", files={"file": (name, make())}, data={"title": "Mine"})
    bare = user.post("/v1/documents", content=make())

    assert (in_form.status_code, in_form.json()["title"]) == (201, "Mine")
    for reply in (in_form, bare):
        stored = user.get(reply.headers["Location"]).json()
        assert stored["format"] == format
        assert stored["text"].removeprefix(f"# {files.TITLE}\n\n") == PLAIN


def test_documents_are_listed_read_and_deleted_by_their_owner_alone(user, agent):
    added = user.post("/v1/documents", json={"title": "Notes", "text": PLAIN}).json()
    url = f"/v1/documents/{added['id']}"

    with agent.user() as other:
        assert other.get("/v1/documents").json()["items"] == []
        asks = {"query": "Why?", "every": "1d", "documents": [added["id"]]}
        replies = [other.get(url), other.delete(url)]
        replies += [other.post(route, json=asks) for route in ("/v1/runs", "/v1/watches")]
        assert [reply.status_code for reply in replies] == [404] * 4
    assert user.get("/v1/documents").json()["items"] == [added]
    assert user.get(url).json() == added | {"text": PLAIN}
    assert [user.delete(url).status_code, user.get(url).status_code] == [204, 404]
    upload(user)
    user.delete("/v1/me")
    assert user.get("/v1/documents").json()["items"] == []


def blank_pdf(pages=1, password=None):
    writer, saved = pypdf.PdfWriter(), io.BytesIO()
    for _ in range(pages):
        writer.add_blank_page(200, 200)
    if password:
        writer.encrypt(password)
    writer.write(saved)
    return saved.getvalue()


def archive(name, megabytes=0):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr(name, bytes(megabytes * 2**20))
    return saved.getvalue()


@pytest.mark.parametrize(
    ("make", "status", "said"),
    [
        (blank_pdf, 422, "scan"),
        (lambda: blank_pdf(password="secret"), 422, "password"),
        (lambda: blank_pdf(1001), 422, "NEWS_AGENT_MAX_DOCUMENT_PAGES"),
        (lambda: files.pdf()[:900], 422, "damaged"),
        (lambda: archive("word/document.xml", 201), 422, "NEWS_AGENT_MAX_DOCUMENT_UNPACKED_BYTES"),
        (lambda: archive("xl/workbook.xml"), 415, "not a Word document"),
        (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), 415, "PDF or Word"),
        (lambda: b"word " * 300_001, 422, "NEWS_AGENT_MAX_DOCUMENT_CHARS"),
        (lambda: bytes(20 * 2**20 + 1), 413, "NEWS_AGENT_MAX_DOCUMENT_BYTES"),
        (lambda: b"", 422, "empty"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(user, make, status, said):
    reply = user.post("/v1/documents", content=make())

    assert (reply.status_code, said in reply.json()["detail"]) == (status, True), reply.text


def test_a_pdf_names_its_pages_without_text(user):
    stored = user.get(f"/v1/documents/{upload(user, files.pdf('One.', '', 'Three.'))}").json()

    assert (stored["pages"], stored["pages_without_text"]) == (3, [2])


def test_another_site_cannot_have_a_browser_post_a_file(user, agent):
    def status(origin, site):
        headers = {"Origin": origin, "Sec-Fetch-Site": site}
        return user.post("/v1/documents", content=PLAIN, headers=headers).status_code

    assert status("https://elsewhere.example", "cross-site") == 403
    assert status(agent.url, "same-origin") == 201


def test_wrapped_lines_are_joined_and_a_list_of_lines_is_not():
    wrapped = f"Memo\n{textwrap.fill(' '.join(PARAGRAPHS), 60)}\n- One item\n- Another"
    lines = "Dockers walk out at Port Halvern over pay and hours\nFlood kills twelve in Veldmark"

    assert unwrapped(wrapped) == f"Memo\n{' '.join(PARAGRAPHS)}\n- One item\n- Another"
    assert unwrapped(lines) == lines


@given(st.sets(st.integers(0, 11), min_size=1), st.sets(st.integers(0, 11), min_size=1))
def test_excerpts_keep_the_page_of_each_paragraph(first, second):
    paragraphs = [f"Paragraph {n:02}." for n in range(12)]
    text = "\n\n".join(paragraphs)
    starts = [(text.index(paragraphs[n]), n // 3 + 1) for n in range(0, 12, 3)]
    whole = Document.of_text(text).model_copy(update={"page_starts": starts})

    def excerpt(numbers):
        return whole.with_text("\n\n[…]\n\n".join(paragraphs[n] for n in sorted(numbers)))

    both = excerpt(first).joined(excerpt(second))
    assert all(both.page_of(paragraphs[n]) == n // 3 + 1 for n in first | second)


def test_a_form_with_two_files_is_refused(user):
    reply = user.post(
        "/v1/documents", files=[("file", ("a.txt", b"One.")), ("file", ("b.txt", b"Two."))]
    )

    assert (reply.status_code, "Too many files" in reply.json()["detail"]) == (422, True)


def test_raised_and_struck_figures_do_not_join_their_neighbours(user):
    page = "<html><p>It rose to 10<sup>6</sup> on the 2<sup>nd</sup>, by <del>5</del>7%.</p></html>"

    stored = user.get(f"/v1/documents/{upload(user, page.encode(), 'a.html')}").json()

    assert stored["text"] == "It rose to 10^6 on the 2nd, by 7%."
