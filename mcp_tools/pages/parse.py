"""From a download to the fields of a `Page`. Runs in a worker process."""

import re
from typing import Any

from lxml.etree import ElementDefaultClassLookup, HTMLParser, ParserError
from lxml.html import HtmlElement, document_fromstring

from mcp_tools.errors import ToolError
from mcp_tools.pages import listing, walls
from mcp_tools.pages.body import story_box
from mcp_tools.pages.decode import decode
from mcp_tools.pages.markdown import has_prose, story_blocks
from mcp_tools.pages.metadata import language_code, read_metadata
from mcp_tools.pages.outline import outline
from news_common.text import one_line

_PARSER = HTMLParser(
    encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
)
# lxml.html's own parser runs Python code to choose a class for every element.
_PARSER.set_element_class_lookup(ElementDefaultClassLookup(element=HtmlElement))
_HTML_START = re.compile(rb"<(!doctype html|html|head|body)\b", re.IGNORECASE)
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/csv")
_UNTOLD_TYPES = ("", "application/octet-stream")


def parse_page(body: bytes, url: str, content_type: str, content_language: str) -> dict[str, Any]:
    media_type = content_type.partition(";")[0].strip().lower()
    if body[:1024].lstrip().startswith(b"%PDF-"):
        from mcp_tools.pages.pdf import parse_pdf  # Slow to import, and seldom needed.

        return {"url": url} | parse_pdf(body)
    if "html" in media_type or (media_type not in _TEXT_TYPES and _HTML_START.search(body[:1024])):
        return {"url": url} | _parse_tree(_tree(decode(body, content_type)), url, content_language)
    if media_type in _TEXT_TYPES or (media_type in _UNTOLD_TYPES and b"\x00" not in body[:1024]):
        text = "\n".join(decode(body, content_type).strip().splitlines())
        if not text:
            raise ToolError("unreadable", "The page is empty.")
        title = one_line(text.partition("\n")[0].lstrip("# "), 200)
        language = language_code(content_language)
        return {"url": url, "title": title, "markdown": text, "language": language}
    kind = one_line(media_type, 60) or "binary data"
    raise ToolError("unreadable", f"It is {kind}; only HTML, plain text and PDF can be read.")


def _tree(text: str) -> HtmlElement:
    try:
        return document_fromstring(text.encode(), _PARSER)
    except ParserError as error:
        raise ToolError("unreadable", "The page is empty.") from error


def _parse_tree(tree: HtmlElement, url: str, content_language: str) -> dict[str, Any]:
    metadata = read_metadata(tree, url, content_language)
    about = {
        "title": metadata.title,
        "publisher": metadata.publisher,
        "language": metadata.language,
    }
    if metadata.says_paywalled:
        walls.drop_locked_parts(tree)
    page = outline(tree)
    if not metadata.says_paywalled and not has_prose([line.text for line in page.lines()]):
        page = outline(_faded_in(tree))
    story = story_box(page, metadata.title)
    blocks = story_blocks(story, metadata.title)
    if links := listing.listed_headlines(page, story, blocks, metadata, url):
        return about | {
            "kind": "listing",
            "markdown": listing.listing_markdown(links),
            "links": [{"title": title, "url": link} for link, title in links.items()],
        }
    if not has_prose(blocks) and not metadata.says_article:
        blocks = []
    if wall := walls.wall(blocks or [metadata.title, *(line.text for line in page.lines())]):
        raise ToolError("unreadable", f"The page is {wall}, not a story.")
    teaser = walls.is_teaser(page, blocks, metadata)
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


def _faded_in(tree: HtmlElement) -> HtmlElement:
    """Some pages hide all they have until a script has laid it out."""
    for box in tree.xpath("//h1/ancestor::*[@style or @hidden]"):
        box.attrib.pop("style", "")
        box.attrib.pop("hidden", "")
    return tree


def parse_saved_page(body: bytes) -> dict[str, Any]:
    """A file in the archive, under the address that it says it came from."""
    if body.startswith(b"%PDF-"):
        return parse_page(body, "", "", "")
    tree = _tree(decode(body, ""))
    claims = tree.xpath("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    url = str(claims[0]) if claims else ""
    return {"url": url} | _parse_tree(tree, url or "https://saved.invalid/page", "")
