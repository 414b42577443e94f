"""The text of a PDF."""

import io
from typing import Any

import pypdf

from mcp_tools.dates import known_date
from mcp_tools.errors import ToolError
from mcp_tools.pages.metadata import language_code
from news_common.text import one_line, reflowed, storable

_MOST_PAGES = 150


def parse_pdf(body: bytes) -> dict[str, Any]:
    try:
        reader = pypdf.PdfReader(io.BytesIO(body))
        pages = [page.extract_text() for page in reader.pages[:_MOST_PAGES]]
    except pypdf.errors.FileNotDecryptedError as error:
        raise ToolError("unreadable", "The PDF needs a password.") from error
    except pypdf.errors.PyPdfError as error:
        raise ToolError("unreadable", "The PDF is damaged.") from error
    text = storable("\n\n".join(filter(None, map(reflowed, pages))))
    if not text:
        raise ToolError("unreadable", "The PDF has no text; it may be a scan.")
    about = reader.metadata or pypdf.DocumentInformation()
    try:
        created = about.creation_date
    except ValueError:
        created = None
    return {
        "title": one_line(storable(str(about.title or text.partition("\n")[0])), 200),
        "authors": [one_line(storable(str(about.author)), 150)] if about.author else [],
        "published": known_date(created),
        "language": language_code(reader.root_object.get("/Lang")),
        "markdown": text,
        "read": "partial" if len(reader.pages) > _MOST_PAGES else "full",
    }
