"""Read a CSV file the way a spreadsheet, or a person, saved it."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from news_common.files import ConfigError

Columns = Mapping[str, Sequence[str]]
"""Each field, with the headings that mean it, best first, in lower case and without spaces."""

_LINES_ABOVE_HEADER = 30
csv.field_size_limit(2**31 - 1)


@lru_cache(maxsize=1024)
def _folded(heading: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"\([^()]*\)", "", heading)).casefold()


def locate(headings: Iterable[str], columns: Columns) -> dict[str, int]:
    """Find the position of each field that has a heading."""
    folded = [_folded(heading) for heading in headings]
    return {
        field: folded.index(name)
        for field, names in columns.items()
        for name in reversed(names)
        if name in folded
    }


def read_table(
    lines: Iterable[str],
    source: str,
    columns: Columns,
    *,
    required: set[str],
    needs: str,
    others: str | None = None,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row by field, after its place ("file, line 7") for messages.

    With `others`, a field of that name holds the cells of the remaining columns, by heading.
    """
    lines = iter(lines)
    top = list(itertools.islice(lines, _LINES_ABOVE_HEADER))
    above, delimiter, headings = _find_header(top, columns)
    positions = locate(headings, columns)
    if not required <= positions.keys():
        raise ConfigError(f"{source}: found no header row. It needs {needs}.")
    folded = [_folded(heading) for heading in headings]
    for position in positions.values():
        if folded.count(folded[position]) > 1:
            raise ConfigError(f"{source}: two columns are called {headings[position].strip()!r}.")
    rows = csv.reader(
        itertools.chain(top[above:], lines), delimiter=delimiter, skipinitialspace=True
    )
    while True:
        first_line = rows.line_num
        place = f"{source}, line {above + first_line + 1}"
        if (row := next(rows, None)) is None:
            return
        cells = [cell.strip() for cell in row]
        filled = [cell for cell in cells if cell]
        is_note = len(filled) == 1 and cells[0].startswith("#")
        if not filled or is_note or [_folded(cell[:40]) for cell in cells] == folded:
            continue
        if any(cells[len(headings) :]):
            raise ConfigError(
                f"{place}: {len(cells)} values under {len(headings)} headings. "
                f"Put quotes around a value that holds {delimiter!r}."
            )
        if rows.line_num - first_line > 1 and _swallowed_rows(row, delimiter, len(headings)):
            raise ConfigError(f"{place}: a quote is opened and not closed.")
        cells += [""] * (len(headings) - len(cells))
        fields: dict[str, Any] = {field: cells[position] for field, position in positions.items()}
        if others:
            fields[others] = {
                h: cells[n] for n, h in enumerate(headings) if n not in positions.values()
            }
        yield place, fields


def _find_header(lines: list[str], columns: Columns) -> tuple[int, str, list[str]]:
    """Find the first line that names several fields, or else the widest that names one.

    A title such as "Summary" also names a field.
    """
    best: tuple[int, str, list[str]] = 0, "", []
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            headings = next(csv.reader([line[:5000]], delimiter=delimiter, skipinitialspace=True))
            named = len(locate(headings, columns))
            if named > 1:
                return number, delimiter, headings
            if named and sum(map(bool, headings)) > sum(map(bool, best[2])):
                best = number, delimiter, headings
    return best


def _swallowed_rows(row: list[str], delimiter: str, width: int) -> bool:
    """Whether a value of many lines is really the rows below it, each as wide as the header."""
    return any(
        len(later := cell.rstrip("\n").split("\n")[1:]) > 0
        and (cell.endswith("\n") and cell is row[-1])
        and all(line.count(delimiter) == width - 1 for line in later)
        for cell in row
    )
