"""How much room text needs on a slide. The reader's font is unknown, so these are upper bounds."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from news_agent.exports.document import Line, clipped, plain

# Arial needs 1.15; Noto Sans, which often stands in for it, needs 1.36.
LINE_HEIGHT = 1.38
PARAGRAPH_GAP = 0.8
BULLET_INDENT = 22
_BOLD = 1.1
_EMS = {
    **dict.fromkeys(" .,:;!|'’ijlI", 0.3),
    **dict.fromkeys('()[]-/"“”ftr', 0.42),
    **dict.fromkeys("mwMW%@—…жмфшщыюЖМФШЩЫЮ", 1.0),
}


@dataclass(frozen=True)
class Box:
    """In points. Its text is set in the first of `sizes` at which it fits."""

    x: float
    y: float
    width: float
    height: float
    sizes: tuple[int, ...] = ()
    bold: bool = False
    bullets: bool = False

    def holds(self, lines: Sequence[Line], size: int) -> bool:
        width = self.width - BULLET_INDENT * self.bullets
        texts = [text for line in lines for text in plain(line).split("\n")]
        rows = sum(rows_needed(text, width, size, self.bold) for text in texts)
        return size * (rows * LINE_HEIGHT + (len(lines) - 1) * PARAGRAPH_GAP) <= self.height

    def fit(self, lines: Sequence[Line]) -> tuple[Sequence[Line], int]:
        """Lines that are too long even in the smallest size are cut short, with an ellipsis."""
        for size in self.sizes:
            if self.holds(lines, size):
                return lines, size
        limit = min(max(len(plain(line)) for line in lines), 2000)
        while limit and not self.holds(lines, self.sizes[-1]):
            limit = limit * 9 // 10
            lines = [clipped(line, limit) for line in lines]
        return lines, self.sizes[-1]


def rows_needed(text: str, width: float, size: float, bold: bool = False) -> int:
    room = width / size / (_BOLD if bold else 1)
    rows, used = 1, 0.0
    for word in text.split(" "):
        ems = _ems(word)
        if used and used + ems > room:
            rows, used = rows + 1, 0
        # A word wider than the box breaks anywhere, and may waste a letter on each row.
        broken, ems = divmod(ems, max(room - 1, 1)) if ems > room else (0, ems)
        rows, used = rows + int(broken), used + ems + _EMS[" "]
    return rows


@lru_cache(maxsize=20_000)
def _ems(word: str) -> float:
    return sum(
        _EMS.get(char)
        or (1.05 if unicodedata.east_asian_width(char) in "WF" else 0.76 if char.isupper() else 0.6)
        for char in word
    )
