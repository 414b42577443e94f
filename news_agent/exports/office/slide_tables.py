"""Break a table into parts that each fit a slide."""

from collections.abc import Sequence
from dataclasses import dataclass

from news_agent.exports.columns import column_shares
from news_agent.exports.document import Line, Table, plain
from news_agent.exports.office.fitting import LINE_HEIGHT, Box, rows_needed
from news_agent.exports.office.slide_layouts import TABLE_BOX

CELL_MARGIN = 6
_TALLEST_HEADER = 70


@dataclass(frozen=True)
class TablePart:
    """Its first row is the header. Lengths are in points."""

    rows: Sequence[Sequence[Line]]
    heights: Sequence[float]
    widths: Sequence[float]
    size: int


def table_parts(table: Table) -> list[TablePart]:
    widths = [share * TABLE_BOX.width for share in column_shares(table)]
    size = 14 if len(widths) <= 5 else 12 if len(widths) <= 8 else 9
    header, header_height = _fitted(table.header, widths, size, _TALLEST_HEADER)
    parts = [([header], [header_height])]
    for row in table.rows:
        cells, height = _fitted(row, widths, size, TABLE_BOX.height - header_height)
        if sum(parts[-1][1]) + height > TABLE_BOX.height:
            parts.append(([header], [header_height]))
        parts[-1][0].append(cells)
        parts[-1][1].append(height)
    return [TablePart(rows, heights, widths, size) for rows, heights in parts]


def _fitted(
    row: Sequence[Line], widths: Sequence[float], size: int, tallest: float
) -> tuple[list[Line], float]:
    cells, most = [], 1
    for cell, width in zip(row, widths, strict=True):
        box = Box(
            0, 0, max(width - 2 * CELL_MARGIN, size), tallest - 2 * CELL_MARGIN, (size,), True
        )
        (line,), _ = box.fit([cell])
        cells.append(line)
        most = max(most, rows_needed(plain(line), box.width, size, box.bold))
    return cells, min(most * size * LINE_HEIGHT + 2 * CELL_MARGIN, tallest)
