"""One page with no script and no outside request. A citation leads to its quote."""

from collections.abc import Iterable
from dataclasses import asdict
from html import escape
from importlib.resources import files
from typing import assert_never

from news_agent.contract.answers import Claim
from news_agent.exports.characters import DATE, is_right_to_left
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
    backing_of,
    is_lead_in,
    plain,
    sentences_in,
)
from news_agent.exports.options import ExportOptions
from news_agent.exports.outline import contents_of
from news_agent.exports.palettes import PALETTES, Palette
from news_agent.exports.record import review_section

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def render(document: Document, options: ExportOptions) -> bytes:
    page = _Page(document)
    body = page.blocks([*document.blocks, *map(Note, document.legend), *review_section(document)])
    style = files(__package__).joinpath("html.css").read_text("utf-8")
    question = _element("p", document.question, 'class="question"') if document.question else ""
    name = escape(document.organisation)
    logo = f'<img src="{document.logo.data_url}" alt="{name}">' if document.logo else ""
    return f"""<!doctype html>
<html lang="{document.language}" dir="{_direction(document.kicker)}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="referrer" content="no-referrer">
<title>{escape(document.title)}</title>
<style>
:root {{ color-scheme: {options.theme}; {_colours(PALETTES[options.theme])} }}
@media print {{ :root {{ color-scheme: light; {_colours(PALETTES["light"])} }} }}
{style}</style>
</head>
<body class="{options.audience}">
<header>
{logo}<p class="kicker">{document.kicker}</p>
{_element("h1", document.title)}{question}<p class="dateline">{_text(document.dateline)}</p>
{_element("p", document.imprint, 'class="imprint"')}</header>
{page.contents()}<main>
{body}</main>
{page.sources()}{page.evidence()}</body>
</html>
""".encode()


class _Page:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._sections = 0
        self._shown: set[int] = set()

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "".join(map(self._block, blocks))

    def contents(self) -> str:
        if not (names := contents_of(self._document)):
            return ""
        links = (
            f'<li><a href="#section-{number}">{escape(name)}</a></li>'
            for number, name in enumerate(names, 1)
        )
        return f"<nav><ol>{''.join(links)}</ol></nav>\n"

    def sources(self) -> str:
        entries = "".join(
            f'<li id="source-{number}" value="{number}">'
            f"<bdi>{_span(Span(source.title, link=source.url))}</bdi>"
            f"<small>{_text(self._document.details(source))}</small></li>\n"
            for number, source in self._document.sources.items()
        )
        return _section("sources", self._document.labels.sources, entries)

    def evidence(self) -> str:
        entries = "".join(map(self._proof, self._document.claims))
        return _section("evidence", self._document.labels.evidence, entries)

    def _proof(self, claim: Claim) -> str:
        mark = "".join(self._inline(part, claim) for part in self._document.marks(claim))
        back = f' <a class="back" href="#claim-{claim.id}">↑</a>' if claim.id in self._shown else ""
        html = f'<p dir="{_direction(claim.text)}">{_text(claim.text)}{mark}{back}</p>'
        if mark and claim.reason and not claim.review:
            html += _element("p", claim.reason, 'class="note"')
        for evidence in backing_of(claim):
            number, quote = evidence.source, evidence.quote
            source = self._document.sources[number]
            html += (
                f"<figure>{_element('blockquote', quote) if quote else ''}<figcaption>"
                f'<a href="#source-{number}">[{number}]</a> '
                f"<bdi>{_span(Span(source.title, link=source.url))}</bdi>"
                f" · <bdi>{_text(self._document.credit(evidence))}</bdi></figcaption></figure>"
            )
        return f'<li id="evidence-{claim.id}">{html}</li>\n'

    def _block(self, block: Block) -> str:
        match block:
            case Heading():
                anchor = ""
                if block.level == 1:
                    self._sections += 1
                    anchor = f' id="section-{self._sections}"'
                return self._line(f"h{min(block.level + 1, 6)}", block.line, anchor)
            case Paragraph():
                return self._line("p", block.line, ' class="lead-in"' * is_lead_in(block.line))
            case Bullets():
                items = "".join(f"<li>{self.blocks(item)}</li>" for item in block.items)
                direction = f'dir="{_direction(plain(sentences_in([block])))}"'
                if block.first_number is None:
                    return f"<ul {direction}>{items}</ul>\n"
                return f'<ol {direction} start="{block.first_number}">{items}</ol>\n'
            case Quote():
                return f"<blockquote>{self.blocks(block.blocks)}</blockquote>\n"
            case Table():
                head = "".join(self._line("th", cell, ' scope="col"') for cell in block.header)
                rows = ("".join(self._line("td", cell) for cell in row) for row in block.rows)
                return (
                    f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>'
                    f"{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table></div>\n"
                )
            case Code():
                return _element("pre", block.text)
            case Note():
                return _element("p", block.text, 'class="note"')
            case _:
                assert_never(block)

    def _line(self, tag: str, line: Line, attributes: str = "") -> str:
        html = ""
        for sentence in line:
            claim = sentence.claim
            words = "".join(self._inline(part, claim) for part in sentence.parts)
            if claim and claim.id not in self._shown:
                self._shown.add(claim.id)
                words = f'<span id="claim-{claim.id}">{words}</span>'
            html += words
        # A citation never starts a line.
        html = html.replace(' <a class="cite"', '&nbsp;<a class="cite"')
        direction = f' dir="{_direction(plain(line))}"' if tag not in ("th", "td") else ""
        return f"<{tag}{attributes}{direction}>{html}</{tag}>\n"

    def _inline(self, part: Inline, claim: Claim | None) -> str:
        match part:
            case Span():
                return _span(part)
            case Cite():
                target = f"evidence-{claim.id}" if claim else f"source-{part.source}"
                quotes = (
                    [e.quote for e in claim.evidence if e.source == part.source] if claim else []
                )
                byline = self._document.byline(self._document.sources[part.source])
                hint = escape(" — ".join([*(f"“{quote}”" for quote in quotes[:1]), byline]))
                return f'<a class="cite" href="#{target}" title="{hint}">{part.text}</a>'
            case Mark():
                return f'<mark class="{part.name}">{part.text}</mark>'
            case _:
                assert_never(part)


def _text(text: str) -> str:
    return DATE.sub(r'<span class="date">\1</span>', escape(text, quote=False))


def _span(span: Span) -> str:
    html = _text(span.text)
    for tag, wanted in (("code", span.code), ("em", span.italic), ("strong", span.bold)):
        html = f"<{tag}>{html}</{tag}>" if wanted else html
    return f'<a href="{escape(span.link)}">{html}</a>' if span.link else html


def _element(tag: str, text: str, *attributes: str) -> str:
    opening = " ".join([tag, *attributes, f'dir="{_direction(text)}"'])
    return f"<{opening}>{_text(text)}</{tag}>\n"


def _section(name: str, heading: str, entries: str) -> str:
    section = f'<section id="{name}">\n<h2>{heading}</h2>\n<ol>\n{entries}</ol>\n</section>\n'
    return section if entries else ""


def _direction(text: str) -> str:
    return "rtl" if is_right_to_left(text) else "ltr"


def _colours(palette: Palette) -> str:
    return " ".join(f"--{name}: #{colour};" for name, colour in asdict(palette).items())
