"""Drop the list of sources that a model appends: ours is made from the records."""

import re
from collections.abc import Iterable

from news_agent.text.filtering.scanning import Scanner

_HEADINGS = (
    *"source reference citation bibliograph footnote fuente referencia référence quelle".split(),
    *"fonte fonti referência bronnen źródła kaynak источник джерела المصادر स्रोत".split(),
    *"来源 來源 参考 资料来源 出典 情報源 출처".split(),
    "works cited",
)
_HEADING = re.compile(
    rf"(?:{'|'.join(_HEADINGS)})(?:[sniyи]|lar|文献|资料|来源)?(?: (?:used|cited|consulted|list))?"
    r"[*_ ]{0,4}(?:[:：]?[*_ ]{0,4}$|[:：][*_ ]{0,4}(?:\[|http|www\.|1\.))",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"[#*_ \t]{0,12}")
_HEADING_REST = re.compile(r"[^\n]{0,36}")
_LINE = re.compile(r"[^\n]{0,2000}")
_BULLET = re.compile(r"[ \t*•-]{0,8}")
_ENTRY = re.compile(r"\s*(?:$|[-*+•]\s|\d{1,3}[.)]|\\?[\[【]|<|source \d|https?:|www\.)", re.I)
_DEFINITION = re.compile(r"\[[^\]]{1,300}\]:\s*(?:\S*[/.:]\S+(?:\s+[\"'(].*)?\s*)?")
_NUMBERED = re.compile(r"\[\^?\d{1,9}\]")
_SHORTEST_TITLE = 12


class SourceLists(Scanner):
    TRIGGER = re.compile(r"(?<![^\n])[^\n]")

    def __init__(self, titles: Iterable[str]) -> None:
        super().__init__()
        self._titles = [title.lower() for title in titles if len(title) >= _SHORTEST_TITLE]
        self._in_list = False

    def rewrite(self, at: int) -> tuple[str, int]:
        if self._in_list:
            line = self.text[at : self.run(_LINE, at)]
            self._in_list = bool(_ENTRY.match(line)) or self._points_to_source(line)
        self._in_list = self._in_list or self._is_heading(at)
        if not self._in_list and not self._is_lone_entry(at):
            return self.text[at], at + 1
        end = self.run(_LINE, at)
        return "", end + (self.peek(end) == "\n")

    def _is_heading(self, at: int) -> bool:
        at = self.run(_DECORATION, at)
        if not self.starts_with(at, *_HEADINGS):
            return False
        return _HEADING.match(self.text, at, self.run(_HEADING_REST, at)) is not None

    def _is_lone_entry(self, at: int) -> bool:
        """`[1] Title, address` with no heading above it, or the definition of a link."""
        at = self.run(_BULLET, at)
        if self.peek(at) != "[":
            return False
        line = self.text[at : self.run(_LINE, at)]
        if _DEFINITION.fullmatch(line):
            return True
        return bool(_NUMBERED.match(line)) and self._points_to_source(line)

    def _points_to_source(self, line: str) -> bool:
        line = line.lower()
        return "://" in line or any(title in line for title in self._titles)
