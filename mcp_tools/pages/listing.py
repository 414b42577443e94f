"""Tell a front or section page from a story, and collect its headlines."""

import re
from urllib.parse import urljoin, urlsplit

from lxml.html import HtmlElement

from mcp_tools.pages.metadata import Metadata
from mcp_tools.pages.text import weight
from news_common.domains import canonical_url
from news_common.text import one_line

_MOST_HEADLINES = 100
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")


def is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and bool(re.fullmatch(r"/?(index\.\w+|home/?)?", parts.path))


def headlines(tree: HtmlElement, url: str) -> dict[str, str]:
    """Titles by address, in the page's order."""
    base = tree.find(".//base[@href]")
    found: dict[str, str] = {}
    for link in tree.iterfind(".//a[@href]"):
        inner = next(link.iter(*_HEADINGS), None)
        title = one_line(" ".join((link if inner is None else inner).itertext()), 250)
        is_heading = inner is not None or next(link.iterancestors(*_HEADINGS), None) is not None
        if weight(title) < (12 if is_heading else 25) or _in_navigation(link):
            continue
        try:
            start = url if base is None else urljoin(url, base.get("href", ""))
            target = canonical_url(urljoin(start, link.get("href", "").strip()))
        except ValueError:
            continue
        if target.startswith(("http://", "https://")) and target != url and len(target) < 2000:
            if is_heading or target not in found:
                found[target] = title
            if len(found) == _MOST_HEADLINES:
                break
    return found


def has_story(blocks: list[str], metadata: Metadata, url: str) -> bool:
    """Whether the page is plainly one story, so that its links need no look."""
    return metadata.says_article and not is_front_page(url) and sum(map(weight, blocks)) > 1500


def is_listing(links: dict[str, str], blocks: list[str], metadata: Metadata, url: str) -> bool:
    titles = set(links.values())
    lines = [line.lstrip("#->* ") for block in blocks for line in block.splitlines()]
    prose = sum(weight(line) for line in lines if line not in titles)
    linked = sum(map(weight, titles))
    if is_front_page(url) and not (metadata.says_article and metadata.published):
        return len(links) >= 3 or (len(links) > 0 and prose < linked)
    if len(links) < 3:
        return False
    # Teasers are a paragraph or so under each headline; a story runs on without any.
    runs = [0]
    for line in lines:
        if line in titles:
            runs.append(0)
        else:
            runs[-1] += weight(line)
    if metadata.says_article and metadata.published:
        return len(runs) > 5 and max(runs) < 300
    if len(runs) > 3:
        return max(runs) < 600
    return len(links) >= 5 and prose < min(400, linked)


def listing_markdown(links: dict[str, str]) -> str:
    lines = []
    for url, title in links.items():
        label = re.sub(r"[\\\[\]<]", r"\\\g<0>", title)
        lines.append(f"- [{label}]({re.sub(r'[ ()<>]', lambda m: f'%{ord(m[0]):X}', url)})")
    return "\n".join(lines)


def _in_navigation(link: HtmlElement) -> bool:
    return any(
        parent.tag == "nav" or parent.getparent().tag not in ("article", "li")
        for parent in link.iterancestors("nav", "footer")
    )
