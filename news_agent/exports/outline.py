"""A document as topics, and which of their sentences matter most."""

from collections.abc import Sequence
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
    claims_in,
    is_lead_in,
    leaves,
    plain,
    wording,
)
from news_agent.text.phrases import phrase

_SECTIONS_WORTH_LISTING = 6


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
    def question(self) -> str | None:
        """In a conversation, the one that it answers."""
        return plain(self.path[0].line) if self.path and self.path[0].is_question else None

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
    def asides(self) -> list[Line]:
        """Paragraphs that claim nothing and introduce nothing, such as a caveat."""
        unchecked = (line for line in self.lines if not claims_in(line))
        return [line for line in unchecked if not is_lead_in(line)]

    @property
    def tables(self) -> list[Table]:
        return [leaf for leaf in leaves(self.blocks) if isinstance(leaf, Table)]

    @property
    def note(self) -> str | None:
        return next((block.text for block in self.blocks if isinstance(block, Note)), None)

    def is_under(self, section: str, language: str) -> bool:
        """`section` is the key of a brief's heading among the fixed phrases."""
        names = {phrase(section, language).casefold(), phrase(section, "en").casefold()}
        return any(plain(heading.line).strip(": ").casefold() in names for heading in self.path)


def topics_of(document: Document) -> list[Topic]:
    topics = [Topic([])]
    for block in document.blocks:
        if isinstance(block, Heading):
            above = [heading for heading in topics[-1].path if heading.level < block.level]
            topics.append(Topic([*above, block]))
        else:
            topics[-1].blocks.append(block)
    return topics


def contents_of(document: Document) -> list[str]:
    """The top headings, when there are enough of them for a contents list."""
    headings = (block for block in document.blocks if isinstance(block, Heading))
    names = [plain(heading.line) for heading in headings if heading.level == 1]
    return names if len(names) >= _SECTIONS_WORTH_LISTING else []


def summary_of(document: Document, topics: Sequence[Topic]) -> Topic | None:
    """A brief opens with its summary, whatever the language calls it."""
    checked = [topic for topic in topics if topic.points]
    return checked[0] if document.kind == "brief" and len(checked) > 1 else None


def strength(sentence: Sentence) -> tuple[bool, int]:
    """Supported facts before all else, then by how many independent reports agree."""
    claim = sentence.claim
    if claim is None:
        return False, 0
    return claim.verdict == "supported" and claim.kind == "fact", claim.independent_sources


def leading(points: Sequence[Line], count: int) -> list[Sentence]:
    """The strongest sentences, in their own order.

    A point grows only from its start, so no sentence loses the one that it leans on.
    """
    sizes = [0] * len(points)

    def promise(index: int) -> tuple[bool, int, int]:
        is_supported, reports = strength(points[index][sizes[index]])
        return is_supported, -sizes[index], reports

    for _ in range(count):
        if unfinished := [index for index, point in enumerate(points) if sizes[index] < len(point)]:
            sizes[max(unfinished, key=promise)] += 1
    return [each for point, size in zip(points, sizes, strict=True) for each in point[:size]]


def highlights(document: Document, count: int) -> list[Sentence]:
    """The gist: a brief's summary first, then the strongest of the other points."""
    topics = topics_of(document)
    if len(answers := _by_question(topics)) > 1:
        return _in_turn(answers, count)
    summary = summary_of(document, topics)
    gist = [sentence for point in summary.points for sentence in point][:count] if summary else []
    others = {
        wording(point): point for topic in topics if topic is not summary for point in topic.points
    }
    fresh = [point for text, point in others.items() if text not in wording(gist)]
    return gist + leading(fresh, count - len(gist))


def _by_question(topics: Sequence[Topic]) -> list[list[Line]]:
    answers: dict[str | None, list[Line]] = {}
    for topic in topics:
        answers.setdefault(topic.question, []).extend(topic.points)
    return [points for points in answers.values() if points]


def _in_turn(answers: Sequence[Sequence[Line]], count: int) -> list[Sentence]:
    """Every answer gives its strongest sentence before any gives a second."""
    chosen: dict[str, Sentence] = {}
    for depth in range(1, count + 1):
        for points in answers:
            for sentence in leading(points, depth):
                chosen.setdefault(wording([sentence]), sentence)
            if len(chosen) >= count:
                return list(chosen.values())[:count]
    return list(chosen.values())
