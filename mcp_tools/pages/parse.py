"""From a download to the fields of a `Page`. Runs in a worker process."""

import re
from typing import Any
from urllib.parse import urljoin

from lxml.etree import ElementDefaultClassLookup, HTMLParser, ParserError, _Element
from lxml.html import HtmlElement, document_fromstring
from trafilatura import bare_extraction
from trafilatura.settings import Document, Extractor
from w3lib.encoding import html_to_unicode

from mcp_tools.errors import ToolError
from mcp_tools.pages import furniture, listing, live_blog, markup, walls
from mcp_tools.pages.markdown import has_prose, story_blocks
from mcp_tools.pages.metadata import Metadata, language_code, read_metadata
from mcp_tools.pages.text import HEADINGS, length_of, prose_in, text_of
from news_common.domains import canonical_url
from news_common.text import one_line

_PARSER = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_PARSER.set_element_class_lookup(ElementDefaultClassLookup(element=HtmlElement))
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))  # lxml refuses to store them.
_REFRESH = re.compile(r"\s*(\d{1,6})[\d.]*\s*[;, ]\s*(?:url\s*=)?(.+)", re.IGNORECASE | re.DOTALL)
_LONGEST_STUB = 300
_HTML_START = re.compile(rb"<(!doctype html|html|head|body)\b", re.IGNORECASE)
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/csv")
_UNTOLD_TYPES = ("", "application/octet-stream")


def parse_page(body: bytes, url: str, content_type: str, content_language: str) -> dict[str, Any]:
    """Return the fields of a `Page`, or only `moved_to` for a page that leads to another."""
    media_type = content_type.partition(";")[0].strip().lower()
    if body[:1024].lstrip().startswith(b"%PDF-"):
        from mcp_tools.pages.pdf import parse_pdf  # Slow to import, and seldom needed.

        return {"url": url} | parse_pdf(body)
    if "html" in media_type or (media_type not in _TEXT_TYPES and _HTML_START.search(body[:1024])):
        tree = _tree(_decode(body, content_type, url))
        if target := _moved_to(tree, url):
            return {"moved_to": target}
        return {"url": url} | _parse_tree(tree, url, content_language)
    if media_type in _TEXT_TYPES or (media_type in _UNTOLD_TYPES and b"\x00" not in body[:1024]):
        text = "\n".join(_decode(body, content_type, url).strip().splitlines())
        if not text:
            raise ToolError("unreadable", "The page is empty.")
        title = one_line(text.partition("\n")[0].lstrip("# "), 200)
        language = language_code(content_language)
        return {"url": url, "title": title, "markdown": text, "language": language}
    kind = one_line(media_type, 60) or "binary data"
    raise ToolError("unreadable", f"It is {kind}; only HTML, plain text and PDF can be read.")


def _decode(body: bytes, content_type: str, url: str) -> str:
    return html_to_unicode(content_type, body, url=url or None)[1]


def _tree(text: str) -> HtmlElement:
    try:
        return document_fromstring(text.encode().translate(None, _CONTROLS), _PARSER)
    except ParserError as error:
        raise ToolError("unreadable", "The page is empty.") from error


def _moved_to(tree: HtmlElement, url: str) -> str | None:
    """Return where a `<meta>` refresh leads, unless it only reloads or later leaves a story."""
    for tag in tree.iterfind(".//meta[@http-equiv]"):
        if tag.get("http-equiv", "").strip().lower() != "refresh":
            continue
        if not (refresh := _REFRESH.fullmatch(tag.get("content", ""))):
            continue
        try:
            target = canonical_url(urljoin(url, refresh[2].strip("'\" ")))
        except ValueError:
            continue
        is_at_once = int(refresh[1]) <= 1 and next(tag.iterancestors("noscript"), None) is None
        is_stub = int(refresh[1]) <= 30 and prose_in(tree) < _LONGEST_STUB
        if target != url and (is_at_once or is_stub):
            return target
    return None


def _parse_tree(tree: HtmlElement, url: str, content_language: str) -> dict[str, Any]:
    metadata = read_metadata(tree, url, content_language)
    about = {
        "title": metadata.title,
        "publisher": metadata.publisher,
        "language": metadata.language,
    }
    if metadata.says_paywalled:
        walls.drop_locked_parts(tree)
    markup.drop_unread(tree)
    if links := listing.listed_headlines(tree, metadata, url):
        return about | {
            "kind": "listing",
            "markdown": listing.listing_markdown(links),
            "links": _records(links),
        }
    headings = [metadata.title, *map(text_of, tree.iter("h1"))]
    lines = _lines(tree)
    story = _story(tree, metadata, url)
    links_in = listing.links_by_line(tree)
    linked = {line: sum(map(length_of, links)) for line, links in links_in.items()}
    blocks = story_blocks(story, metadata.title, linked)
    if not has_prose(blocks) and not metadata.says_article:
        blocks = []
    if wall := walls.wall(blocks or [metadata.title, *lines]):
        raise ToolError("unreadable", f"The page is {wall}, not a story.")
    if not metadata.says_article and walls.is_error_page(headings, blocks):
        raise ToolError("unreadable", "The page is an error notice, not a story.")
    teaser = walls.is_teaser(lines, blocks, metadata)
    if teaser:
        blocks = [block for block in blocks if not walls.is_paywall_notice(block)]
    if not blocks:
        if teaser:
            raise ToolError("paywalled", "The story is for subscribers, and has no teaser.")
        raise ToolError("unreadable", "The page has no text of its own; it may need JavaScript.")
    text = "\n\n".join(blocks)
    return about | {
        "published": metadata.published,
        "authors": metadata.authors,
        "markdown": text,
        "read": "partial" if teaser else "full",
        "links": _records(listing.story_links(tree, links_in, text, url)),
    }


def _story(tree: HtmlElement, metadata: Metadata, url: str) -> _Element:
    """Extract the story with trafilatura, after putting right what it would misread."""
    if not live_blog.join_posts(tree, says_live=metadata.says_live):
        furniture.drop_later_stories(tree, metadata.title)
        furniture.drop_teasers(tree, url)
    markup.keep_values(tree)
    furniture.drop_furniture(tree)
    options = Extractor(comments=False)
    # Below this size trafilatura falls back on all the page's text, which would bury a news flash.
    own_text = prose_in(tree) or length_of(tree)
    options.min_extracted_size = min(options.min_extracted_size, own_text // 3)
    document = bare_extraction(tree, options=options)
    return document.body if isinstance(document, Document) else tree.makeelement("body")


def _lines(tree: HtmlElement) -> list[str]:
    """Return the page's headings and runs of text, whether or not they are the story's."""
    runs = (box for box in tree.iter("div") if (box.text or "").strip() and len(box) < 5)
    return [text_of(line) for line in (*tree.iter("p", *HEADINGS), *runs)]


def _records(links: dict[str, str]) -> list[dict[str, str]]:
    return [{"title": title, "url": url} for url, title in links.items()]


def parse_saved_page(body: bytes) -> dict[str, Any]:
    """Parse a file in the archive, under the address that it says it came from."""
    if body.startswith(b"%PDF-"):
        return parse_page(body, "", "", "")
    tree = _tree(_decode(body, "", ""))
    claims = tree.xpath("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    url = str(claims[0]) if claims else ""
    return {"url": url} | _parse_tree(tree, url or "https://saved.invalid/page", "")
