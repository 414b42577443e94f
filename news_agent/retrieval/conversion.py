"""Turn a user's file into text. This runs in a worker process."""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import PurePosixPath

import mammoth
import pypdf
from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from news_agent.contract.documents import DocumentFormat
from news_agent.contract.errors import ErrorCode, NewsAgentError
from news_agent.retrieval.uploads import Converted, FileLimits
from news_common.files import ConfigError, decode_text
from news_common.text import reflowed, storable

_FORMATS = "Send text, Markdown, HTML, PDF or Word (.docx)."
_DECLARED: dict[str, DocumentFormat] = {
    **dict.fromkeys((".txt", "text/plain"), "txt"),
    **dict.fromkeys((".md", ".markdown", "text/markdown"), "md"),
    **dict.fromkeys((".html", ".htm", ".xhtml", "text/html", "application/xhtml+xml"), "html"),
    **dict.fromkeys((".pdf", "application/pdf"), "pdf"),
    ".docx": "docx",
}
_HTML_OPENING = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)\b", re.I | re.S
)
_UNSEEN = "head, title, script, style, noscript, template, svg, nav, del, s, strike, [hidden]"
# Only structure is kept, so that a quote is the words that a reader sees.
_PLAIN = ["a", "img", "video", "b", "strong", "i", "em", "code", "blockquote"]
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def convert(content: bytes, name: str, media_type: str, limits: FileLimits) -> bytes:
    """Return a `Converted` as JSON, or raise a `NewsAgentError` that says what is wrong."""
    declared = _DECLARED.get(PurePosixPath(name).suffix.lower()) or _DECLARED.get(media_type)
    converted = _by_content(content, limits, declared)
    if not any(map(str.isalnum, converted.text)):
        raise _unreadable("The file has no text. If it holds only pictures, run OCR on it first.")
    limits.require_characters(len(converted.text))
    return converted.model_dump_json().encode()


def _by_content(content: bytes, limits: FileLimits, declared: DocumentFormat | None) -> Converted:
    """Choose the reader by what the file holds. Its name decides only among kinds of text."""
    opening = content[:1024]
    if opening.lstrip().startswith(b"%PDF-") or (declared == "pdf" and b"%PDF-" in opening):
        return _pdf(content, limits)
    if opening.startswith(b"PK\x03\x04"):
        return _word(content, limits)
    if opening.startswith(b"\xd0\xcf\x11\xe0"):
        raise _unsupported("This Office file is in an old format, or has a password.")
    if opening.startswith(b"{\\rtf"):
        raise _unsupported("This is an RTF file.")
    if declared in ("pdf", "docx"):
        raise _unreadable(f"The file is not the {declared.upper()} that it is said to be.")
    if declared == "html":
        return _html(content)
    try:
        text = storable(decode_text(content, "the file"))
    except ConfigError as error:
        raise _unsupported(str(error)[0].upper() + str(error)[1:]) from None
    if declared != "md" and _HTML_OPENING.match(text):
        return _html(text)
    return Converted(
        format=declared or "txt", text="\n".join(map(str.rstrip, text.split("\n"))).strip()
    )


def _pdf(content: bytes, limits: FileLimits) -> Converted:
    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        limits.require_pages(len(reader.pages))
        pages = (page.extract_text() for page in reader.pages)
        text, starts = _joined(pages, limits)
        title = str(reader.metadata.title or "") if reader.metadata else ""
    except pypdf.errors.FileNotDecryptedError:
        raise _unreadable("The PDF needs a password. Save a copy without one.") from None
    except pypdf.errors.PyPdfError:
        raise _unreadable("The PDF is damaged.") from None
    if not starts:
        raise _unreadable("The PDF has no text, so it is probably a scan. Run OCR on it first.")
    return Converted(
        format="pdf", title=storable(title), text=text, pages=len(reader.pages), page_starts=starts
    )


def _joined(pages: Iterable[str], limits: FileLimits) -> tuple[str, list[tuple[int, int]]]:
    """Join pages, and note where each starts. A sentence that runs over a break stays whole."""
    text, starts = "", []
    for number, page in enumerate(pages, 1):
        lines = storable(page).translate(_LIGATURES).strip().splitlines()
        for edge in (0, -1):
            if lines and lines[edge].strip() == str(number):
                del lines[edge]
        if own := reflowed("\n".join(lines)):
            runs_on = own[0].islower() and not text.endswith((".", "!", "?"))
            text += "" if not text else " " if runs_on else "\n\n"
            starts.append((len(text), number))
            text += own
            limits.require_characters(len(text))
    return text, starts


def _word(content: bytes, limits: FileLimits) -> Converted:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
        # No part is ever unpacked beyond the size that it declares.
        limits.require_unpacked(sum(part.file_size for part in parts))
        if not any(part.filename.startswith("word/") for part in parts):
            raise _unsupported("This archive is not a Word document.")
        page = mammoth.convert_to_html(
            io.BytesIO(content), convert_image=lambda _: [], include_embedded_style_map=False
        )
    except zipfile.BadZipFile:
        raise _unreadable("The Word file is damaged.") from None
    return _html(page.value).model_copy(update={"format": "docx"})


def _html(markup: bytes | str) -> Converted:
    soup = BeautifulSoup(markup, "lxml")
    title = soup.title.get_text() if soup.title else ""
    for element in soup.select(f"{_UNSEEN}, a[href^='#footnote-ref'], a[href^='#endnote-ref']"):
        element.decompose()
    for raised in soup.select("sup"):
        # Or "10" and a raised "6" would read as 106.
        if raised.get_text()[:1].isdigit():
            raised.insert_before("^")
    text = MarkdownConverter(
        strip=_PLAIN,
        heading_style="atx",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        table_infer_header=True,
        wrap=True,
        wrap_width=None,
    ).convert_soup(soup)
    return Converted(format="html", title=storable(title), text=storable(text).strip())


def _unreadable(message: str) -> NewsAgentError:
    return NewsAgentError(ErrorCode.INVALID_REQUEST, message)


def _unsupported(message: str) -> NewsAgentError:
    return NewsAgentError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, f"{message} {_FORMATS}")
