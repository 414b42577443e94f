"""Cut a sentence into parts that a small model can weigh one by one."""

import re

from news_agent.text.words import terms

# The words are English; in other languages the punctuation alone does the cutting.
_BREAK = re.compile(
    r"(?<!\d)[,;:] |[,;:] (?!\d)|[；，]| [–—|] |—| \(|\) ?"
    r"| (?=(?:and|but|while|which|who|where|after|before|because|although|despite) )"
)
_JOINING_WORD = re.compile(r"(?:and|but|while|because|although) ")
_FEWEST_TERMS = 3
_MOST_CLAUSES = 8


def split_clauses(sentence: str) -> list[str]:
    """List a sentence's clauses, with what is too short to mean much joined to its neighbour."""
    spans: list[tuple[int, int]] = []
    start = 0
    for found in _BREAK.finditer(sentence):
        sides = sentence[start : found.start()], sentence[found.end() :]
        if len(spans) + 1 < _MOST_CLAUSES and all(len(terms(s)) >= _FEWEST_TERMS for s in sides):
            spans.append((start, found.start()))
            start = found.end()
    clauses = (sentence[a:b].strip(" ,.") for a, b in [*spans, (start, len(sentence))])
    return [c[joint.end() :] if (joint := _JOINING_WORD.match(c)) else c for c in clauses]
