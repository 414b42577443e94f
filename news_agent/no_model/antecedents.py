"""Sentences that mislead when quoted alone, and the words that must come with them."""

import re

from news_agent.retrieval.boilerplate import is_boilerplate, without_dateline
from news_agent.text.names import find_names
from news_agent.text.sentences import sentences_of, split_sentences

_MOST_BEFORE = 2
_OPENS_WITH_A_PRONOUN = re.compile(
    r"(?:(?:But|And) )?(?:[Hh]e|[Ss]he|[Tt]hey|[Ii]ts?|His|Her|Their|That|These|Those"
    r"|This(?! (?:week|month|year|morning)))\b"
    # Here "it" stands for nothing.
    r"(?!(?:['’]s| is| was| remains)(?: not| still)?(?: yet| immediately)? (?:un)?(?:clear|known))"
)
_LEAD_IN = re.compile(
    r"(?:(?:(?:\w+ ){0,2}\w+, ){1,2}|(?:While|Although|Though|Despite|Given)\b[^,]{0,120}, )"
    r"(?=(?:he|she|they)\b)"
)
# A report may tell of several, each named in a line or a heading before.
_OPENS_WITH_A_ROLE = re.compile(
    r"(?:T|\w+ \w+, t)he (?:(?!prime)[a-z]+ ){0,2}(?:MP|minister|secretary|senator|lawmaker"
    r"|congress(?:wo)?man|attorney general|\d\d-year-old)\b(?!,? [A-Z]| of)"
)
_SAYS = r"(?:said|says|added|wrote|told|tweeted|continued|explained|argued|noted)"
_UNNAMED_SPEAKER = re.compile(rf"\b(?:he|she|they) (?:also )?{_SAYS}\b")
_REPORTS_ON_IT = re.compile(rf"\b{_SAYS} (?:it|that|this)(?:['’]s| has| had)? (?:led|caused|means)")
_QUOTATION = re.compile(r"[\"“][^\"“”]*(?:[\"”]|$)")


def with_antecedents(sentence: str, text: str, *, subject_too: bool) -> str | None:
    """A sentence of `text`, after those of its paragraph that it leans on.

    None if they don't say who speaks, or, with `subject_too`, what "it" or "she" is.
    """
    start = text.index(sentence)
    paragraph = text[text.rfind("\n", 0, start) + 1 : start]
    starts = [len(paragraph), *(first for first, _ in reversed(split_sentences(paragraph)))]
    attributed = None
    for first in starts[: _MOST_BEFORE + 1]:
        passage = without_dateline(paragraph[first:] + sentence)
        if is_boilerplate(passage):
            break
        if _lacks_speaker(passage) or _leaves_a_quotation_open(paragraph[:first]):
            continue
        if not lacks_subject(passage):
            return passage
        attributed = attributed or passage
    return None if subject_too else attributed


def lacks_subject(passage: str) -> bool:
    lead_in = _LEAD_IN.match(passage)
    is_unnamed = _OPENS_WITH_A_PRONOUN.match(passage) or _OPENS_WITH_A_ROLE.match(passage)
    return bool(is_unnamed or (lead_in and not find_names(lead_in[0])))


def _lacks_speaker(passage: str) -> bool:
    """Or gives a speaker's words on something that it does not name."""
    sentence = (sentences_of(passage) or [""])[0]
    narration = _QUOTATION.sub("", passage)
    if speaker := _UNNAMED_SPEAKER.search(narration):
        before = narration[: speaker.start()]
        return len(before.split()) < 3 and not find_names(before)
    return bool(_REPORTS_ON_IT.search(sentence)) or not any(map(str.isalpha, narration))


def _leaves_a_quotation_open(text: str) -> bool:
    return text.count("“") > text.count("”") or text.count('"') % 2 == 1
