"""The styles of a Word export. All formatting lives here, so a reader can restyle the file."""

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from news_agent.exports.palettes import Palette

NAMESPACES = nsdecls("w", "r")
# Lengths are in twentieths of a point.
TEXT_WIDTH = 9184
LIST_INDENT = 340
_LANGUAGE_SLOTS = dict.fromkeys(("ar", "fa", "he", "ur"), "w:bidi") | dict.fromkeys(
    ("zh", "ja", "ko"), "w:eastAsia"
)


def restyle(file: Document, palette: Palette, language: str) -> None:
    """Replaces the 160 styles of python-docx's template, and its lists, with our own."""
    styles = parse_xml(f"<w:styles {NAMESPACES}>{_styles(palette, language)}</w:styles>")
    file.styles.element[:] = list(styles)
    file.part.numbering_part.element[:] = []
    for key, relation in list(file.part.rels.items()):
        if relation.reltype.endswith("stylesWithEffects"):
            del file.part.rels[key]
    settings = file.settings.element
    for setting in settings.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")
    if palette.paper != "FFFFFF":
        file.element.insert(0, parse_xml(f'<w:background {NAMESPACES} w:color="{palette.paper}"/>'))
        settings.find(qn("w:zoom")).addnext(parse_xml(f"<w:displayBackgroundShape {NAMESPACES}/>"))


def add_list(file: Document, palette: Palette, depth: int, first_number: int | None) -> int:
    """Each list has a definition of its own, so that its numbers start afresh."""
    numbering = file.part.numbering_part.element
    number = len(numbering) // 2 + 1
    kind, sign = ("bullet", "•") if first_number is None else ("decimal", "%1.")
    definition = f"""<w:abstractNum {NAMESPACES} w:abstractNumId="{number}"><w:lvl w:ilvl="0">
        <w:start w:val="{first_number or 0}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{sign}"/>
        <w:pPr><w:ind w:left="{LIST_INDENT * (depth + 1)}" w:hanging="{LIST_INDENT}"/></w:pPr>
        <w:rPr><w:color w:val="{palette.accent}"/></w:rPr></w:lvl></w:abstractNum>"""
    use = f'<w:num {NAMESPACES} w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
    numbering.insert(number - 1, parse_xml(definition))
    numbering.append(parse_xml(use))
    return number


def _styles(palette: Palette, language: str) -> str:
    ink, muted, accent = palette.ink, palette.muted, palette.accent
    script = _LANGUAGE_SLOTS.get(language, "w:val")
    based = '<w:basedOn w:val="Normal"/><w:qFormat/>'
    keep = "<w:keepNext/><w:keepLines/>"
    shade = f'<w:shd w:val="clear" w:color="auto" w:fill="{palette.panel}"/>'
    paragraphs = {
        "Title": (_spacing(60, 160, 240), _font(24, ink, bold=True, face="Georgia")),
        "Subtitle": (_spacing(0, 120), _font(11.5, muted)),
        "Kicker": (_spacing(0, 60), _font(9, accent, bold=True, caps=True)),
        "Date": (
            f"<w:pBdr>{_border('bottom', accent, 12, 8)}</w:pBdr>{_spacing(0, 320)}",
            _font(9, muted),
        ),
        **{
            f"heading {level}": (
                keep
                + _spacing(360 if level == 1 else 240, 100)
                + f'<w:outlineLvl w:val="{level - 1}"/>',
                _font(15, ink, bold=True, face="Georgia")
                if level == 1
                else _font(11, accent, bold=True),
            )
            for level in range(1, 8)
        },
        "toc 1": (_spacing(0, 50), _font(10, accent)),
        "List Bullet": (_spacing(0, 90), ""),
        "List Number": (_spacing(0, 90), ""),
        "List Continue": (_spacing(0, 90), ""),
        "Quote": (f"<w:pBdr>{_border('left', palette.rule, 18, 8)}</w:pBdr>", ""),
        "Code": (shade, _font(9, ink, face="Consolas")),
        "Note": (_spacing(60, 60), _font(9, muted)),
        "Table Text": (_spacing(60, 60, 240), _font(9, ink)),
        "Table Heading": (keep + _spacing(60, 60, 240), _font(9, ink, bold=True)),
        "Table Text Small": (_spacing(40, 40, 240), _font(7, ink)),
        "Table Heading Small": (keep + _spacing(40, 40, 240), _font(7, ink, bold=True)),
        "Table End": (_spacing(0, 0, 160), ""),
        "Bibliography": (
            f'<w:keepLines/>{_spacing(0, 110, 245)}<w:ind w:left="560" w:hanging="560"/>',
            _font(9.5, ink),
        ),
        "footer": (
            f'<w:tabs><w:tab w:val="right" w:pos="{TEXT_WIDTH}"/></w:tabs>' + _spacing(0, 0),
            _font(8, muted),
        ),
    }
    characters = {
        "Hyperlink": f'<w:color w:val="{accent}"/><w:u w:val="single"/>',
        "Citation": _font(8.5, accent),
        "Details": _font(8.5, muted),
        "Inline Code": _font(9.5, ink, face="Consolas"),
        "Unsupported": _font(9, palette.unsupported, bold=True),
        "Unsure": _font(9, palette.unsure, bold=True),
        "Analysis": _font(9, muted, bold=True),
        "Background": _font(9, muted, bold=True),
        "Ruled": _font(9, muted, bold=True),
    }
    return "".join(
        [
            f"""<w:docDefaults><w:rPrDefault><w:rPr>{_font(10.5, ink, face="Arial")}
            <w:lang {script}="{language}"/></w:rPr></w:rPrDefault>
            <w:pPrDefault><w:pPr>{_spacing(0, 140, 271)}</w:pPr></w:pPrDefault></w:docDefaults>
            <w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/>
            <w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>""",
            *(
                _style(
                    "paragraph",
                    name,
                    f"{based}<w:pPr>{layout}</w:pPr><w:rPr>{font}</w:rPr>",
                )
                for name, (layout, font) in paragraphs.items()
            ),
            *(
                _style("character", name, f"<w:rPr>{font}</w:rPr>")
                for name, font in characters.items()
            ),
            _style(
                "table",
                "Report Table",
                f"""<w:tblPr><w:tblBorders>{_border("bottom", palette.rule, 4)}
                {_border("insideH", palette.rule, 4)}</w:tblBorders><w:tblCellMar>
                <w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>
                </w:tblPr><w:tblStylePr w:type="firstRow"><w:tcPr>
                <w:tcBorders>{_border("bottom", accent, 8)}</w:tcBorders>{shade}
                </w:tcPr></w:tblStylePr>""",
            ),
        ]
    )


def _style(kind: str, name: str, definition: str) -> str:
    key = name.title().replace(" ", "")
    return (
        f'<w:style w:type="{kind}" w:styleId="{key}"><w:name w:val="{name}"/>{definition}</w:style>'
    )


def _font(
    points: float, colour: str, *, bold: bool = False, caps: bool = False, face: str = ""
) -> str:
    size = round(points * 2)
    return (
        (f'<w:rFonts w:ascii="{face}" w:hAnsi="{face}" w:cs="Arial"/>' if face else "")
        + ("<w:b/><w:bCs/>" if bold else "")
        + ("<w:caps/>" if caps else "")
        + f'<w:color w:val="{colour}"/><w:sz w:val="{size}"/><w:szCs w:val="{size}"/>'
    )


def _spacing(before: int, after: int, line: int | None = None) -> str:
    height = f' w:line="{line}" w:lineRule="auto"' if line else ""
    return f'<w:spacing w:before="{before}" w:after="{after}"{height}/>'


def _border(side: str, colour: str, eighths: int, gap: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{gap}" w:color="{colour}"/>'
