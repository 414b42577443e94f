"""Draw answers and their parts. Nothing here reads text as rich's markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.markdown import Markdown
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from news_agent.cli.plain import escape_markdown
from news_agent.contract.answers import Answer, Claim, Source
from news_agent.text.marks import ANY_MARK, MARK_NAMES, described

_PARSER = MarkdownIt("js-default").disable(["reference", "image"])
_COLOURS = {"supported": "green", "unsupported": "red", "unsure": "yellow", "analysis": "blue"}
_MARK_STYLES = {
    mark: Style.parse(f"bold {_COLOURS.get(name, 'dim')}") for mark, name in MARK_NAMES.items()
}
_CITATION_OR_MARK = re.compile(rf"(\[\d{{1,9}}\]|{ANY_MARK.pattern})")
_WEB_ADDRESS = re.compile(r"https?://[!-~]+")
_THEME = Theme({f"markdown.h{level}": "bold" for level in range(2, 7)})
_READABLE_WIDTH = 110


def terminal() -> Console:
    console = Console(markup=False, emoji=False, highlight=False, theme=_THEME)
    if console.width > _READABLE_WIDTH:
        console.width = _READABLE_WIDTH
    return console


def text(words: str, style: str | Style = "") -> Text:
    return Text(escape_markdown(words), style)


class Prose:
    """Markdown whose citations link to their sources, and whose marks stand out."""

    def __init__(self, markdown: str, sources: Iterable[Source] = ()) -> None:
        self._markdown = Markdown("", hyperlinks=False)
        self._markdown.parsed = _PARSER.parse(escape_markdown(markdown))
        self._styles = _MARK_STYLES | {f"[{s.id}]": _linked(s, "cyan") for s in sources}

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for segment in console.render(self._markdown, options):
            # Cleaned again, since parsing decodes entities and percent escapes.
            for part in _CITATION_OR_MARK.split(escape_markdown(segment.text)):
                yield Segment(part, self._styles.get(part, segment.style))


def answer_parts(answer: Answer) -> Iterator[RenderableType]:
    yield Prose(answer.body, answer.sources)
    cited = set(_CITATION_OR_MARK.findall(answer.text))
    if sources := [source for source in answer.sources if f"[{source.id}]" in cited]:
        yield text("\nSources", "bold")
        yield from map(_source, sources)


def _source(source: Source) -> RenderableType:
    facts = [source.publisher, f"{source.published:%Y-%m-%d}" if source.published else "undated"]
    rated = source.credibility != "unverified"
    facts.append(f"{source.credibility} credibility" if rated else "unverified publisher")
    if source.document_id:
        facts = ["uploaded document"]
    if source.read != "full":
        facts.append("read in part")
    lines = [text(source.title, _linked(source, "none")), text(" · ".join(facts), "dim")]
    if source.url:
        lines.append(text(source.url, _linked(source, "dim underline")))
    return _hanging([(text(f"[{source.id}]", "cyan"), Text("\n").join(lines))])


def _linked(source: Source, style: str) -> Style:
    link = source.url if _WEB_ADDRESS.fullmatch(source.url or "") else None
    return Style.parse(style) + Style(link=link)


def checked(claims: Sequence[Claim]) -> RenderableType:
    """Lay out each sentence with its verdict, the reason and the passages."""
    rows = []
    for claim in claims:
        colour = _COLOURS.get(claim.verdict, "") if claim.is_checked else "dim"
        lines = [text(claim.text)]
        if claim.verdict != "supported":
            lines.append(text(claim.reason, colour))
        for evidence in claim.evidence:
            side = f" p. {evidence.page}" if evidence.page else ""
            side += " against:" if evidence.against else ""
            quote = text(f"{side} “{' '.join(evidence.quote.split())}”", "dim")
            lines.append(Text.assemble((f"[{evidence.source}]", "cyan"), quote))
        rows.append((text(described(claim), colour), Text("\n").join(lines)))
    return _hanging(rows)


def numbered(lines: Iterable[str]) -> RenderableType:
    return _hanging((text(f"{n:>2}", "cyan"), text(line)) for n, line in enumerate(lines, 1))


def _hanging(rows: Iterable[tuple[Text, Text]]) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table
