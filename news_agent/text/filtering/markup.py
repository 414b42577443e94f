"""Rewrite brackets and tags.

Every square bracket that comes out is written whole: a citation of a known source, a link to a
known address, or a few plain words. Any other becomes a parenthesis.
"""

import re
from collections.abc import Set

from news_agent.text.citations import cite, parse_citation
from news_agent.text.filtering.addresses import LONGEST_URL, URL_OPENERS, KnownUrls, escape_url
from news_agent.text.filtering.scanning import Scanner
from news_agent.text.marks import MARK_NAMES

_SQUARE = re.compile(r"(?P<open>[\[【［])|(?P<close>[\]】］])|\n")
_ROUND = re.compile(r"(?P<open>\()|(?P<close>\))|\n")
_ANGLE = re.compile(r"(?P<open><)|(?P<close>>)|\n\n")
_LONGEST_LABEL = 300
_PLAIN_WORDS = re.compile(r"(?!.*www\.)(?=.*[^\W\d_]|[.… ]+$)(?:[^\W_]|[ .,'’…-])+", re.IGNORECASE)
_TARGET = re.compile(r"\s*<?([^\s<>]*)>?(?:\s+[\"'].*)?\s*")
_YEARS = re.compile(r"(?:1[5-9]|20)\d\d(?:[-–, ]{1,3}\d{2,4})*")
_MARK_WORDS = {mark.strip("[]") for mark in MARK_NAMES} | {"supported", "unsure", "verified"}
_NO_MARKUP = str.maketrans("[]【】［］<>", "()()()‹›", "\\")


def is_mark(inside: str) -> bool:
    return inside.strip(" *_\\").lower() in _MARK_WORDS


class Markup(Scanner):
    TRIGGER = re.compile(r"[\[\]【】［］<!(\\]")

    def __init__(self, source_ids: Set[int], urls: KnownUrls) -> None:
        super().__init__()
        self._source_ids = sorted(source_ids)
        self._urls = urls

    def rewrite(self, at: int) -> tuple[str, int]:
        match self.text[at]:
            case "[" | "【" | "［":
                return self._bracket(at)
            case "!":
                return self._image(at)
            case "<":
                return self._tag(at)
            case "(":
                return self._parenthesis(at)
            case "\\":
                return ("" if self.peek(at + 1) in ("[", "]") else "\\"), at + 1
            case _:
                target = self._target(at + 1)
                return ")", target[1] if target else at + 1

    def _bracket(self, at: int) -> tuple[str, int]:
        close = self.closing(_SQUARE, at, _LONGEST_LABEL)
        if close is None:
            return "(", at + 1
        inside, end = self.text[at + 1 : close].rstrip("\\"), close + 1
        target = self._target(end)
        if (citation := self._citation(inside)) is not None:
            return citation, target[1] if target else end
        if target:
            return self._link(inside, target[0]), target[1]
        if (reference_end := self._reference(end)) is not None:
            return self._filtered(inside), reference_end
        if _PLAIN_WORDS.fullmatch(inside):
            return f"[{inside}]", end
        if inside.startswith("[") or inside.lower().startswith(URL_OPENERS):
            return self._filtered(inside), end
        inside = self._filtered(inside)
        return (f"({inside})" if inside else ""), end

    def _citation(self, inside: str) -> str | None:
        """What stands for a citation or a mark; None for anything else."""
        if is_mark(inside):
            return ""
        if (ranges := parse_citation(inside)) is None:
            return None
        known = [i for ids in ranges for i in self._source_ids if i in ids]
        if not known and _YEARS.fullmatch(inside):
            return f"({inside})"
        return cite(dict.fromkeys(known))

    def _link(self, label: str, target: str) -> str:
        words = self._filtered(label)
        url = self._urls.find(target)
        if url is None or not words or "[" in label:
            return words
        words = words.translate(_NO_MARKUP)
        if any(opener in words.lower() for opener in (*URL_OPENERS, "://")):
            return escape_url(url)
        return f"[{words}]({escape_url(url)})"

    def _filtered(self, inside: str) -> str:
        return Markup(set(self._source_ids), self._urls).feed(inside, last=True)

    def _target(self, at: int) -> tuple[str, int] | None:
        """The address in the parentheses of a link, and their end."""
        if self.peek(at) != "(" or (close := self.closing(_ROUND, at, LONGEST_URL)) is None:
            return None
        inside = self.text[at + 1 : close]
        if target := _TARGET.fullmatch(inside.strip()):
            return target[1], close + 1
        return (inside, close + 1) if "://" in inside else None

    def _reference(self, at: int) -> int | None:
        """The end of the second half of `[label][name]`."""
        if self.peek(at) != "[" or (close := self.closing(_SQUARE, at, _LONGEST_LABEL)) is None:
            return None
        return close + 1 if self._citation(self.text[at + 1 : close]) is None else None

    def _image(self, at: int) -> tuple[str, int]:
        close = self.closing(_SQUARE, at + 1, _LONGEST_LABEL) if self.peek(at + 1) == "[" else None
        if close is not None:
            if target := self._target(close + 1):
                return "", target[1]
            if (end := self._reference(close + 1)) is not None:
                return "", end
        return "!", at + 1

    def _tag(self, at: int) -> tuple[str, int]:
        following = self.peek(at + 1)
        if not following.isascii() or not (following.isalpha() or following in ("/", "!", "?")):
            return "<", at + 1
        close = self.closing(_ANGLE, at, LONGEST_URL)
        if close is None:
            return "<", at + 1
        inside = self.text[at + 1 : close]
        if url := self._urls.find(inside):
            return escape_url(url), close + 1
        return (" " if inside.lower().strip(" /") == "br" else ""), close + 1

    def _parenthesis(self, at: int) -> tuple[str, int]:
        if self.starts_with(at + 1, "source", *URL_OPENERS):
            close = self.closing(_ROUND, at, LONGEST_URL)
            if close is not None:
                inside = self.text[at + 1 : close]
                if (citation := self._citation(inside)) is not None:
                    return citation, close + 1
                is_address = inside.lower().startswith(URL_OPENERS) and " " not in inside
                if is_address and not self._urls.find(inside):
                    return "", close + 1
        return "(", at + 1
