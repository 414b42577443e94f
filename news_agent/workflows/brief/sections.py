"""The usual sections of a brief, and how to add those that a writer left out."""

import re
from collections.abc import Sequence

from news_agent.checking import CheckedText
from news_agent.checking.segments import plain_text
from news_agent.text.markdown import escape_markdown
from news_agent.text.phrases import phrase
from news_common.text import one_line

_HEADING = re.compile(r"^#{1,2} +(.+)$", re.MULTILINE)


def title(topic: str) -> str:
    return f"# {one_line(escape_markdown(topic), 120)}\n\n"


def title_of(text: str) -> str | None:
    """Read the title that a text opens with, as plain words."""
    line = text.partition("\n")[0]
    return plain_text(line.removeprefix("# ")) if line.startswith("# ") else None


def heading(key: str, language: str) -> str:
    return f"## {phrase(key, language)}\n\n"


def section_start(text: str, key: str, language: str) -> int | None:
    names = {phrase(key, language).casefold(), phrase(key, "en").casefold()}
    found = (h.start() for h in _HEADING.finditer(text) if h[1].strip("*: ").casefold() in names)
    return next(found, None)


def bullets(lines: Sequence[str]) -> str:
    return "".join(f"- {line}\n" for line in lines)


def with_opening(text: CheckedText, topic: str, language: str) -> CheckedText:
    """A weak writer gives bare paragraphs: its first becomes the summary."""
    if re.search("^##+ ", text.body, re.MULTILINE) is None:
        start = len(text.body.partition("\n")[0]) if text.body.startswith("# ") else 0
        text = insert(text, start, "\n\n" * bool(start), heading("executive_summary", language))
        opening = text.claims[0].end if text.claims else None
        if (end := text.body.find("\n\n", opening or len(text.body))) > 0:
            text = insert(text, end + 2, heading("key_findings", language))
    return text if text.body.startswith("# ") else CheckedText.join(title(topic), text)


def add_to_section(
    text: CheckedText, key: str, language: str, content: CheckedText | str, *, before: str = ""
) -> CheckedText:
    """A missing section is made, ahead of the section `before` if the text has that one."""
    start = section_start(text.body, key, language)
    if start is None:
        place = section_start(text.body, before, language) if before else None
        opening = heading(key, language)
    else:
        following = _HEADING.search(text.body, start + 1)
        place, opening = following.start() if following else None, ""
    if place is not None:
        return insert(text, place, opening, content, "\n")
    gap = "\n" * (2 - min(2, len(text.body) - len(text.body.rstrip("\n"))))
    return CheckedText.join(text, gap, opening, content)


def insert(text: CheckedText, at: int, *parts: CheckedText | str) -> CheckedText:
    """`at` lies between sentences."""
    head = [claim for claim in text.claims if (claim.start or 0) < at]
    tail = [
        claim.model_copy(update={"start": (claim.start or 0) - at, "end": (claim.end or 0) - at})
        for claim in text.claims[len(head) :]
    ]
    return CheckedText.join(
        CheckedText(body=text.body[:at], claims=head, left_out=text.left_out),
        *parts,
        CheckedText(body=text.body[at:], claims=tail, left_out=[]),
    )
