"""Take the whole, statement-like sentences out of an article."""

import re

from news_agent.retrieval.boilerplate import is_boilerplate, without_dateline
from news_agent.retrieval.captions import has_credit, is_caption, points_at_a_picture
from news_agent.retrieval.documents import Document
from news_agent.text.sentences import sentences_of
from news_agent.text.words import count_words

_FEWEST_WORDS = 4
_LONGEST_CHARS = 600
_FINISHED = re.compile(r"[.!。！۔।։។။][\"'”’»“)」』*_]*$(?<!\.\.)")


def paragraphs_of(document: Document) -> list[list[str]]:
    """List each paragraph's sentences, verbatim, without captions and boilerplate."""
    if document.headlines:
        return []
    paragraphs = [found for block in document.text.split("\n") if (found := _prose(block))]
    if paragraphs:
        return paragraphs
    # A search result or a feed's item is often one unfinished sentence, or only a headline.
    scrap = without_dateline((sentences_of(document.text) or [document.source.title])[0])
    return [[scrap]] if _is_statement(scrap) else []


def _prose(paragraph: str) -> list[str]:
    if has_credit(paragraph):
        return []
    sentences = [without_dateline(sentence) for sentence in sentences_of(paragraph)]
    if len(sentences) == 1 and is_caption(sentences[0]):
        return []
    return [one for one in sentences if _FINISHED.search(one[-8:]) and _is_statement(one)]


def _is_statement(sentence: str) -> bool:
    return (
        len(sentence) <= _LONGEST_CHARS
        and count_words(sentence) >= _FEWEST_WORDS
        and not sentence.startswith(("#", "|"))
        and not is_boilerplate(sentence)
        and not points_at_a_picture(sentence)
    )
