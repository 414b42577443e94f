"""Tell a front or section page from a story, and collect its headlines."""

import re
from urllib.parse import urljoin, urlsplit

from lxml.html import HtmlElement

from mcp_tools.pages.metadata import Metadata
from mcp_tools.pages.outline import Box
from mcp_tools.pages.text import weight
from news_common.domains import canonical_url
from news_common.text import one_line

_MOST_HEADLINES = 100
_LONG_STORY = 1500
_LONG_TEASER = 600
_LINKED_HEADINGS = "(//h2 | //h3)[(.//a or ancestor::a) and not(ancestor::aside)]"
_HEADINGS = ("h1", "h2", "h3", "h4", "h5")


def _is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and bool(re.fullmatch(r"/?(index\.\w+|home/?)?", parts.path))


def _headlines(tree: HtmlElement, url: str) -> dict[str, str]:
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


def listed_headlines(
    page: Box, story: Box, blocks: list[str], metadata: Metadata, url: str
) -> dict[str, str]:
    """Titles by address when the page is a list of other stories; else nothing."""
    tree, prose = page.element, sum(map(weight, blocks))
    front = _is_front_page(url)
    if metadata.says_article and prose > (_LONG_STORY if front else 0):
        return {}
    links = _headlines(tree, url)
    linked = sum(map(weight, links.values()))
    if front:
        return links if len(links) >= (8 if prose > _LONG_STORY else 3) or prose < linked else {}
    if prose and tree.xpath("//article//h1[not(.//a)]"):
        return {}
    # Teasers are a paragraph or so under each headline; a story runs on without any.
    inside = _text_after_headlines(story, links)
    if len(inside) >= 3 and max(inside) < _LONG_TEASER and prose < sum(inside) * 1.5:
        return links
    if prose > _LONG_TEASER:
        return {}
    # With no text of its own, a few links are more likely the frame around a script's work.
    if len(links) < 5 and len(tree.xpath(_LINKED_HEADINGS)) < 3:
        return {}
    aside = sum(weight(link.text_content()) for link in tree.xpath("//aside//a"))
    one_of_many = sum(size * 2 > prose for size in _text_after_headlines(page, links)) > 3
    return links if prose < (linked - aside) * 2 or (one_of_many and not aside) else {}


def _text_after_headlines(box: Box, links: dict[str, str]) -> list[int]:
    titles, sizes = set(links.values()), []
    for line in box.lines():
        if line.text in titles:
            sizes.append(0)
        elif sizes:
            sizes[-1] += line.size - line.linked
    return sizes


def listing_markdown(links: dict[str, str]) -> str:
    lines = []
    for url, title in links.items():
        label = re.sub(r"[\\\[\]<]", r"\\\g<0>", title)
        lines.append(f"- [{label}]({re.sub(r'[ ()<>]', lambda m: f'%{ord(m[0]):X}', url)})")
    return "\n".join(lines)


def _in_navigation(link: HtmlElement) -> bool:
    return next(link.iterancestors("nav", "footer"), None) is not None
