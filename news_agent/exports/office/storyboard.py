"""Which slides a deck has, and which sentences go on each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import ceil

from news_agent.exports.document import (
    Cite,
    Document,
    Line,
    Sentence,
    Span,
    Table,
    cited_in,
    claims_in,
    clipped,
    line_of,
    plain,
    wording,
)
from news_agent.exports.office.slide_layouts import LAYOUTS, LayoutName
from news_agent.exports.office.slide_tables import TablePart, table_parts
from news_agent.exports.options import ExportOptions
from news_agent.exports.outline import Topic, highlights, strength, summary_of, topics_of
from news_agent.exports.record import review_lines
from news_agent.no_model.extracts import repeats
from news_agent.text.figures import find_figures
from news_agent.text.words import terms

_USUAL_SLIDES = 10
_MOST_SLIDES_UNASKED = 40
_MOST_SOURCE_SLIDES = 4
_MOST_SENTENCES = 5
_FINDINGS_BEFORE_CAVEATS = 3
# When slides are short, the lowest rank stays.
_SUMMARY, _LEADING, _CAVEAT, _FINDING, _TABLE, _CONTINUED, _APPENDIX, _REPEATED = range(8)


@dataclass(frozen=True)
class Slide:
    layout: LayoutName
    kicker: str
    title: Line
    body: Sequence[Line] = ()
    table: TablePart | None = None
    rank: float = _APPENDIX

    @property
    def sentences(self) -> list[Sentence]:
        cells = [cell for row in self.table.rows for cell in row] if self.table else []
        return [sentence for line in (self.title, *self.body, *cells) for sentence in line]


@dataclass(frozen=True)
class _Gist:
    terms: frozenset[str]
    figures: frozenset[float]

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> "_Gist":
        text = " ".join(wording([sentence]) for sentence in sentences if sentence.claim)
        return cls(frozenset(terms(text)), frozenset(each.value for each in find_figures(text)))

    def repeats(self, said: "_Gist") -> bool:
        """The same words with another figure are news."""
        return bool(self.terms) and self.figures <= said.figures and repeats(self.terms, said.terms)


def storyboard(document: Document, options: ExportOptions) -> list[Slide]:
    """As many slides as were asked for, unless the text is too short to fill them.

    Unasked, there are about ten: more only for a conversation's questions, or for analysts.
    """
    checks = _checks(document) if options.audience == "analyst" else []
    review = _review(document)
    if options.slides == 1:
        cover = _cover(document, [])
        gist = _overview(document) or _content(document, _MOST_SENTENCES) or [cover]
        only = replace(gist[0], title=cover.title) if gist[0].body else gist[0]
        return [replace(only, kicker=f"{document.kicker} · {document.imprint}")]
    if options.slides is None:
        questions = sum(topic.path[-1].is_question for topic in topics_of(document) if topic.path)
        usual = min(max(_USUAL_SLIDES, questions + 2), _MOST_SLIDES_UNASKED)
        most = _MOST_SLIDES_UNASKED if checks else usual
        content = [*_content(document, _MOST_SENTENCES), *checks]
        sources = _sources(document, document.sources)
        if 1 + len(content) + len(review) + len(sources) > most:
            room = min(len(sources), _MOST_SOURCE_SLIDES if checks else 1)
            content = [*_content(document, _MOST_SENTENCES, by_topic=True), *checks]
            # The review lengthens a deck rather than pushing its findings out.
            content = _best(content, most - 1 - room - len(review[:1]))
            sources = _sources(document, _cited(content), room)
    else:
        room = int(bool(document.sources) and options.slides > 2)
        review = review[: (options.slides - 1 - room) // 2]
        content = _strongest(document, options.slides - 1 - room - len(review), checks)
        sources = _sources(document, _cited(content) or document.sources, room)
    return [_cover(document, content), *content, *review, *sources]


def _review(document: Document) -> list[Slide]:
    title = line_of(document.labels.review)
    lines = review_lines(document, digests=False)
    return _listed(document.kicker, title, lines, _CAVEAT)


def _cover(document: Document, content: Sequence[Slide]) -> Slide:
    """It says so when sentences were left out."""
    opening = document.question, document.imprint, document.dateline
    about = [line_of(text) for text in opening if text]
    shown = {claim.text for slide in content for claim in claims_in(slide.sentences)}
    kept = sum(claim.text in shown for claim in document.claims)
    total = sum(len(run.answer.claims) for run in document.runs if run.answer)
    if 0 < kept < total:
        about.append(line_of(document.labels.shortened.format(kept, total)))
    about += topics_of(document)[0].asides[:2] if document.claims else []
    return Slide("Title Slide", document.kicker, line_of(document.title), about)


def _cited(slides: Sequence[Slide]) -> list[int]:
    return cited_in(sentence for slide in slides for sentence in slide.sentences)


def _strongest(document: Document, wanted: int, checks: list[Slide]) -> list[Slide]:
    for most_sentences in range(_MOST_SENTENCES, 0, -1):
        slides = _content(document, most_sentences)
        if len(slides) >= wanted:
            break
    is_lone = wanted == 1 and len(slides) > 1
    if document.kind != "brief" and (is_lone or 1 < len(slides) < wanted):
        slides = [*_overview(document), *slides]
    slides += checks or _checks(document)
    return _best([*slides, *_coverage(document)], wanted)


def _best(slides: Sequence[Slide], wanted: int) -> list[Slide]:
    ranked = sorted(range(len(slides)), key=lambda index: slides[index].rank)
    return [slides[index] for index in sorted(ranked[:wanted])]


def _content(document: Document, most_sentences: int, *, by_topic: bool = False) -> list[Slide]:
    """Make a slide for each finding or, `by_topic`, one for all those under a heading."""
    topics = topics_of(document)
    summary = summary_of(document, topics)
    numbers = count(1)
    slides: list[Slide] = []
    said: set[str] = set()
    sections: list[list[int]] = []
    for topic in topics:
        title = topic.path[-1].line if topic.path else line_of(document.title)
        above = plain(topic.path[-2].line) if len(topic.path) > 1 else document.kicker
        if topic is summary:
            lines = [[sentence] for point in topic.points for sentence in point]
            slides += _listed(above, title, lines, _SUMMARY)
        elif _lists_sides(topic, document):
            # On a slide of its own, one side would pass for the finding.
            slides += _listed(above, title, topic.points, _CAVEAT, most=2)
        elif topic.points and not topic.is_under("knowledge_gaps", document.language):
            # Later turns and later versions repeat findings.
            points = [point for point in topic.points if plain(point) not in said]
            said.update(map(plain, points))
            if by_topic and len(points) > 1:
                found = _together(document, topic, above, title, points)
            else:
                found = list(_findings(document, topic, points, most_sentences, numbers))
            sections.append(
                [n for n, each in enumerate(found, len(slides)) if each.rank == _FINDING]
            )
            slides += found
        elif topic.path or not document.claims:
            # What is unknown makes no claim, and a deck that dropped it would overstate.
            caveats = _listed(topic.note or above, title, topic.lines, _CAVEAT)
            slides[-1:] = _merged([*slides[-1:], *caveats], document)
        for table in topic.tables:
            slides += _tabled(topic.note or above, title, table, _TABLE)
    ranks = _ranks(slides, sections)
    return [replace(slide, rank=ranks.get(n, slide.rank)) for n, slide in enumerate(slides)]


def _lists_sides(topic: Topic, document: Document) -> bool:
    """Disagreements as quoted pairs, each point being what one source says."""
    return (
        topic.is_under("disagreements", document.language)
        and len(topic.points) > 1
        and all(len(point) == 1 and len(cited_in(point)) == 1 for point in topic.points)
    )


def _ranks(slides: Sequence[Slide], sections: Sequence[Sequence[int]]) -> dict[int, float]:
    """For findings, by index. Every section keeps its best before any keeps a second."""
    strengths = {n: max(map(strength, slides[n].sentences)) for each in sections for n in each}
    waiting = [sorted(each, key=strengths.__getitem__, reverse=True) for each in sections]
    said = [_Gist.of([s]) for slide in slides if slide.rank == _SUMMARY for s in slide.sentences]
    chosen: list[int] = []
    while any(waiting):
        turn = []
        for section in waiting:
            while section:
                gist = _Gist.of(slides[index := section.pop(0)].sentences)
                if not any(map(gist.repeats, said)):
                    said.append(gist)
                    turn.append(index)
                    break
        chosen += sorted(turn, key=strengths.__getitem__, reverse=True)
    return dict.fromkeys(strengths, float(_REPEATED)) | {
        index: (_LEADING if place < _FINDINGS_BEFORE_CAVEATS else _FINDING) + place / len(chosen)
        for place, index in enumerate(chosen)
    }


def _merged(slides: list[Slide], document: Document) -> list[Slide]:
    """A brief's one-line sections ("No conflicts were found") share a slide."""
    is_thin = all(
        each.layout == "Title and Content" and each.rank == _CAVEAT and len(each.body) == 1
        for each in slides
    )
    if document.kind != "brief" or len(slides) != 2 or not is_thin:
        return slides
    first, second = slides
    title = [*first.title, *line_of(" · "), *second.title]
    return [replace(first, title=title, body=[*first.body, *second.body])]


def _findings(
    document: Document,
    topic: Topic,
    points: Sequence[Line],
    most_sentences: int,
    numbers: Iterator[int],
) -> Iterator[Slide]:
    """Each paragraph or list item is one finding."""
    heading = LAYOUTS["Finding"]["title"].box
    opening = _CAVEAT if topic.is_under("disagreements", document.language) else _FINDING
    is_subheaded = len(topic.path) > 1 and not topic.path[-2].is_question
    for point in points:
        kicker = topic.name or document.labels.finding.format(next(numbers))
        pages = _pages([[sentence] for sentence in point], "Finding", most_sentences)
        for page, (first, *rest) in enumerate(pages):
            rank = _CONTINUED if page else opening
            if is_subheaded and (rest or len(points) == 1 or claims_in(topic.path[-1].line)):
                above, title = plain(topic.path[-2].line), topic.path[-1].line
                yield Slide("Finding", above, title, [first, *rest], rank=rank)
            elif not rest:
                yield Slide("Statement", kicker, first, rank=rank)
            elif heading.holds([first], heading.sizes[-1]):
                yield Slide("Finding", kicker, first, rest, rank=rank)
            else:
                title = line_of(topic.question or document.title)
                yield Slide("Finding", kicker, title, [first, *rest], rank=rank)


def _together(
    document: Document, topic: Topic, kicker: str, title: Line, points: Sequence[Line]
) -> list[Slide]:
    """Put several findings on a slide. One that would fill it is split into its sentences."""
    box = LAYOUTS["Finding"]["body"].box
    lines = [
        line
        for point in points
        for line in ([_spaced(point)] if box.holds([point], box.sizes[1]) else [[s] for s in point])
    ]
    rank = _CAVEAT if topic.is_under("disagreements", document.language) else _FINDING
    pages = _pages(lines, "Finding", _MOST_SENTENCES)
    return [Slide("Finding", kicker, title, page, rank=rank) for page in pages]


def _spaced(point: Line) -> Line:
    return [part for sentence in point for part in (Sentence([Span(" ")]), sentence)][1:]


def _overview(document: Document) -> list[Slide]:
    lines = [[sentence] for sentence in highlights(document, _MOST_SENTENCES)]
    return _listed(document.kicker, line_of(document.labels.findings), lines, _SUMMARY)[:1]


def _checks(document: Document) -> list[Slide]:
    rows = []
    for claim in document.claims:
        proof = [
            Sentence([Span(f"“{each.quote}” "), Cite(each.source)]) for each in claim.evidence[:1]
        ]
        rows.append(
            [
                [Sentence([Span(claim.text), *document.marks(claim)], claim)],
                proof or line_of(claim.reason),
            ]
        )
    labels = document.labels
    table = Table([line_of(labels.findings), line_of(labels.evidence)], rows)
    return _tabled(document.kicker, line_of(labels.evidence), table, _APPENDIX) if rows else []


def _coverage(document: Document) -> list[Slide]:
    dated = sorted((each.published, n) for n, each in document.sources.items() if each.published)
    lines = [
        [
            Sentence(
                [
                    Span(document.labels.day(published), bold=True),
                    Span(f" · {document.sources[n].publisher}: {document.sources[n].title} "),
                    Cite(n),
                ]
            )
        ]
        for published, n in dated
    ]
    return _listed(document.kicker, line_of(document.labels.coverage), lines, _APPENDIX)


def _sources(document: Document, numbers: Iterable[int], most: int | None = None) -> list[Slide]:
    lines: list[Line] = []
    for source in map(document.sources.__getitem__, numbers):
        headline = clipped([Sentence([Span(source.title, link=source.url)])], 110)
        details = Span(f" — {document.details(source)}")
        lines.append([Sentence([Cite(source.id), Span(" ")]), *headline, Sentence([details])])
    box = LAYOUTS["Sources"]["body"].box
    pages = _pages(lines, "Sources", len(lines))
    if most and len(pages) > most:
        last = pages[most - 1] = [line for page in pages[most - 1 :] for line in page]
        shown = total = len(last)
        while not box.holds(last, box.sizes[-1]):
            shown = min(shown - 1, int(box.height / box.sizes[-1]))
            last[shown:] = [line_of(document.labels.more.format(total - shown))]
    title = line_of(document.labels.sources)
    return [Slide("Sources", document.kicker, title, page) for page in pages[:most]]


def _listed(
    kicker: str, title: Line, lines: Sequence[Line], rank: int, most: int = 6
) -> list[Slide]:
    return [
        Slide(
            "Title and Content", kicker, title, body, rank=max(rank, _CONTINUED) if page else rank
        )
        for page, body in enumerate(_pages(lines, "Title and Content", most))
    ]


def _tabled(kicker: str, title: Line, table: Table, rank: int) -> list[Slide]:
    return [
        Slide("Title Only", kicker, title, table=part, rank=max(rank, _CONTINUED) if page else rank)
        for page, part in enumerate(table_parts(table))
    ]


def _pages(lines: Sequence[Line], layout: LayoutName, most: int) -> list[list[Line]]:
    box = LAYOUTS[layout]["body"].box

    def filled(limit: int) -> list[list[Line]]:
        pages: list[list[Line]] = []
        for line in lines:
            if pages and len(pages[-1]) < limit and box.holds([*pages[-1], line], box.sizes[-2]):
                pages[-1].append(line)
            else:
                pages.append([line])
        return pages

    full = filled(most)
    # Four lines are two pages of two, not three and a stray.
    return min(filled(ceil(len(lines) / len(full))), full, key=len) if len(full) > 1 else full
