"""Find the articles in search results that are only text."""

import re

_URL = re.compile(r"https?://(?:[^\s<>\"'()\[\]]|\([^\s<>\"()]{0,100}\)){1,2000}")
_LINK = re.compile(r"\[([^\[\]\n]{1,300})\]\((?=https?://)")
_BULLET = re.compile(r"(?:#{1,6}|[-*•]|\d{1,3}[.)])\s+")
_LABELLED = re.compile(r"([A-Za-z][A-Za-z _]{1,20})\*{0,2}:\*{0,2}(?!//)\s*(.*)")
_RULE = re.compile(r"[-=_*]{3,}")
_NOTHING_FOUND = re.compile(
    r"\b(no|0|zero) (\w+ ){0,3}(results?|articles?|news|matches|stories)\b|nothing (was )?found",
    re.IGNORECASE,
)
_FAILURE = re.compile(
    r"\W{0,5}((\w+ ){0,2}(error|exception|failed)( occurred)?[:.]|error \w+ing\b"
    r"|an (\w+ )?error occurred|(failed|unable) to |could not )",
    re.IGNORECASE,
)
_AROUND_A_LINK = " -–—|:()<>*"
_FIELDS = {
    "title": "title", "headline": "title",
    "url": "url", "link": "url",
    "source": "publisher", "publisher": "publisher",
    "date": "published", "published": "published", "published date": "published",
    "published at": "published",
    "snippet": "snippet", "summary": "snippet", "content": "snippet", "description": "snippet",
}  # fmt: skip


def reports_failure(text: str) -> bool:
    """Simple servers return their errors as ordinary text."""
    return len(text) < 500 and "\n\n" not in text and bool(_FAILURE.match(text))


def reports_nothing(text: str) -> bool:
    return not text or (len(text) < 200 and bool(_NOTHING_FOUND.search(text)))


def articles_in(text: str) -> list[dict[str, str]]:
    """An article is a paragraph with a link, or one of several in a paragraph with more."""
    articles: list[dict[str, str]] = []
    waiting: list[str] = []
    for paragraph in re.split(r"\n[ \t\r]*\n", text):
        lines = [line.strip() for line in paragraph.splitlines()]
        lines = [line for line in lines if line and not _RULE.fullmatch(line)]
        if _URL.search(paragraph):
            articles += [_article(group) for group in _groups(waiting + lines)]
            waiting = []
        elif lines and (_BULLET.match(lines[0]) or _field(lines[0])[0] == "title"):
            waiting = lines
        elif waiting:
            waiting += lines
        elif articles and "snippet" not in articles[-1]:
            articles[-1]["snippet"] = " ".join(_field(line)[1] for line in lines)
    return [article for article in articles if "url" in article]


def _groups(lines: list[str]) -> list[list[str]]:
    linked = [n for n, line in enumerate(lines) if _URL.search(line)]
    labelled = [n for n in linked if _field(lines[n])[0] == "url"]
    linked = labelled or linked
    # Every entry has its link as far down as the first has.
    lead = next((n for n in range(linked[0], -1, -1) if _starts_entry(lines[n])), 0)
    starts = [n - (linked[0] - lead) for n in linked]
    titled = [n for n, line in enumerate(lines) if _starts_entry(line)]
    if len(titled) == len(linked):
        starts = titled
    return [lines[a:b] for a, b in zip(starts, [*starts[1:], len(lines)], strict=True)]


def _starts_entry(line: str) -> bool:
    name = _field(line)[0]
    return name == "title" or (not name and bool(_BULLET.match(line)))


def _field(line: str) -> tuple[str | None, str]:
    bullet = _BULLET.match(line)
    text = line[bullet.end() if bullet else 0 :].strip("* ")
    labelled = _LABELLED.match(text)
    if labelled and (name := _FIELDS.get(labelled[1].lower().replace("_", " ").strip())):
        return name, labelled[2]
    return None, text


def _article(lines: list[str]) -> dict[str, str]:
    article: dict[str, str] = {}
    prose: list[str] = []
    for name, text in map(_field, lines):
        if name != "snippet" and "url" not in article and (url := _URL.search(text)):
            article["url"] = url[0].rstrip(".,;")
            before, after = text[: url.start()], text[url.end() :]
            if link := _LINK.search(text):
                article.setdefault("title", link[1])
                before = ""
            parts = before.strip(_AROUND_A_LINK), after.lstrip(_AROUND_A_LINK + ".")
            prose += filter(None, parts)
        elif name and name != "snippet":
            article.setdefault(name, text)
        else:
            prose.append(text)
    if prose and "title" not in article:
        article["title"] = prose.pop(0)
    if prose:
        article["snippet"] = " ".join(prose)
    return article
