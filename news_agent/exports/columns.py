"""Share the width of a table among its columns."""

from rich.cells import cell_len

from news_agent.exports.document import Table, plain

_NARROWEST, _WIDEST = 7, 40


def column_shares(table: Table) -> list[float]:
    """By the length of their text, within bounds; they add up to 1."""
    widths = [
        min(max(_NARROWEST, *(cell_len(plain(cell)) + 2 for cell in column)), _WIDEST) ** 0.75
        for column in zip(table.header, *table.rows, strict=True)
    ]
    return [width / sum(widths) for width in widths]
