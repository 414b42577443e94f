"""A Word document with real headings, lists, tables, links and page numbers."""

import io
import re
from collections.abc import Iterable
from html import escape
from typing import assert_never

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.shared import Mm

from news_agent.exports.audiences import running_text
from news_agent.exports.characters import DATE, is_right_to_left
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
    Sentence,
    Span,
    Table,
    is_lead_in,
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
from news_agent.exports.outline import contents_of
from news_agent.exports.palettes import PALETTES, Palette
from news_common.text import one_line

# Bookmarks share one series of ids, in which sources use their own numbers.
_SECTION_IDS = 1_000_000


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
    if document.logo:
        width, height = map(Mm, document.logo.fitted(45, 11))
        header = section.header.paragraphs[0].add_run()
        header.add_picture(io.BytesIO(document.logo.png), width, height)

    xml = writer.paragraph(line_of(document.kicker), "Kicker")
    xml += writer.paragraph(line_of(document.title), "Title")
    if document.question:
        xml += writer.paragraph(line_of(document.question), "Subtitle")
    xml += writer.paragraph([Sentence([Span(document.imprint, bold=True)])], "Normal")
    xml += writer.paragraph(line_of(document.dateline), "Date")
    xml += _contents(contents_of(document))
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
        self._sections = 0

    def blocks(self, blocks: Iterable[Block], style: str = "Normal", depth: int = 0) -> str:
        return "".join(self._block(block, style, depth) for block in blocks)

    def paragraph(
        self, line: Line, style: str, *, depth: int = 0, list_id: int = 0, rtl: bool = False
    ) -> str:
        layout = f'<w:pStyle w:val="{style}"/>'
        if is_lead_in(line):
            layout += "<w:keepNext/>"
        if list_id:
            layout += f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{list_id}"/></w:numPr>'
        if rtl or is_right_to_left(plain(line)):
            layout += "<w:bidi/>"
        if depth:
            layout += f'<w:ind w:left="{LIST_INDENT * depth}"/>'
        runs = "".join(map(self._inline, parts_of(line)))
        return f"<w:p><w:pPr>{layout}</w:pPr>{runs}</w:p>"

    def sources(self, document: Document) -> str:
        if not document.sources:
            return ""
        bidi = "<w:bidi/>" if is_right_to_left(document.labels.sources) else ""
        return self.paragraph(line_of(document.labels.sources), "Heading1") + "".join(
            f'<w:p><w:pPr><w:pStyle w:val="Bibliography"/>{bidi}</w:pPr>'
            f"{_bookmark(number, f'source_{number}')}{_run(f'[{number}]')}<w:r><w:tab/></w:r>"
            f"{self._inline(Span(source.title, link=source.url))}<w:r><w:br/></w:r>"
            f"{_run(document.details(source), 'Details')}</w:p>"
            for number, source in document.sources.items()
        )

    def _block(self, block: Block, style: str, depth: int) -> str:
        match block:
            case Heading():
                xml = self.paragraph(block.line, f"Heading{block.level}")
                if block.level > 1:
                    return xml
                self._sections += 1
                key = _SECTION_IDS + self._sections
                return xml.replace(
                    "</w:pPr>", f"</w:pPr>{_bookmark(key, f'section_{self._sections}')}"
                )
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
                return _run(part.text, part.name.title())
            case _:
                assert_never(part)


def _contents(names: list[str]) -> str:
    """A contents field without page numbers, which only the reader's word processor knows."""
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    field = rf'{begin}<w:r><w:instrText>TOC \o "1-1" \h \n</w:instrText></w:r>{separate}'
    return "".join(
        f'<w:p><w:pPr><w:pStyle w:val="Toc1"/>{"<w:bidi/>" * is_right_to_left(name)}</w:pPr>'
        f'{field * (number == 1)}<w:hyperlink w:anchor="section_{number}">{_run(name)}'
        f"</w:hyperlink>{end * (number == len(names))}</w:p>"
        for number, name in enumerate(names, 1)
    )


def _bookmark(key: int, name: str) -> str:
    return f'<w:bookmarkStart w:id="{key}" w:name="{name}"/><w:bookmarkEnd w:id="{key}"/>'


def _unbroken(date: re.Match[str]) -> str:
    hyphen = '</w:t><w:noBreakHyphen/><w:t xml:space="preserve">'
    return date[0].replace(" ", "\u00a0").replace("-", hyphen)


def _run(text: str, style: str = "", emphasis: str = "") -> str:
    look = (f'<w:rStyle w:val="{style}"/>' if style else "") + emphasis
    look += "<w:rtl/>" if is_right_to_left(text) else ""
    words = DATE.sub(_unbroken, escape(text))
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'
