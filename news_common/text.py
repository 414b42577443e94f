"""Make text from users, pages and models safe to store and send."""

import re


def is_storable(text: str) -> bool:
    """Tell whether text is free of NUL, which PostgreSQL refuses, and of lone surrogates."""
    try:
        return b"\x00" not in text.encode()
    except UnicodeEncodeError:
        return False


def storable(text: str) -> str:
    """Drop NUL, join surrogate pairs and replace the halves that are left."""
    if is_storable(text):
        return text
    return text.replace("\x00", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def one_line(text: str, limit: int) -> str:
    """Collapse white space and cut to `limit` characters, at a word where there is one."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut) + "…"


def reflowed(page: str) -> str:
    """Join the lines of a PDF's page. A line well short of the margin ends a paragraph."""
    lines = [" ".join(line.split()) for line in page.splitlines()]
    margin = max(map(len, lines), default=0)
    text = "".join(
        line + ("\n\n" if len(line) < margin * 0.7 else "" if line.endswith("-") else " ")
        for line in lines
    )
    return re.sub(r" ?\n{2,}", "\n\n", text).strip()
