"""A 16:9 deck: one finding a slide, beside its best quote, with all the evidence in the notes."""

import io
from collections.abc import Sequence
from html import escape
from typing import Any

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.util import Pt

from news_agent.exports.characters import is_right_to_left
from news_agent.exports.document import (
    Cite,
    Document,
    Inline,
    Line,
    Mark,
    Sentence,
    Span,
    backing_of,
    cited_in,
    claims_in,
    clipped,
    line_of,
    parts_of,
    plain,
)
from news_agent.exports.office.properties import describe
from news_agent.exports.office.slide_layouts import LAYOUTS, NAMESPACES, TABLE_BOX, fill, restyle
from news_agent.exports.office.slide_tables import CELL_MARGIN, TablePart
from news_agent.exports.office.storyboard import Slide, storyboard
from news_agent.exports.options import ExportOptions
from news_agent.exports.palettes import PALETTES
from news_agent.exports.sheets import VERDICT_NAMES

_PLAIN_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_QUOTE_CHARS = 330
_SLIDE_NUMBER = (
    '<a:p><a:fld id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum">'
    "<a:t>{}</a:t></a:fld></a:p>"
)


def render(document: Document, options: ExportOptions) -> bytes:
    deck = Presentation()
    restyle(deck, PALETTES[options.theme], dark=options.theme == "dark")
    describe(deck, document)
    for number, slide in enumerate(storyboard(document, options), 1):
        page = deck.slides.add_slide(deck.slide_layouts.get_by_name(slide.layout))
        _SlideWriter(page, document).write(slide, number)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


class _SlideWriter:
    def __init__(self, page: Any, document: Document) -> None:
        self._page = page
        self._document = document

    def write(self, slide: Slide, number: int) -> None:
        evidence = self._evidence(slide)
        contents = {
            "title": [slide.title],
            "body": slide.body,
            "kicker": [line_of(slide.kicker)],
            "label": [line_of(self._document.labels.evidence)] if evidence else [],
            "evidence": evidence,
            "footer": [] if slide.layout == "Sources" else self._footer(slide),
        }
        # python-pptx leaves out footers and numbers, and an unfilled placeholder shows a prompt.
        shapes = []
        for name, place in LAYOUTS[slide.layout].items():
            if name == "number":
                text = _SLIDE_NUMBER.format(number)
            elif contents[name]:
                lines, size = place.box.fit(contents[name])
                text = "".join(self._paragraph(line, size) for line in lines)
            else:
                continue
            shapes.append(
                f"""<p:sp {NAMESPACES}><p:nvSpPr><p:cNvPr id="{len(shapes) + 2}" name="{name.title()}"/>
                <p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr>{place.reference}</p:nvPr>
                </p:nvSpPr><p:spPr/><p:txBody><a:bodyPr/>{text}</p:txBody></p:sp>"""
            )
        self._page.element.cSld.spTree[2:] = list(map(parse_xml, shapes))
        if slide.table:
            self._table(slide.table)
        if notes := self._notes(slide):
            self._page.notes_slide.notes_text_frame.text = notes

    def _evidence(self, slide: Slide) -> list[Line]:
        """Up to two quotes that back the slide; for an extract, the story that it is from."""
        entries: dict[str, list[Line]] = {}
        for claim in claims_in(slide.sentences):
            if claim.verdict != "supported":
                doubt = Sentence([Mark(claim.verdict), Span(f" {claim.reason}")])
                entries.setdefault(claim.reason, [clipped([doubt], _QUOTE_CHARS)])
            for each in claim.evidence[:1] if claim.verdict == "supported" else []:
                source = self._document.sources[each.source]
                is_extract = each.quote in claim.text
                words = source.title if is_extract else f"“{each.quote}”"
                byline = Span(self._document.byline(source), link=source.url)
                quote = clipped([Sentence([Span(words, italic=not is_extract)])], _QUOTE_CHARS)
                entries.setdefault(words, [quote, [Sentence([Cite(source.id), Span(" "), byline])]])
        lines: list[Line] = []
        box = LAYOUTS["Finding"]["evidence"].box
        for entry in entries.values():
            if not lines or box.holds([*lines, [], *entry], box.sizes[-2]):
                lines += [[], *entry] if lines else entry
        return lines

    def _footer(self, slide: Slide) -> list[Line]:
        marks = tuple(part.text for part in parts_of(slide.sentences) if isinstance(part, Mark))
        entries = [line for line in self._document.legend if line.startswith(marks)]
        entries += [
            f"[{number}] {self._document.sources[number].publisher}"
            for number in cited_in(slide.sentences)
        ]
        return [line_of("   ".join(entries))] if entries else []

    def _notes(self, slide: Slide) -> str:
        notes = []
        for claim in claims_in(slide.sentences):
            notes += [claim.text, f"{VERDICT_NAMES[claim.verdict].title()}. {claim.reason}"]
            notes += [f"“{quote}” [{number}]" for number, quote in backing_of(claim) if quote]
            notes.append("")
        for number in cited_in(slide.sentences):
            source = self._document.sources[number]
            notes.append(
                f"[{number}] {source.title}. {self._document.byline(source)}. {source.url or ''}"
            )
        return "\n".join(notes).strip()

    def _table(self, part: TablePart) -> None:
        frame = self._page.shapes.add_table(
            1, 1, Pt(TABLE_BOX.x), Pt(TABLE_BOX.y), Pt(TABLE_BOX.width), Pt(sum(part.heights))
        )
        grid = "".join(f'<a:gridCol w="{Pt(width)}"/>' for width in part.widths)
        rows = "".join(
            f'<a:tr h="{Pt(height)}">{self._cells(row, part.size, is_header=not index)}</a:tr>'
            for index, (row, height) in enumerate(zip(part.rows, part.heights, strict=True))
        )
        rtl = is_right_to_left("".join(map(plain, part.rows[0])))
        table = f"""<a:tbl {NAMESPACES}><a:tblPr firstRow="1" rtl="{rtl:d}">
            <a:tableStyleId>{_PLAIN_TABLE_STYLE}</a:tableStyleId></a:tblPr>
            <a:tblGrid>{grid}</a:tblGrid>{rows}</a:tbl>"""
        frame.table._tbl[:] = list(parse_xml(table))

    def _cells(self, row: Sequence[Line], size: int, *, is_header: bool) -> str:
        margins = " ".join(f'mar{side}="{Pt(CELL_MARGIN)}"' for side in "LRTB")
        look = "".join(f'<a:ln{side} w="0"><a:noFill/></a:ln{side}>' for side in "LR")
        look += f'<a:lnB w="9525">{fill("accent" if is_header else "rule")}</a:lnB>'
        look += fill("panel") if is_header else "<a:noFill/>"
        return "".join(
            f"<a:tc><a:txBody><a:bodyPr/>{self._paragraph(cell, size, is_header)}</a:txBody>"
            f"<a:tcPr {margins}>{look}</a:tcPr></a:tc>"
            for cell in row
        )

    def _paragraph(self, line: Line, size: int, bold: bool = False) -> str:
        direction = '<a:pPr algn="r" rtl="1"/>' if is_right_to_left(plain(line)) else ""
        runs = "".join(self._run(part, size, bold) for part in parts_of(line))
        return f'<a:p>{direction}{runs}<a:endParaRPr sz="{size * 100}"/></a:p>'

    def _run(self, part: Inline, size: float, bold: bool) -> str:
        look = inside = ""
        if isinstance(part, Span):
            look = ' b="1"' * (bold or part.bold) + ' i="1"' * part.italic
            if part.link:
                key = self._page.part.relate_to(part.link, RELATIONSHIP_TYPE.HYPERLINK, True)
                inside = f'<a:hlinkClick r:id="{key}"/>'
        else:
            size = min(size, max(size * 0.65, 12))
            look = f' b="{isinstance(part, Mark):d}"'
            inside = fill(part.verdict if isinstance(part, Mark) else "accent")
            inside += '<a:latin typeface="+mn-lt"/>'
        return (
            f'<a:r><a:rPr lang="{self._document.language}" sz="{round(size) * 100}"{look}>{inside}'
            f"</a:rPr><a:t>{escape(part.text)}</a:t></a:r>"
        )
