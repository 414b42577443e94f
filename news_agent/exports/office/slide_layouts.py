"""The theme, master and layouts of a deck, so that it can be edited and restyled like any other."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from news_agent.exports.office.fitting import BULLET_INDENT, PARAGRAPH_GAP, Box
from news_agent.exports.palettes import Palette

NAMESPACES = nsdecls("a", "p", "r")
WIDTH, HEIGHT = 960, 540
LayoutName = Literal[
    "Title Slide", "Title and Content", "Finding", "Statement", "Title Only", "Sources"
]
# The palette's colours by their names in the theme.
COLOURS = {
    "ink": "tx1",
    "muted": "tx2",
    "panel": "bg2",
    "accent": "accent1",
    "unsure": "accent2",
    "unsupported": "accent3",
    "rule": "accent4",
}


@dataclass(frozen=True)
class Place:
    """A placeholder."""

    kind: str
    index: int
    box: Box
    colour: str = "ink"
    anchor: str = "t"
    caps: bool = False


def _kicker(width: int, x: int = 54, y: int = 34) -> Place:
    return Place("body", 13, Box(x, y, width, 20, (12, 10), bold=True), "accent", caps=True)


def _footer(width: int) -> Place:
    return Place("ftr", 11, Box(54, 494, width, 30, (10, 9)), "muted", "ctr")


_NUMBER = Place("sldNum", 12, Box(876, 494, 50, 30, (10,)), "muted", "ctr")
_EVIDENCE = Box(668, 62, 258, 420, (16, 14, 13, 12))
_WIDE = {
    "title": Place("title", 0, Box(54, 56, 852, 68, (28, 24, 20, 16), bold=True)),
    "kicker": _kicker(852),
    "footer": _footer(810),
    "number": _NUMBER,
}
_BESIDE_EVIDENCE = {
    "kicker": _kicker(546),
    "label": Place("body", 14, Box(668, 34, 258, 20, (12,), bold=True), "accent", caps=True),
    "evidence": Place("body", 15, _EVIDENCE),
    "footer": _footer(546),
    "number": _NUMBER,
}
LAYOUTS: dict[LayoutName, dict[str, Place]] = {
    "Title Slide": {
        "title": Place(
            "ctrTitle", 0, Box(84, 110, 792, 210, (44, 38, 32, 26), bold=True), anchor="b"
        ),
        "body": Place("subTitle", 1, Box(84, 362, 792, 120, (18, 16, 14)), "muted"),
        "kicker": _kicker(792, 84, 60),
    },
    "Title and Content": _WIDE
    | {"body": Place("body", 1, Box(54, 132, 852, 352, (24, 22, 20, 18, 16, 14), bullets=True))},
    "Finding": _BESIDE_EVIDENCE
    | {
        "title": Place("title", 0, Box(54, 56, 546, 84, (28, 24, 22, 20), bold=True)),
        "body": Place("body", 1, Box(54, 150, 546, 334, (20, 18, 16, 14), bullets=True)),
    },
    "Statement": _BESIDE_EVIDENCE
    | {
        "title": Place(
            "title", 0, Box(54, 70, 546, 400, (30, 26, 24, 20, 18, 16), bold=True), anchor="ctr"
        ),
        "evidence": Place("body", 15, _EVIDENCE, anchor="ctr"),
    },
    "Title Only": _WIDE,
    "Sources": _WIDE | {"body": Place("body", 1, Box(54, 120, 852, 364, (14, 12, 11)))},
}
TABLE_BOX = Box(54, 132, 852, 352)
_PANEL = (Box(636, 0, 324, HEIGHT), "panel")
_EDGE = (Box(0, 0, 8, HEIGHT), "accent")
_DECOR: dict[LayoutName, list[tuple[Box, str]]] = {
    "Title Slide": [(Box(0, 0, 24, HEIGHT), "accent"), (Box(84, 338, 72, 3), "accent")],
    "Finding": [_EDGE, _PANEL],
    "Statement": [_EDGE, _PANEL],
}
_TYPES = {"Title Slide": "title", "Title and Content": "obj", "Title Only": "titleOnly"}


def restyle(deck: Any, palette: Palette, *, dark: bool) -> None:
    """Turns python-pptx's 4:3 template into ours."""
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    del deck.element.find(qn("p:sldSz")).attrib["type"]
    master = deck.slide_master
    _set_theme(master, palette, dark)
    basics = {k: v for k, v in LAYOUTS["Title and Content"].items() if k != "kicker"}
    _set_shapes(master, basics, [])
    for layout in list(deck.slide_layouts)[len(LAYOUTS) :]:
        deck.slide_layouts.remove(layout)
    for layout, (name, places) in zip(deck.slide_layouts, LAYOUTS.items(), strict=True):
        layout.name = name
        layout.element.set("type", _TYPES.get(name, "cust"))
        _set_shapes(layout, places, _DECOR.get(name, [_EDGE]))


def fill(colour: str) -> str:
    return f'<a:solidFill><a:schemeClr val="{COLOURS[colour]}"/></a:solidFill>'


def gap_after(size: float) -> str:
    return f'<a:spcAft><a:spcPts val="{int(size * PARAGRAPH_GAP * 100)}"/></a:spcAft>'


def slide_number(shown: str) -> str:
    field = 'id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"'
    return f"<a:p><a:fld {field}><a:t>{shown}</a:t></a:fld></a:p>"


def placeholder(number: int, name: str, place: Place, text: str, geometry: str = "") -> str:
    index = f' idx="{place.index}"' if place.index else ""
    return f"""<p:sp {NAMESPACES}><p:nvSpPr><p:cNvPr id="{number}" name="{name.title()}"/>
        <p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
        <p:nvPr><p:ph type="{place.kind}"{index}/></p:nvPr></p:nvSpPr>
        <p:spPr>{geometry}</p:spPr><p:txBody>{text}</p:txBody></p:sp>"""


def _set_theme(master: Any, palette: Palette, dark: bool) -> None:
    text, ground = ("lt", "dk") if dark else ("dk", "lt")
    mapping = {"tx1": f"{text}1", "bg1": f"{ground}1", "tx2": f"{text}2", "bg2": f"{ground}2"}
    master.element.find(qn("p:clrMap")).attrib.update(mapping)
    colours = {mapping.get(key, key): palette.of(name) for name, key in COLOURS.items()}
    colours |= {f"{ground}1": palette.paper, "hlink": palette.accent, "folHlink": palette.accent}
    part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = part.blob.decode()
    for key, colour in colours.items():
        xml = re.sub(
            f"(?s)<a:{key}>.*?</a:{key}>", f'<a:{key}><a:srgbClr val="{colour}"/></a:{key}>', xml
        )
    # The first is the font of headings, the second that of the text.
    for face in ("Georgia", "Arial"):
        xml = xml.replace('<a:latin typeface="Calibri"', f'<a:latin typeface="{face}"', 1)
    part.blob = xml.encode()


def _set_shapes(page: Any, places: dict[str, Place], decor: list[tuple[Box, str]]) -> None:
    shapes = [
        f"""<p:sp {NAMESPACES}><p:nvSpPr><p:cNvPr id="{number}" name="Decoration {number}"/>
        <p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>
        <p:spPr>{_geometry(box)}{fill(colour)}<a:ln><a:noFill/></a:ln></p:spPr></p:sp>"""
        for number, (box, colour) in enumerate(decor, 20)
    ]
    shapes += [_definition(number, *named) for number, named in enumerate(places.items(), 2)]
    # The first two children describe the tree itself.
    page.element.cSld.spTree[2:] = list(map(parse_xml, shapes))


def _definition(number: int, name: str, place: Place) -> str:
    box = place.box
    indent = Pt(BULLET_INDENT * box.bullets)
    bullet = (
        '<a:buClr><a:schemeClr val="accent1"/></a:buClr><a:buChar char="•"/>'
        if box.bullets
        else "<a:buNone/>"
    )
    caps = ' cap="all"' if place.caps else ""
    is_number = place is _NUMBER
    prompt = (
        slide_number("‹#›") if is_number else f"<a:p><a:r><a:t>{name.title()}</a:t></a:r></a:p>"
    )
    text = f"""<a:bodyPr lIns="0" tIns="0" rIns="0" bIns="0" anchor="{place.anchor}">
        <a:normAutofit/></a:bodyPr><a:lstStyle>
        <a:lvl1pPr marL="{indent}" indent="{-indent}" algn="{"r" if is_number else "l"}">
        <a:spcBef><a:spcPts val="0"/></a:spcBef>{gap_after(box.sizes[-1] * box.bullets)}{bullet}
        <a:defRPr sz="{box.sizes[0] * 100}" b="{box.bold:d}"{caps}>{fill(place.colour)}</a:defRPr>
        </a:lvl1pPr></a:lstStyle>{prompt}"""
    return placeholder(number, name, place, text, _geometry(box))


def _geometry(box: Box) -> str:
    return f"""<a:xfrm><a:off x="{Pt(box.x)}" y="{Pt(box.y)}"/>
        <a:ext cx="{Pt(box.width)}" cy="{Pt(box.height)}"/></a:xfrm>
        <a:prstGeom prst="rect"><a:avLst/></a:prstGeom>"""
