"""Remove bare addresses that no source gave, and part what earlier removals have joined."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

from news_agent.text.filtering.scanning import Scanner

URL_OPENERS = ("http://", "https://", "ftp://", "www.", "mailto:")
LONGEST_URL = 2000

_URL = re.compile(rf"[^\s<>\"`|\[\]\u3000-\u303f\uff00-\uff65]{{0,{LONGEST_URL}}}")
_PREFIX = re.compile(r"(?:https?://)?(?:www\.)?", re.IGNORECASE)
_ENTITY = re.compile(r"#?\w{0,32}")
_HARMLESS_ENTITIES = frozenset("amp lt gt quot apos nbsp mdash ndash #39".split())
_BRACKET_OPENS_LINE = re.compile(r"[\s>*+\d.)-]*\[[^\]]*\]")
_REMEMBERED = 400


def escape_url(url: str) -> str:
    """So that it ends neither a Markdown link nor a table's cell."""
    return quote(url, safe="%/:?#@!$&+,;=~", errors="replace")


class KnownUrls:
    def __init__(self, urls: Iterable[str]) -> None:
        self._urls = {self._key(url): url if "://" in url else f"https://{url}" for url in urls}

    def find(self, written: str) -> str | None:
        """The address on record, though the scheme, `www.` or a last slash may differ."""
        url = self._urls.get(self._key(written))
        return url if url and url.lower().startswith(("http://", "https://")) else None

    @staticmethod
    def _key(url: str) -> str:
        host, _, path = _PREFIX.sub("", unquote(url), count=1).partition("/")
        return f"{host.lower()}/{path}".rstrip("/")


class Addresses(Scanner):
    """Runs after `Markup`, so `](` before a known address is the only link left."""

    TRIGGER = re.compile(r"(?<![A-Za-z0-9])[hHwWfFmM]|[:&]|(?<=\])\(|(?<=<)\S")

    def __init__(self, urls: KnownUrls) -> None:
        super().__init__()
        self._urls = urls
        self._line = ""

    def write(self, text: str) -> None:
        super().write(text)
        self._line = (self._line + text).rpartition("\n")[2][-_REMEMBERED:]

    def rewrite(self, at: int) -> tuple[str, int]:
        if self.starts_with(at, *URL_OPENERS, "://"):
            return self._address(at)
        character = self.text[at]
        if character == "(" and self._line.endswith("]"):
            end = self.run(_URL, at + 1)
            target, closed, _ = self.text[at + 1 : end].partition(")")
            is_image = self._line.rpartition("[")[0].endswith("!")
            if closed and self._urls.find(target) and not is_image:
                return f"({target})", at + len(target) + 2
            return " (", at + 1
        # `[3]: address` at the start of a line would turn every `[3]` into a link.
        defines = character == ":" and _BRACKET_OPENS_LINE.fullmatch(self._line)
        gap = " " if defines or self._line.endswith("<") else ""
        if character == "&":
            end = self.run(_ENTITY, at + 1)
            name = self.text[at + 1 : end]
            if self.peek(end) == ";" and name[:1].islower() | name.startswith("#"):
                character = "&" if name in _HARMLESS_ENTITIES else "&amp;"
        return gap + character, at + 1

    def _address(self, at: int) -> tuple[str, int]:
        url = self.text[at : self.run(_URL, at)]
        unopened = url.count(")") - url.count("(")
        end = len(url)
        while url[end - 1] in ".,;:!?*_~'’”»…" or (url[end - 1] == ")" and unopened > 0):
            unopened -= url[end - 1] == ")"
            end -= 1
        url = url[:end]
        if not self._urls.find(url):
            return "", at + end
        return (f" {url}" if self._line.endswith("<") else url), at + end
