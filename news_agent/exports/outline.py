"""A document as topics, and which of their sentences matter most."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from news_agent.exports.document import (
    Block,
    Document,
    Heading,
    Line,
    Note,
    Paragraph,
    Sentence,
    Table,
    leaves,
    plain,
)


@dataclass
class Topic:
    """What stands between one heading and the next."""

    path: list[Heading]
    """The headings above it, outermost first."""
    blocks: list[Block] = field(default_factory=list)

    @property
    def name(self) -> str:
        return plain(self.path[-1].line) if self.path else ""

    @property
    def lines(self) -> list[Line]:
        """Its paragraphs and list items."""
        return [leaf.line for leaf in leaves(self.blocks) if isinstance(leaf, Paragraph)]

    @property
    def points(self) -> list[Line]:
        """The checked sentences of each paragraph that has any."""
        checked = ([each for each in line if each.claim] for line in self.lines)
        return [point for point in checked if point]

    @property
    def tables(self) -> list[Table]:
        return [leaf for leaf in leaves(self.blocks) if isinstance(leaf, Table)]

    @property
    def note(self) -> str | None:
        return next((block.text for block in self.blocks if isinstance(block, Note)), None)


def topics_of(document: Document) -> list[Topic]:
    topics = [Topic([])]
    for block in document.blocks:
        if isinstance(block, Heading):
            above = [heading for heading in topics[-1].path if heading.level < block.level]
            topics.append(Topic([*above, block]))
        else:
            topics[-1].blocks.append(block)
    return topics


def summary_of(document: Document, topics: Sequence[Topic]) -> Topic | None:
    """A brief opens with its summary, whatever the language calls it."""
    checked = [topic for topic in topics if topic.points]
    return checked[0] if document.kind == "brief" and len(checked) > 1 else None


def strength(sentence: Sentence) -> tuple[bool, int]:
    """Supported before doubtful, then by how many independent reports agree."""
    claim = sentence.claim
    return (claim.verdict == "supported", claim.independent_sources) if claim else (False, 0)


def leading(points: Iterable[Line], count: int) -> list[Sentence]:
    """The strongest opening sentences, in their own order. Later ones may not stand alone."""
    openings = [point[0] for point in points]
    ranked = sorted(range(len(openings)), key=lambda i: strength(openings[i]), reverse=True)
    return [openings[index] for index in sorted(ranked[:count])]


def highlights(document: Document, count: int) -> list[Sentence]:
    """The gist: from a brief's summary or else from all the points, opening sentences first."""
    topics = topics_of(document)
    summary = summary_of(document, topics)
    points = summary.points if summary else [point for each in topics for point in each.points]
    chosen = [0] * len(points)
    for _ in range(count):
        # A point grows only from its start, so no sentence loses the one that it leans on.
        open_points = [index for index, point in enumerate(points) if chosen[index] < len(point)]
        if open_points:
            best = max(open_points, key=lambda i: (-chosen[i], strength(points[i][chosen[i]])))
            chosen[best] += 1
    return [each for point, size in zip(points, chosen, strict=True) for each in point[:size]]
