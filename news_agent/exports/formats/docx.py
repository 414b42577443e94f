"""A Word document with real headings, lists, tables, links and page numbers."""

import io
from collections.abc import Iterable
from html import escape
from typing import assert_never

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.shared import Mm

from news_agent.exports.audiences import running_text
from news_agent.exports.characters import is_right_to_left
from news_agent.exports.columns import column_shares
from news_agent.exports.document import (
    Block,
    Bullets,
    Cite,
    Code,
    Document,
    Heading,
    Inline,
    Line,
    Mark,
    Note,
    Paragraph,
    Quote,
    Span,
    Table,
    line_of,
    parts_of,
    plain,
)
from news_agent.exports.office.properties import describe
from news_agent.exports.office.word_styles import (
    LIST_INDENT,
    NAMESPACES,
    TEXT_WIDTH,
    add_list,
    restyle,
)
from news_agent.exports.options import ExportOptions
from news_agent.exports.palettes import PALETTES, Palette
from news_common.text import one_line


def render(document: Document, options: ExportOptions) -> bytes:
    writer = _Writer(PALETTES[options.theme])
    file = writer.file
    restyle(file, PALETTES[options.theme], document.language)
    describe(file, document)
    section = file.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(24)
    footer = section.footer.paragraphs[0]
    footer.add_run(one_line(document.title, 90) + "\t")
    page = f'<w:fldSimple {NAMESPACES} w:instr="PAGE">{_run("1")}</w:fldSimple>'
    footer._p.append(parse_xml(page))

    xml = writer.paragraph(line_of(document.kicker), "Kicker")
    xml += writer.paragraph(line_of(document.title), "Title")
    if document.question:
        xml += writer.paragraph(line_of(document.question), "Subtitle")
    xml += writer.paragraph(line_of(document.dateline), "Date")
    xml += writer.blocks(running_text(document, options)) + writer.sources(document)
    file.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>"))
    output = io.BytesIO()
    file.save(output)
    return output.getvalue()


class _Writer:
    """Writes the body as XML, since python-docx has no calls for links, bookmarks or bidi."""

    def __init__(self, palette: Palette) -> None:
        self.file = docx.Document()
        self._palette = palette

    def blocks(self, blocks: Iterable[Block], style: str = "Normal", depth: int = 0) -> str:
        return "".join(self._block(block, style, depth) for block in blocks)

    def paragraph(
        self, line: Line, style: str, *, depth: int = 0, list_id: int = 0, rtl: bool = False
    ) -> str:
        layout = f'<w:pStyle w:val="{style}"/>'
        if list_id:
            layout += f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{list_id}"/></w:numPr>'
        if rtl or is_right_to_left(plain(line)):
            layout += "<w:bidi/>"
        if depth:
            layout += f'<w:ind w:left="{LIST_INDENT * depth}"/>'
        return f"<w:p><w:pPr>{layout}</w:pPr>{''.join(map(self._inline, parts_of(line)))}</w:p>"

    def sources(self, document: Document) -> str:
        if not document.sources:
            return ""
        bidi = "<w:bidi/>" if is_right_to_left(document.labels.sources) else ""
        return self.paragraph(line_of(document.labels.sources), "Heading1") + "".join(
            f'<w:p><w:pPr><w:pStyle w:val="Bibliography"/>{bidi}</w:pPr>'
            f'<w:bookmarkStart w:id="{number}" w:name="source_{number}"/>{_run(f"[{number}]")}'
            f'<w:bookmarkEnd w:id="{number}"/><w:r><w:tab/></w:r>'
            f"{self._inline(Span(source.title, link=source.url))}<w:r><w:br/></w:r>"
            f"{_run(document.details(source), 'Details')}</w:p>"
            for number, source in document.sources.items()
        )

    def _block(self, block: Block, style: str, depth: int) -> str:
        match block:
            case Heading():
                return self.paragraph(block.line, f"Heading{block.level}")
            case Paragraph():
                return self.paragraph(block.line, style, depth=depth)
            case Bullets():
                return self._list(block, depth)
            case Quote():
                return self.blocks(block.blocks, "Quote", depth + 1)
            case Table():
                return self._table(block)
            case Code():
                return "".join(self.paragraph(line_of(x), "Code") for x in block.text.split("\n"))
            case Note():
                return self.paragraph(line_of(block.text), "Note")
            case _:
                assert_never(block)

    def _list(self, bullets: Bullets, depth: int) -> str:
        list_id = add_list(self.file, self._palette, depth, bullets.first_number)
        style = "ListBullet" if bullets.first_number is None else "ListNumber"
        xml = ""
        for item in bullets.items:
            match item:
                case [Paragraph(line), *rest]:
                    xml += self.paragraph(line, style, list_id=list_id)
                case _:
                    rest = list(item)
            xml += self.blocks(rest, "ListContinue", depth + 1)
        return xml

    def _table(self, table: Table) -> str:
        widths = [int(share * TEXT_WIDTH) for share in column_shares(table)]
        rtl = is_right_to_left("".join(map(plain, table.header)))
        rows = ""
        for index, row in enumerate((table.header, *table.rows)):
            style = ("TableText" if index else "TableHeading") + "Small" * (len(row) > 7)
            cells = "".join(
                f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>'
                f"{self.paragraph(cell, style, rtl=rtl)}</w:tc>"
                for cell, width in zip(row, widths, strict=True)
            )
            repeat = "" if index else "<w:tblHeader/>"
            rows += f"<w:tr><w:trPr><w:cantSplit/>{repeat}</w:trPr>{cells}</w:tr>"
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        bidi = "<w:bidiVisual/>" if rtl else ""
        return (
            f'<w:tbl><w:tblPr><w:tblStyle w:val="ReportTable"/>{bidi}'
            f'<w:tblW w:w="{TEXT_WIDTH}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
            f'<w:tblLook w:val="0620" w:firstRow="1"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>'
            f"{rows}</w:tbl>{self.paragraph([], 'TableEnd')}"
        )

    def _inline(self, part: Inline) -> str:
        match part:
            case Span():
                style = "Hyperlink" if part.link else "InlineCode" if part.code else ""
                emphasis = "<w:b/><w:bCs/>" * part.bold + "<w:i/><w:iCs/>" * part.italic
                run = _run(part.text, style, emphasis)
                if not part.link:
                    return run
                key = self.file.part.relate_to(part.link, RELATIONSHIP_TYPE.HYPERLINK, True)
                return f'<w:hyperlink r:id="{key}">{run}</w:hyperlink>'
            case Cite():
                run = _run(part.text, "Citation")
                return f'<w:hyperlink w:anchor="source_{part.source}">{run}</w:hyperlink>'
            case Mark():
                return _run(part.text, part.verdict.title())
            case _:
                assert_never(part)


def _run(text: str, style: str = "", emphasis: str = "") -> str:
    look = (f'<w:rStyle w:val="{style}"/>' if style else "") + emphasis
    look += "<w:rtl/>" if is_right_to_left(text) else ""
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'
