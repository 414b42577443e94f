"""Text made of the sources' own words, which needs neither a model nor a check."""

from collections.abc import Iterable, Sequence

from news_agent.checking import CheckedText
from news_agent.contract.answers import Source
from news_agent.no_model.extracts import Extract
from news_agent.retrieval.disagreements import find_disagreements
from news_agent.retrieval.documents import Document
from news_agent.retrieval.questions import parse_question
from news_agent.text.figures import find_figures
from news_agent.text.markdown import escape_markdown, link
from news_agent.text.phrases import phrase
from news_agent.text.sentences import sentences_of
from news_agent.text.words import find_terms, terms, words
from news_common.text import one_line

_MOST_HEADLINES = 15
_ABOUT_THE_TEXT = frozenset(terms("according article page story brief report source mention say"))


def byline(source: Source, language: str) -> str:
    day = f"{source.published:%Y-%m-%d}" if source.published else phrase("undated", language)
    return ", ".join(filter(None, (escape_markdown(source.publisher), day)))


def quoted(extracts: Iterable[Extract], evidence: Sequence[Document], language: str) -> CheckedText:
    """A bullet for each extract, with who published it and when."""
    sources = {document.source.id: document.source for document in evidence}
    parts: list[CheckedText | str] = []
    for extract in extracts:
        disputed = f"; {phrase('disputed', language)}" if extract.disputed else ""
        parts += [
            CheckedText.of_extracts([(extract.source_id, extract.text)], evidence, template="- {}"),
            f" ({byline(sources[extract.source_id], language)}{disputed})\n",
        ]
    return CheckedText.join(*parts)


def headlines(evidence: Sequence[Document], language: str) -> str:
    """The linked headlines of each front or section page."""
    return "\n".join(
        f"{phrase('headlines', language)} "
        f"({escape_markdown(page.source.publisher)}) [{page.source.id}]:\n\n"
        + "".join(f"- {link(h.title, h.url)}\n" for h in page.headlines[:_MOST_HEADLINES])
        for page in evidence
        if page.headlines
    )


def disputes(evidence: Sequence[Document]) -> list[list[Extract]]:
    """The two sides of each disagreement."""
    return [
        [Extract(side.document.source.id, side.text, disputed=False) for side in pair]
        for pair in find_disagreements(evidence)
    ]


def one_sided(text: CheckedText, evidence: Sequence[Document]) -> list[Extract]:
    """Both sides of each disagreement of which `text` gives only one figure."""
    told = {figure.value for claim in text.claims for figure in find_figures(claim.text)}
    sides: dict[Extract, None] = {}
    for pair in disputes(evidence):
        first, second = ({figure.value for figure in find_figures(side.text)} for side in pair)
        if bool(told & (first - second)) != bool(told & (second - first)):
            sides |= dict.fromkeys(pair)
    return list(sides)


def gist(question: str, document: Document) -> str:
    """The sentence that says most about the question."""
    sentences = sentences_of(document.text[:1500]) or [""]
    held = [len(set(found)) for found in find_terms(set(terms(question)), sentences)]
    return one_line(escape_markdown(sentences[held.index(max(held))]), 240)


def unanswered_parts(question: str, evidence: Sequence[Document]) -> list[str]:
    """Without a model: a query for the words of the question that no source has."""
    held = {term for document in evidence for term in terms(document.text)}
    wanted = parse_question(question).weights.keys() - _ABOUT_THE_TEXT
    meaningful = [word for word in words(question) if not wanted.isdisjoint(terms(word))]
    missing = [word for word in meaningful if held.isdisjoint(terms(word))]
    subject = [word for word in meaningful if word not in missing][:2]
    return [" ".join(subject + missing)] if missing else []
