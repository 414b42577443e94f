"""Tell a front or section page from a story, and collect a page's links."""

import re
from collections import defaultdict
from urllib.parse import urljoin, urlsplit

from lxml.etree import iterwalk
from lxml.html import HtmlElement

from mcp_tools.pages.metadata import Metadata
from mcp_tools.pages.text import HEADINGS, text_of, weight
from news_common.domains import canonical_url, site_of
from news_common.text import one_line

_MOST_HEADLINES = 100
_LINE_MARKER = re.compile(r"^\s*(?:[#>-]+|\d+\.) ")
_MOST_STORY_LINKS = 25
_LONG_STORY = 1500
_LONG_SUMMARY = 700
_FRAME = ("head", "aside")


def listed_headlines(tree: HtmlElement, metadata: Metadata, url: str) -> dict[str, str]:
    """Return titles by address when the page is a list of other stories, or else nothing."""
    is_front = _is_front_page(url)
    if metadata.says_live or (metadata.says_article and not is_front):
        return {}
    headlines = _headlines(tree, url)
    links: dict[str, str] = {}
    for title, target in headlines.values():
        if len(links) < _MOST_HEADLINES:
            links.setdefault(target, title)
    if not links:
        return {}
    own, *summaries = _text_between(tree, set(headlines))
    longest, linked = max([own, *summaries]), sum(map(weight, links.values()))
    if is_front:
        is_story = longest > _LONG_STORY and (metadata.says_article or len(links) < 8)
        return {} if is_story or (len(links) < 3 and longest > linked) else links
    # A summary is a paragraph or so under each headline; a story runs on without any.
    if longest > _LONG_SUMMARY or sum(site_of(link) == site_of(url) for link in links) < 3:
        return {}
    has_own_text = own > 150 and own > max(summaries, default=0)
    is_story = bool(tree.xpath("//article[not(.//article)]//h1[not(.//a)]/following::p[1]"))
    if is_story and (has_own_text or _has_closed_story(tree, set(headlines))):
        return {}
    if sum(size * 4 > longest > 0 for size in summaries) >= 3 and own < sum(summaries):
        return links
    # With no text of its own, a few links are more likely the frame around a script's work.
    in_headings = sum(map(_is_heading, headlines))
    is_many = len(summaries) >= 5 or (len(summaries) >= 3 and in_headings >= 3)
    return links if is_many and not has_own_text and longest < linked else {}


def links_by_line(tree: HtmlElement) -> dict[str, list[HtmlElement]]:
    """Group a page's links by the text of the paragraph or item that they stand in."""
    by_line = defaultdict[HtmlElement, list[HtmlElement]](list)
    for link in tree.iterfind(".//a[@href]"):
        line = next(link.iterancestors("p", "li", "div", "td", *HEADINGS), None)
        if line is not None and next(line.iterdescendants("p", "li", "div"), None) is None:
            by_line[line].append(link)
    return {text_of(line): links for line, links in by_line.items()}


def story_links(
    tree: HtmlElement, lines: dict[str, list[HtmlElement]], story: str, url: str
) -> dict[str, str]:
    """Return the words of the first links in the lines that the `story` has, by address."""
    base = _base(tree, url)
    kept = {_LINE_MARKER.sub("", line) for line in story.splitlines() if line}
    found: dict[str, str] = {}
    for link in (link for line, links in lines.items() if line in kept for link in links):
        if (words := text_of(link)) and (target := _target(url, base, link.get("href"))):
            found.setdefault(target, one_line(words, 250))
        if len(found) == _MOST_STORY_LINKS:
            break
    return found


def listing_markdown(links: dict[str, str]) -> str:
    lines = []
    for url, title in links.items():
        label = re.sub(r"[\\\[\]<]", r"\\\g<0>", title)
        lines.append(f"- [{label}]({re.sub(r'[ ()<>]', lambda m: f'%{ord(m[0]):X}', url)})")
    return "\n".join(lines)


def _is_front_page(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.query and bool(re.fullmatch(r"/?(index\.\w+|home/?)?", parts.path))


def _headlines(tree: HtmlElement, url: str) -> dict[HtmlElement, tuple[str, str]]:
    """Find the links that are a line of their own, each with its title and address."""
    base = _base(tree, url)
    found = {}
    for link in tree.iterfind(".//a[@href]"):
        title = one_line(" ".join(next(link.iter(*HEADINGS), link).itertext()), 250)
        if weight(title) < (12 if _is_heading(link) else 25):
            continue
        line = link.getparent()
        is_in_sentence = line.tag == "p" and len(text_of(line)) > len(title) * 1.5
        if not is_in_sentence and (target := _target(url, base, link.get("href"))):
            found[link] = title, target
    return found


def _is_heading(link: HtmlElement) -> bool:
    return any(True for _ in (*link.iter(*HEADINGS), *link.iterancestors(*HEADINGS)))


def _base(tree: HtmlElement, url: str) -> str:
    stated = tree.xpath("string(head/base/@href)")
    return (stated and _target("", url, stated)) or url


def _target(page: str, base: str, href: str) -> str | None:
    """Resolve a link, unless it leads off the web or back to the `page`."""
    try:
        target = canonical_url(urljoin(base, href.strip()))
    except ValueError:
        return None
    is_usable = target.startswith(("http://", "https://")) and len(target) < 2000
    return target if is_usable and target != page else None


def _text_between(tree: HtmlElement, headlines: set[HtmlElement]) -> list[int]:
    """Weigh the unlinked text that follows the page's own heading, and then each headline."""
    sizes, current = [0], 0
    walk = iterwalk(tree, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            text = element.tail
        elif element.tag in (*_FRAME, "a", "h1") and element.find(".//h1") is None:
            if element.tag in ("a", "h1") and not headlines.isdisjoint(element.iter("a")):
                current = len(sizes)
                sizes.append(0)
            elif element.tag == "h1":
                current = 0
            walk.skip_subtree()
            continue
        else:
            text = element.text
        if text:
            sizes[current] += weight(text.strip())
    return sizes


def _has_closed_story(tree: HtmlElement, headlines: set[HtmlElement]) -> bool:
    """Whether the page's heading is in an article with paragraphs and none of the headlines."""
    stories = tree.xpath("//article[.//h1][.//p]")
    return any(headlines.isdisjoint(story.iter("a")) for story in stories)
