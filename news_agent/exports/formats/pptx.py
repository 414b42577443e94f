"""A 16:9 deck: one finding a slide, beside its quotes, with all the evidence in the notes."""

import io
from collections.abc import Sequence
from html import escape
from itertools import chain, zip_longest
from typing import Any

from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.util import Pt

from news_agent.contract.answers import Claim
from news_agent.exports.characters import is_right_to_left
from news_agent.exports.document import (
    Cite,
    Document,
    Inline,
    Line,
    Mark,
    Sentence,
    Span,
    cited_in,
    claims_in,
    clipped,
    line_of,
    parts_of,
    plain,
)
from news_agent.exports.logos import Logo
from news_agent.exports.office.pages import add_notes, add_slide
from news_agent.exports.office.properties import describe
from news_agent.exports.office.slide_layouts import (
    LAYOUTS,
    NAMESPACES,
    TABLE_BOX,
    fill,
    gap_after,
    placeholder,
    restyle,
    slide_number,
)
from news_agent.exports.office.slide_tables import CELL_MARGIN, TablePart
from news_agent.exports.office.storyboard import Slide, storyboard
from news_agent.exports.options import ExportOptions
from news_agent.exports.palettes import PALETTES, colour_name
from news_agent.text.marks import described, mark

_PLAIN_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
_QUOTE_CHARS = 330
_EDGES = ' ."“”'


def render(document: Document, options: ExportOptions) -> bytes:
    deck = Presentation()
    restyle(deck, PALETTES[options.theme], dark=options.theme == "dark")
    describe(deck, document)
    for number, slide in enumerate(storyboard(document, options), 1):
        page = add_slide(deck, slide.layout)
        _SlideWriter(page, document).write(slide, number)
        if document.logo and number == 1:
            _add_logo(page, document.logo, is_cover=slide.layout == "Title Slide")
        if notes := _notes(slide, document):
            add_notes(deck, page, notes)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


def _add_logo(page: Any, logo: Logo, *, is_cover: bool) -> None:
    width, height = logo.fitted(180, 56) if is_cover else logo.fitted(120, 26)
    right, top = (876, 40) if is_cover else (926, 6)
    page.shapes.add_picture(io.BytesIO(logo.png), Pt(right - width), Pt(top), Pt(width), Pt(height))


def _notes(slide: Slide, document: Document) -> list[str]:
    notes = []
    for claim in claims_in(slide.sentences):
        grounds = mark("ruled", document.language) if claim.review else claim.reason
        notes += [claim.text, f"{described(claim).capitalize()}. {grounds}"]
        notes += [f"“{each.quote}” [{each.source}]" for each in claim.evidence]
        notes.append("")
    for source in map(document.sources.__getitem__, cited_in(slide.sentences)):
        notes.append(f"[{source.id}] {source.title} ({document.byline(source)}) {source.url or ''}")
    return notes


class _SlideWriter:
    def __init__(self, page: Any, document: Document) -> None:
        self._page = page
        self._document = document

    def write(self, slide: Slide, number: int) -> None:
        evidence = self._evidence(slide) if "evidence" in LAYOUTS[slide.layout] else []
        contents = {
            "title": [slide.title],
            "body": slide.body,
            "kicker": [line_of(slide.kicker)],
            "label": [line_of(self._document.labels.evidence)] if evidence else [],
            "evidence": evidence,
            "footer": [] if slide.layout == "Sources" else self._footer(slide),
        }
        # python-pptx leaves out footers and numbers, and an unfilled placeholder shows a prompt.
        shapes: list[str] = []
        for name, place in LAYOUTS[slide.layout].items():
            if name == "number":
                text = slide_number(str(number))
            elif contents[name]:
                lines, size = place.box.fit(contents[name])
                text = "".join(self._paragraph(line, size, gap=size) for line in lines[:-1])
                text += self._paragraph(lines[-1], size)
            else:
                continue
            shapes.append(placeholder(len(shapes) + 2, name, place, "<a:bodyPr/>" + text))
        self._page.element.cSld.spTree[2:] = list(map(parse_xml, shapes))
        if slide.table:
            self._table(slide.table)

    def _evidence(self, slide: Slide) -> list[Line]:
        """As much as the panel holds, starting with one entry for each claim."""
        entries = [self._entries(claim) for claim in claims_in(slide.sentences)]
        box = LAYOUTS["Finding"]["evidence"].box
        shown: list[Line] = []
        for entry in chain(*zip_longest(*entries)):
            if entry and entry not in shown and (not shown or box.holds([*shown, entry], 13)):
                shown.append(entry)
        return shown

    def _entries(self, claim: Claim) -> list[Line]:
        if claim.verdict != "supported":
            doubt = Sentence([*self._document.marks(claim)[1:], Span(f" {claim.reason}")])
            return [clipped([doubt], _QUOTE_CHARS)]
        entries: list[Line] = []
        for each in claim.evidence:
            source = self._document.sources[each.source]
            # A quote that is the sentence itself would only repeat it.
            is_extract = each.quote.strip(_EDGES) in claim.text
            words = Span(source.title) if is_extract else Span(f"“{each.quote}”", italic=True)
            byline = Span(self._document.credit(each), link=source.url)
            credit = Sentence([Span("\n"), Cite(source.id), Span(" "), byline])
            entries.append([*clipped([Sentence([words])], _QUOTE_CHARS), credit])
        return entries

    def _footer(self, slide: Slide) -> list[Line]:
        entries = self._document.legend_for(slide.sentences)
        entries += [
            f"[{number}] {self._document.sources[number].publisher}"
            for number in cited_in(slide.sentences)
        ]
        return [line_of("   ".join(entries))] if entries else []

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
            f"<a:tc><a:txBody><a:bodyPr/>{self._paragraph(cell, size, bold=is_header)}</a:txBody>"
            f"<a:tcPr {margins}>{look}</a:tcPr></a:tc>"
            for cell in row
        )

    def _paragraph(self, line: Line, size: int, *, gap: int = 0, bold: bool = False) -> str:
        direction = ' algn="r" rtl="1"' if is_right_to_left(plain(line)) else ""
        runs = "".join(self._run(part, size, bold) for part in parts_of(line))
        # Without this, an empty cell would be as tall as 18-point text.
        end = f'<a:endParaRPr sz="{size * 100}"/>'
        return f"<a:p><a:pPr{direction}>{gap_after(gap)}</a:pPr>{runs}{end}</a:p>"

    def _run(self, part: Inline, size: int, bold: bool) -> str:
        if part.text == "\n":
            return f'<a:br><a:rPr sz="{size * 100}"/></a:br>'
        look = inside = ""
        if isinstance(part, Span):
            look = ' b="1"' * (bold or part.bold) + ' i="1"' * part.italic
            if part.link:
                key = self._page.part.relate_to(part.link, RELATIONSHIP_TYPE.HYPERLINK, True)
                inside = f'<a:hlinkClick r:id="{key}"/>'
        else:
            size = min(size, max(size * 2 // 3, 12))
            look = f' b="{isinstance(part, Mark):d}"'
            inside = fill(colour_name(part.name) if isinstance(part, Mark) else "accent")
            inside += '<a:latin typeface="+mn-lt"/>'
        return (
            f'<a:r><a:rPr lang="{self._document.language}" sz="{size * 100}"{look}>{inside}'
            f"</a:rPr><a:t>{escape(part.text)}</a:t></a:r>"
        )
