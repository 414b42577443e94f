"""Add slides and their notes to a deck.

python-pptx's own calls copy placeholders that we replace, and search the whole package for each
notes page's name. For a deck of a hundred slides that is most of the time.
"""

from html import escape
from typing import Any

from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.slide import CT_NotesSlide
from pptx.parts.slide import NotesSlidePart

from news_agent.exports.office.slide_layouts import NAMESPACES, LayoutName


def add_slide(deck: Any, layout: LayoutName) -> Any:
    key, slide = deck.part.add_slide(deck.slide_layouts.get_by_name(layout))
    deck.slides.element.add_sldId(key)
    return slide


def add_notes(deck: Any, slide: Any, lines: list[str]) -> None:
    text = "".join(f"<a:p><a:r><a:t>{escape(line)}</a:t></a:r></a:p>" for line in lines)
    shapes = (
        (2, "Slide Image", 'type="sldImg" idx="2"', ""),
        (3, "Notes", 'type="body" idx="3"', f"<p:txBody><a:bodyPr/>{text}</p:txBody>"),
    )
    page = CT_NotesSlide.new()
    page.cSld.spTree.extend(
        parse_xml(
            f"""<p:sp {NAMESPACES}><p:nvSpPr><p:cNvPr id="{number}" name="{name}"/><p:cNvSpPr/>
            <p:nvPr><p:ph {place}/></p:nvPr></p:nvSpPr><p:spPr/>{body}</p:sp>"""
        )
        for number, name, place, body in shapes
    )
    name = PackURI(f"/ppt/notesSlides/notesSlide{slide.part.partname.idx}.xml")
    part = NotesSlidePart(name, CONTENT_TYPE.PML_NOTES_SLIDE, deck.part.package, page)
    part.relate_to(deck.part.notes_master_part, RELATIONSHIP_TYPE.NOTES_MASTER)
    part.relate_to(slide.part, RELATIONSHIP_TYPE.SLIDE)
    slide.part.relate_to(part, RELATIONSHIP_TYPE.NOTES_SLIDE)
