"""Shape a document for its readers, by choosing among its sentences. Nothing is reworded."""

from dataclasses import replace

from news_agent.contract.files import Audience
from news_agent.exports.document import (
    Block,
    Bullets,
    Cite,
    Document,
    Heading,
    Inline,
    Note,
    Paragraph,
    Quote,
    Sentence,
    Span,
    cited_in,
    claims_in,
    line_of,
    sentences_in,
)
from news_agent.exports.options import ExportOptions
from news_agent.exports.outline import leading, summary_of, topics_of
from news_agent.exports.record import review_section

_POINTS_UNDER_A_SUBHEADING = 2
_POINTS_IN_A_SECTION = 5


def shaped(document: Document, audience: Audience) -> Document:
    """For executives: the summary and the gaps whole, and the strongest points of the rest."""
    if audience != "executive":
        return document
    topics = topics_of(document)
    summary = summary_of(document, topics)
    blocks: list[Block] = []
    for topic in topics:
        blocks += topic.path[-1:]
        count = _POINTS_UNDER_A_SUBHEADING if len(topic.path) > 1 else _POINTS_IN_A_SECTION
        is_gaps = topic.is_under("knowledge_gaps", document.language)
        if topic is summary or is_gaps or sum(map(len, topic.points)) <= count:
            blocks += topic.blocks
        else:
            points = [[Paragraph([sentence])] for sentence in leading(topic.points, count)]
            blocks += [Bullets(points), *topic.tables]
    sentences = list(sentences_in(blocks))
    claims = claims_in(sentences)
    if len(claims) == len(claims_in(sentences_in(document.blocks))):
        return document
    kept = {*cited_in(sentences), *(each.source for claim in claims for each in claim.evidence)}
    kept.update(source for claim in claims for source in claim.sources)
    return replace(
        document,
        blocks=blocks,
        closing_notes=[document.labels.shortened.format(len(claims), len(document.claims))],
        claims=claims,
        sources={number: each for number, each in document.sources.items() if number in kept},
    )


def running_text(document: Document, options: ExportOptions) -> list[Block]:
    """What a format with pages prints before the sources. Analysts also get the evidence."""
    blocks = [*document.blocks, *map(Note, document.legend), *review_section(document)]
    if options.audience != "analyst" or not document.claims:
        return blocks
    items: list[list[Block]] = []
    for claim in document.claims:
        mark = document.marks(claim)
        item: list[Block] = [Paragraph([Sentence([Span(claim.text, bold=True), *mark])])]
        if mark and claim.reason and not claim.review:
            item.append(Paragraph(line_of(claim.reason)))
        for evidence in claim.evidence:
            byline = document.credit(evidence)
            quoted: list[Inline] = [Span(f"“{evidence.quote}” — {byline} "), Cite(evidence.source)]
            item.append(Quote([Paragraph([Sentence(quoted)])]))
        items.append(item)
    return [*blocks, Heading(1, line_of(document.labels.evidence)), Bullets(items, 1)]
