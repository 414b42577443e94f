"""An Excel workbook: the claims, the sources, and a sheet for each table."""

import io
import re
from datetime import date
from functools import cache
from math import ceil
from typing import Any

from rich.cells import cell_len
from xlsxwriter import Workbook

from news_agent.contract.files import Theme
from news_agent.exports.document import Document
from news_agent.exports.options import ExportOptions
from news_agent.exports.palettes import PALETTES
from news_agent.exports.sheets import (
    Cell,
    Link,
    Sheet,
    about_sheet,
    claims_sheet,
    sources_sheet,
    table_sheets,
)
from news_agent.text.marks import MARK_NAMES
from news_common.text import one_line

_WIDEST_COLUMN = 52
_PRINTED_WIDTH = 190
_LINE_POINTS = 14
_TALLEST_ROW = 409
_FIRST_YEAR = 1900  # Excel has no earlier dates.
_NAME_CHARS = 27  # Of Excel's 31; the rest may be needed for a number.
_VERDICTS = {"supported": "supported", "unsupported": "unsupported", "unconfirmed": "unsure"}
_VERDICTS |= MARK_NAMES
# Only what Excel can show just as it was written.
_NUMBER = re.compile(
    r"([$€£]?)(-?(?:0|[1-9][0-9]{0,11}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}))(\.[0-9]{1,3})?(%?)"
)


def render(document: Document, options: ExportOptions) -> bytes:
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as workbook:
        names = {"author": document.author, "company": document.organisation}
        workbook.set_properties({"title": document.title, "created": document.date, **names})
        writer = _Writer(workbook, options.theme, document)
        for sheet in (claims_sheet(document), sources_sheet(document), *table_sheets(document)):
            writer.add(sheet)
        about = writer.add(about_sheet(document))
        if logo := document.logo:
            scale = logo.fitted(240, 80)[0] / logo.width
            picture = {"image_data": io.BytesIO(logo.png), "x_scale": scale, "y_scale": scale}
            about.insert_image("D2", "logo.png", picture)
    return output.getvalue()


class _Writer:
    def __init__(self, workbook: Any, theme: Theme, document: Document) -> None:
        self._workbook = workbook
        # Cells stay light: spreadsheets draw links and new text in colours of their own.
        self._palette = PALETTES["light"]
        self._banner = "#" + (self._palette.accent if theme == "light" else PALETTES[theme].paper)
        # Elsewhere a comma may be the decimal sign.
        self._reads_numbers = document.language in ("en", "zh", "ja", "ko")
        self._names = {"history"}  # Excel keeps it for itself.
        self._format = cache(self._new_format)

    def add(self, sheet: Sheet) -> Any:
        page = self._workbook.add_worksheet(self._free_name(sheet.name))
        widths = [
            min(
                max(cell_len(name) + 5, *(_width(row[column]) for row in sheet.rows), 0),
                _WIDEST_COLUMN,
            )
            for column, name in enumerate(sheet.header)
        ]
        heading = self._format("paper", bold=True, bg_color=self._banner, valign="vcenter")
        for column, (name, width) in enumerate(zip(sheet.header, widths, strict=True)):
            page.set_column(column, column, width)
            page.write_string(0, column, name, heading)
        page.set_row(0, 26)
        for number, row in enumerate(sheet.rows, 1):
            lines = max(ceil(_width(cell) / _WIDEST_COLUMN) if cell else 1 for cell in row)
            page.set_row(number, min(max(lines, 1) * _LINE_POINTS + 6, _TALLEST_ROW))
            for column, cell in enumerate(row):
                self._write(page, number, column, cell)
        page.freeze_panes(1, 0)
        page.autofilter(0, 0, len(sheet.rows), len(sheet.header) - 1)
        page.hide_gridlines(2)
        page.set_landscape()
        page.fit_to_pages(ceil(sum(widths) / _PRINTED_WIDTH), 0)
        page.repeat_rows(0)
        return page

    def _write(self, page: Any, row: int, column: int, cell: Cell) -> None:
        if isinstance(cell, Link):
            page.write_url(row, column, cell.url, self._format("accent", underline=1))
        elif isinstance(cell, date) and cell.year < _FIRST_YEAR:
            page.write_string(row, column, cell.isoformat(), self._format())
        elif isinstance(cell, date):
            page.write_datetime(
                row, column, cell, self._format(num_format="yyyy-mm-dd", align="left")
            )
        elif isinstance(cell, int):
            page.write_number(row, column, cell, self._format(align="left"))
        elif not cell:
            page.write_blank(row, column, None, self._format())
        elif self._reads_numbers and (number := _NUMBER.fullmatch(cell)):
            currency, whole, decimals, percent = number.groups("")
            value = float(whole.replace(",", "") + decimals + ("e-2" if percent else ""))
            digits = ("#,##0" if "," in whole else "0") + re.sub("[0-9]", "0", decimals)
            shown = (f'"{currency}"' if currency else "") + digits + percent
            page.write_number(row, column, value, self._format(num_format=shown, align="left"))
        elif cell in _VERDICTS:
            page.write_string(row, column, cell, self._format(_VERDICTS[cell], bold=True))
        else:
            page.write_string(row, column, cell, self._format())

    def _new_format(self, colour: str = "ink", **properties: object) -> Any:
        base = {
            "font_name": "Arial",
            "font_size": 10,
            "font_color": "#" + self._palette.of(colour),
            "bottom": 1,
            "bottom_color": "#" + self._palette.rule,
            "valign": "top",
            "text_wrap": True,
        }
        return self._workbook.add_format(base | properties)

    def _free_name(self, wanted: str) -> str:
        # Excel counts UTF-16 units.
        allowed = " ".join(re.sub(r"[\[\]:*?/\\'\U00010000-\U0010ffff]", " ", wanted).split())
        name = stem = one_line(allowed, _NAME_CHARS) or "Table"
        copies = 1
        while name.lower() in self._names:
            copies += 1
            name = f"{stem} {copies}"
        self._names.add(name.lower())
        return name


def _width(cell: Cell) -> int:
    return cell_len(str(cell or "")) * 11 // 10 + 2
