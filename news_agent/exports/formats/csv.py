"""The claims as CSV that Excel opens correctly: UTF-8 with a BOM, CRLF and ISO dates."""

import csv
import io

from news_agent.exports.document import Document
from news_agent.exports.options import ExportOptions
from news_agent.exports.sheets import Cell, claims_sheet


def render(document: Document, options: ExportOptions) -> bytes:
    sheet = claims_sheet(document)
    output = io.StringIO()
    # All quoted: where Excel splits on `;`, a bare `x;=1+1` would start a cell with a formula.
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerow(sheet.header)
    writer.writerows([_inert(cell) for cell in row] for row in sheet.rows)
    return output.getvalue().encode("utf-8-sig")


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")):
        return "'" + cell
    return cell
