"""From a download to the fields of a `Page`. Runs in a worker process."""

import re
from typing import Any

import trafilatura

from mcp_tools.errors import ToolError
from mcp_tools.pages import listing, walls
from mcp_tools.pages.body import story_blocks
from mcp_tools.pages.decode import decode
from mcp_tools.pages.metadata import language_code, read_metadata
from news_common.text import one_line

_HTML_START = re.compile(rb"<(!doctype html|html|head|body)\b", re.IGNORECASE)
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/csv")
_UNTOLD_TYPES = ("", "application/octet-stream")


def parse_page(body: bytes, url: str, content_type: str, content_language: str) -> dict[str, Any]:
    media_type = content_type.partition(";")[0].strip().lower()
    if body[:1024].lstrip().startswith(b"%PDF-"):
        from mcp_tools.pages.pdf import parse_pdf  # Slow to import, and seldom needed.

        return {"url": url} | parse_pdf(body)
    if "html" in media_type or (media_type not in _TEXT_TYPES and _HTML_START.search(body[:1024])):
        return {"url": url} | parse_html(decode(body, content_type), url, content_language)
    if media_type in _TEXT_TYPES or (media_type in _UNTOLD_TYPES and b"\x00" not in body[:1024]):
        text = "\n".join(decode(body, content_type).strip().splitlines())
        if not text:
            raise ToolError("unreadable", "The page is empty.")
        title = one_line(text.partition("\n")[0].lstrip("# "), 200)
        language = language_code(content_language)
        return {"url": url, "title": title, "markdown": text, "language": language}
    kind = one_line(media_type, 60) or "binary data"
    raise ToolError("unreadable", f"It is {kind}; only HTML, plain text and PDF can be read.")


def parse_html(text: str, url: str, content_language: str = "") -> dict[str, Any]:
    # Trafilatura refuses a bare fragment.
    tree = trafilatura.load_html(text if "<html" in text[:2000].lower() else f"<html>{text}")
    if tree is None:
        raise ToolError("unreadable", "The page is empty.")
    metadata = read_metadata(tree, url, content_language)
    about = {
        "title": metadata.title,
        "publisher": metadata.publisher,
        "language": metadata.language,
    }
    blocks = story_blocks(tree, metadata.title)
    if not listing.has_story(blocks, metadata, url):
        links = listing.headlines(tree, url)
        if listing.is_listing(links, blocks, metadata, url):
            return about | {
                "kind": "listing",
                "markdown": listing.listing_markdown(links),
                "links": [{"title": title, "url": link} for link, title in links.items()],
            }
    if wall := walls.wall(blocks or [metadata.title]):
        raise ToolError("unreadable", f"The page is {wall}, not a story.")
    teaser = walls.is_teaser(tree, blocks, metadata)
    if teaser:
        blocks = [block for block in blocks if not walls.is_paywall_notice(block)]
    if not blocks:
        if teaser:
            raise ToolError("paywalled", "The story is for subscribers, and has no teaser.")
        raise ToolError("unreadable", "The page has no text of its own; it may need JavaScript.")
    return about | {
        "published": metadata.published,
        "authors": metadata.authors,
        "markdown": "\n\n".join(blocks),
        "read": "partial" if teaser else "full",
    }
