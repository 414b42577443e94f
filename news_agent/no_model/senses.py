"""The English words by which a watch with no model tells a repeat from a reversal."""

import re

from news_agent.text.dates import DATE_WORDS
from news_agent.text.figures import NUMBER_WORDS
from news_agent.text.words import stem, stop_words, words

# The words of one sense are compared as one term. A slash parts two opposite senses.
_SENSES = """
rise rose risen increase grow grew climb jump surge raise / fall fell decrease decline drop cut
win won victory / lose lost loss
approve approval accept ratify / reject rejection veto
allow permit / ban prohibit forbid
open reopen / close shut closure
begin began begun start / end finish stop halt cease
convict guilty / acquit innocent
arrest detain / release freed
hire appoint / sack dismiss
deliberate deliberately / accidental accidentally
kill die died dead death fatality / survive alive
injure injury wound hurt
resign resignation quit
flee fled
worker employee staff
home house
find found discover
"""
_NEGATION = re.compile(r"no|not|never|neither|nor|none|nobody|nothing|cannot|\w+n't")
_CLAUSE_BREAK = re.compile(r"[,;:](?!\d)|[()—]| (?=(?:but|while|although|because|which|who) )")
_NO_TOPIC = stop_words().union(
    NUMBER_WORDS,
    DATE_WORDS,
    """say says said tell tells told according report reports reported announce announced added
    people however meanwhile despite including nearly almost around least several due following
    amid still now already since another never may mr mrs ms""".split(),
)

_PAIRS = [[side.split() for side in line.split("/")] for line in _SENSES.strip().splitlines()]
_SENSE = {stem(word): stem(side[0]) for pair in _PAIRS for side in pair for word in side}
OPPOSITE = {stem(a[0]): stem(b[0]) for pair in _PAIRS for a in pair for b in pair if a is not b}


def sense_of(word: str) -> str:
    """Give the term by which a folded word is compared."""
    return _SENSE.get(stem(word), stem(word))


def topic_terms(text: str) -> list[str]:
    """List the senses of the words that say what a text is about."""
    return [sense_of(word) for word in words(text) if _carries_topic(word)]


def negated(text: str) -> list[list[str]]:
    """List, for each negation, the terms from it to the end of its clause."""
    phrases = (
        [sense_of(word) for word in clause[at + 1 :] if _carries_topic(word)]
        for clause in map(words, _CLAUSE_BREAK.split(text))
        for at, word in enumerate(clause)
        if _NEGATION.fullmatch(word)
    )
    return [phrase for phrase in phrases if phrase]


def _carries_topic(word: str) -> bool:
    return word not in _NO_TOPIC and not word[0].isdigit() and not word.endswith("n't")
