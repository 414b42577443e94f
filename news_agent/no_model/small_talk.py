"""Messages that need no search: small talk, and wishes about the last answer."""

import re
from typing import Literal

from news_agent.text.vocabulary import POLITELY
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
    r"|hola|buenos dias|buenas(?: tardes| noches)?|(?:muchas )?gracias|adios|que tal|como estas"
    r"|bonjour|bonsoir|salut|merci(?: beaucoup)?|au revoir|(?:comment )?ca va"
    r"|hallo|guten (?:morgen|tag|abend)|danke(?: schon)?|vielen dank|tschuss|wie geht(?:'s| es dir)"
    r"|ciao|buongiorno|buonasera|grazie(?: mille)?|ola|oi|bom dia|boa (?:tarde|noite)|obrigad[oa]"
    r"|tudo bem|hoi|bedankt|dank je|hej|tack|czesc|dziekuje|merhaba|tesekkurler|привет|спасибо"
    r"|здравствуите|привіт|дякую|مرحبا|شكرا|नमस्ते|धन्यवाद|안녕하세요|감사합니다|"
    + "|".join(" ".join(words(word)) for word in ("你好", "谢谢", "こんにちは", "ありがとう"))
    + r") )+"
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
    r"|how do you know(?: that)?|(?:cuales son (?:tus|las) )?fuentes"
    r"|quelles sont (?:tes|vos|les) sources|(?:was sind (?:deine|die) )?quellen"
)
_SHAPE = (
    r"(?: (?:please|again|for me|briefly|shorter|simpler|more \w+|as an? \w+(?: list)?"
    r"|(?:in|into|to|as) (?:\w+ ){0,2}(?:sentences?|words|lines?|points|bullets|paragraphs?"
    r"|terms|table|\w+(?:ish|ese|ian)|french|german|dutch|arabic|hindi|korean)))*"
)
_ASKS_FOR_RECAP = re.compile(
    rf"{POLITELY}(?:(?:summari[sz]e|shorten|simplify|rephrase|rewrite|repeat|translate|recap"
    rf"|condense|tl dr|tldr|shorter)(?: {_THAT}| (?:our|the|this) (?:conversation|chat))?"
    rf"|(?:make|put|say|explain|sum) {_THAT}(?: up)?|give me (?:a|the) (?:summary|short version)"
    rf"|what did (?:you|i) (?:just |first )?(?:say|ask|tell)(?: me| you)?(?: first| earlier)?"
    rf"|what was my (?:first|last|previous) question|resumelo|resume (?:eso|ca|cela)"
    rf"|fass das zusammen){_SHAPE}"
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_LENGTH = re.compile(rf"\b([1-9]|{'|'.join(_COUNTS)}) (?:\w+ )?(?:sentence|line|point|bullet)s?\b")


def is_small_talk(text: str) -> bool:
    """A greeting, thanks, a question about the agent itself, or no words at all."""
    if len(text) > LONGEST_REMARK:
        return False
    said = words(text)
    return not said or (len(said) <= 12 and bool(_SMALL_TALK.fullmatch(" ".join(said) + " ")))


def follow_up_kind(text: str) -> Literal["sources", "recap"] | None:
    """What a message wants of the last answer, when that needs no search."""
    said = " ".join(words(text)) if len(text) <= LONGEST_REMARK else ""
    if _ASKS_FOR_SOURCES.fullmatch(said):
        return "sources"
    return "recap" if _ASKS_FOR_RECAP.fullmatch(said) else None


def sentences_wanted(text: str) -> int | None:
    """The two of "sum that up in two sentences"."""
    wish = _LENGTH.search(" ".join(words(text)))
    return (_COUNTS.get(wish[1]) or int(wish[1])) if wish else None
