"""Take "CNN reported on 14 July that" off a sentence, when the source's record bears it out."""

import re
from collections.abc import Sequence
from datetime import timedelta

from news_agent.contract.answers import Source
from news_agent.text.dates import NamedDate, find_dates
from news_agent.text.words import fold

# Stand for a cited publisher, and for the date of a cited source.
_NAME, _DAY = "\x01", "\x02"
_VERB = (
    r"(?: (?:also|later|earlier|separately|has|had))?"
    r" (?:report(?:s|ed)|sa(?:ys|id)|wr(?:ote|ites)|note[sd]|state[sd]|add(?:s|ed)|confirm(?:s|ed))"
)
_WHEN = (
    rf"(?:,? \(?(?:(?:published|dated|writing) )?(?:(?:on|in|of|from) )?{_DAY}(?:,? {_DAY})?\)?)"
)
_PIECE = r"(?:report(?:ing)?|article|story|coverage)"
_OUTLET = (
    rf"(?:(?:the|an?) )?(?:{_DAY} )?(?:{_PIECE} (?:by|from|in) (?:the )?)?"
    rf"{_NAME}(?:['’]s)?(?: {_PIECE})?"
)
_OUTLETS = rf"{_OUTLET}{_WHEN}?(?:(?:,| and) {_OUTLET}{_WHEN}?){{0,3}}"
_BYLINE = re.compile(
    rf"(?:\b(?:on|in|as of) {_DAY},? )?(?:"
    rf"\b(?:according to|per|as reported (?:by|in)) {_OUTLETS},?"
    rf"|{_OUTLETS},?{_VERB}{_WHEN}?(?: that\b|[,:])?"
    rf"|\({_OUTLETS}\)|^{_OUTLETS}[:,])"
    rf"|\bas of {_DAY},?|\({_DAY}\)|(?:^|\| )(?:{_OUTLETS}|{_DAY})(?= \||$)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(f"[{_NAME}{_DAY}]")
_WORD = re.compile(r"\w+")
_LONGEST_NAME = 5


def is_publication_date(named: NamedDate, source: Source) -> bool:
    """In any time zone, since the record has only UTC."""
    if source.published is None:
        return False
    return any(named.fits((source.published + timedelta(hours=h)).date()) for h in (-12, 0, 12))


def without_bylines(text: str, sources: Sequence[Source]) -> str:
    text = _PLACEHOLDER.sub("", text)
    spans = [(start, end, _NAME) for start, end in _publisher_spans(text, sources)]
    spans += [
        (named.start, named.end, _DAY)
        for named in (find_dates(text) if any(s.published for s in sources) else ())
        if any(is_publication_date(named, source) for source in sources)
    ]
    if not spans:
        return text
    masked, hidden, at = "", {}, 0
    for start, end, placeholder in sorted(spans):
        if start >= at:
            masked += text[at:start] + placeholder
            hidden[len(masked) - 1], at = text[start:end], end
    masked = _BYLINE.sub(lambda byline: " " * len(byline[0]), masked + text[at:])
    rest = " ".join(_PLACEHOLDER.sub(lambda found: hidden[found.start()], masked).split())
    return rest.lstrip(",| ") if _WORD.search(rest) else text


def _publisher_spans(text: str, sources: Sequence[Source]) -> list[tuple[int, int]]:
    """`USA Today` and `usatoday.com` are one publisher."""
    names = set()
    for source in sources:
        name = fold(source.publisher).removeprefix("www.")
        short = name.removeprefix("the ").removesuffix(" news")
        names |= {"".join(_WORD.findall(n)) for n in (name, short, *name.split(".")[:-1])}
    found = list(_WORD.finditer(text))
    spans = []
    for at, first in enumerate(found):
        joined, end = "", 0
        for word in found[at : at + _LONGEST_NAME]:
            joined += fold(word[0])
            if joined in names:
                end = word.end()
            elif not any(name.startswith(joined) for name in names):
                break
        if end:
            spans.append((first.start(), end))
    return spans
