"""Recognise messages that need no search: small talk, and requests about the last answer."""

import re
from typing import Literal

from news_agent.no_model.queries import POLITELY
from news_agent.text.words import words

LONGEST_REMARK = 200
_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|hiya|howdy|yo|greetings|good (?:morning|afternoon|evening|night|day|job)"
    r"|thanks?(?: you)?(?: (?:so|very) much| a lot)?(?: for (?:that|this|(?:the|your) help))?"
    r"|many thanks|thx|ty|cheers|ok|okay|cool|great|nice|perfect|awesome|wow|lol|got it|i see|yes"
    r"|no|sure|sorry|please|there|again|bye|goodbye|see you(?: later)?|never ?mind|help|test"
    r"|that(?:'s| is| was) (?:all|great|(?:very )?(?:helpful|useful|interesting))|that helps"
    r"|how are you(?: doing)?(?: today)?|how's it going|what's up|(?:who|what) are you"
    r"|what can you do|what(?:'s| is) your name|how do you work|can you help(?: me)?"
    r"|nice to meet you|have a (?:nice|good) day|are you there"
    r"|hola|buenos dias|(?:muchas )?gracias|adios|bonjour|salut|merci(?: beaucoup)?|hallo|guten tag"
    r"|danke|ciao|grazie|ola|obrigad[oa]|привет|спасибо|مرحبا|شكرا|안녕하세요|你好|谢谢) )+"
)
_THAT = (
    r"(?:that|this|it|them|those|the above"
    r"|(?:your|the|that) (?:last |previous )?(?:answer|brief))"
)
_ASKS_FOR_SOURCES = re.compile(
    rf"{POLITELY}(?:(?:(?:what|which) (?:are|were|is|was)|what's|list|show(?: me)?"
    rf"|give me|cite) )?(?:(?:your|the|those) )?(?:sources?|links?|references|citations)"
    rf"(?: (?:for|of) {_THAT})?(?: again| please)*|(?:what|which) sources did you (?:use|cite|read)"
    rf"|where (?:did|does|is) (?:you (?:get|read|find) {_THAT}(?: from)?|{_THAT}(?: come)? from)"
    r"|which (?:of (?:those|these|the|your) )?sources? (?:is|are|was|were)(?: \w+){1,3}"
    r"|how do you know(?: that)?"
)
_ASKS_FOR_RECAP = re.compile(
    rf"{POLITELY}(?:(?:summari[sz]e|shorten|repeat|recap|condense|tl dr|tldr|shorter)(?: {_THAT})?"
    rf"|(?:make|put|sum) {_THAT}(?: up)?|give me (?:a|the) (?:summary|short version))"
    r"(?: (?:please|again|for me|briefly|shorter|(?:in|to) (?:\w+ ){0,2}(?:sentences?|lines?"
    r"|points|bullets)))*"
)
_ASKS_FOR_REWORK = re.compile(
    rf"{POLITELY}(?:(?:translate|simplify|rephrase|rewrite|explain|summari[sz]e|make|put|say)"
    rf" (?:{_THAT}|(?:our|the|this) (?:conversation|chat))(?: (?:in|into|to|as|for|like|more)"
    r"(?: \S+){1,3}"
    r"| \w+er| please)?|what did (?:you|i) (?:just |first )?(?:say|ask)(?: first| earlier)?)"
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_LENGTH = re.compile(rf"\b([1-9]|{'|'.join(_COUNTS)}) (?:\w+ )?(?:sentence|line|point|bullet)s?\b")


def is_small_talk(text: str) -> bool:
    """Whether text is a greeting, thanks, a question about the agent, or has no words."""
    if len(text) > LONGEST_REMARK:
        return False
    said = words(text)
    return not said or (len(said) <= 12 and bool(_SMALL_TALK.fullmatch(" ".join(said) + " ")))


def follow_up_kind(text: str) -> Literal["sources", "recap", "rework"] | None:
    """Tell what a message wants of the last answer. To rework its words takes a model."""
    said = " ".join(words(text)) if len(text) <= LONGEST_REMARK else ""
    if _ASKS_FOR_SOURCES.fullmatch(said):
        return "sources"
    if _ASKS_FOR_RECAP.fullmatch(said):
        return "recap"
    return "rework" if _ASKS_FOR_REWORK.fullmatch(said) else None


def sentences_wanted(text: str) -> int | None:
    """Return the two of "sum that up in two sentences"."""
    asked = _LENGTH.search(" ".join(words(text)))
    return (_COUNTS.get(asked[1]) or int(asked[1])) if asked else None
