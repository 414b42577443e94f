"""Tell what a sentence asserts about the world, if anything."""

import re

from news_agent.text.citations import CITATION, without_citations
from news_agent.text.dates import find_dates
from news_agent.text.figures import Figure, find_figures
from news_agent.text.names import find_names
from news_agent.text.vocabulary import IRREGULAR_PAST
from news_agent.text.words import count_words, fold, words

_LINK = re.compile(r"\[([^\[\]]{0,400})\]\([^()\s]{0,2000}\)|https?://\S+")
_EMPHASIS = re.compile(r"\\(?=\W|_)|(?<!\\)(?:[*`]+|~~|(?<!\w)_+|_+(?!\w))")
_LABEL = re.compile(r"\*\*[^*\n]{1,40}(?::\*\*|\*\*:)")
_CLAUSE_BREAK = re.compile(
    r"; |,? (?:but|though|although|pero|aunque|mais|aber) |, (?:and|while|yet|so|y|et|und) "
)
_OUR_SOURCES = (
    r"(?:the |these |those |my |our )?(?:(?:available|provided|cited|retrieved|supplied) )?"
    r"(?:sources?|articles?|reports|reporting|coverage|evidence|search results|passages)"
)
_TELL = (
    r"(?:say|state|give|offer|contain|provide|include|make|mention|specif(?:y|ie)|explain|report"
    r"|cover|address|indicate|name|identif(?:y|ie)|confirm|establish|detail|describe|discuss|agree)"
)
_NOT_FOUND = re.compile(
    rf"\b{_OUR_SOURCES}(?: \w+){{0,3}} (?:(?:do|does|did)(?: not|n't)(?: \w+ly| yet)? {_TELL}"
    rf"|{_TELL}s? (?:no|nothing|little))\b"
    rf"|\b(?:none of|neither of|neither|nothing in|no) {_OUR_SOURCES}(?: \w+)? {_TELL}"
    r"|^(?:i|we) (?:could(?: not|n't)|can(?:not|'t)|d(?:o|id)(?: not|n't)|found no|have no"
    r"|(?:was|were|am) (?:unable|not able))(?![^\"“]*[\"”])"
    r"|\b(?:no|little|not enough) (?:information|details?)\b"
    r"|\bno hay informacion|\blas fuentes no\b|\bles sources ne\b|\bdie quellen \w+ (?:nicht|keine)"
    r"|\bas fontes nao\b|\ble fonti non\b"
)
_UNKNOWN = re.compile(
    _NOT_FOUND.pattern
    + r"|\b(?:is|are|was|were|remains?|remained|it's)(?: (?:still|also|currently|as yet))? "
    r"(?:unclear|unknown|uncertain|unconfirmed|not (?:yet |immediately )?"
    r"(?:clear|known|available|specified|stated|given|mentioned))\b"
    r"|\b(?:no|little|not enough) (?:further|other|more) (?:information|details?)\b"
    r"|\b(?:has|have) (?:not (?:yet )?been|yet to be) (?:independently )?"
    r"(?:confirmed|verified|determined|established|disclosed)\b"
    r"|\bcould not be (?:independently )?(?:confirmed|verified)\b"
    r"|\bno (?:esta claro|se sabe)|\bse desconoce|\bon (?:ignore|ne sait pas)|\bnicht bekannt"
    r"|\b(?:ist|bleibt) (?:noch )?unklar|\bnao se sabe|\bnon e chiaro|неизвестно|尚不清楚|不明"
)
_SUPPOSING = re.compile(r"\b(?:whether|if|si|ob)\b")
_FRAME = re.compile(
    r"(?:(?:please|do|also) )*(?:note|be aware|(?:bear|keep) in mind|remember)(?: that|[,:]) "
    r"|(?:i|we) can (?:also )?(?:confirm|say|report|add|tell you)(?: that|:)? (?!more|about)"
    r"|(?:i'm |i am )?(?:happy|glad|sorry) to (?:say|report|confirm|tell you)(?: that|[,:])? "
    r"|it(?:'s| is) (?:worth|important to) (?:noting|note) that ",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    r"\W*(?:(?:hello|hi|hey|greetings|good (?:morning|afternoon|evening)|thanks|thank you|sure"
    r"|certainly|of course|okay|ok|yes|no|sorry|(?:good|great) question|you're welcome|hola|gracias"
    r"|claro|bonjour|merci|hallo|danke|ciao|ola|你好|こんにちは)(?: there| for asking)?\b\W*)*"
    r"(?:$|(?:let me know|feel free|(?:i )?hope (?:this|that)|(?:i'm |i am )?(?:happy|glad) to"
    r"|if you(?:'d| would| want| need| have| like)|i can |please |aqui (?:tienes|esta)|voici"
    r"|(?:here|below)(?:'s| is| are) (?:what|a|an|the|some|how)\b[^:]*:?$))"
)
_ABOUT_THE_SOURCES = re.compile(
    rf"{_OUR_SOURCES} (?:disagree|differ|conflict|vary|give (?:different|conflicting))\b[^:\d]*$"
)
_ASIDE = re.compile(r", | (?:whose|which|that) | and (?=it |its |their )")
# Two subjects joined by "and" would take "are".
_SECOND_CLAUSE = re.compile(r" and (?=(?:the|there|no) (?:\S+ ){0,8}?(?:is|was|has|remains) )")
_POINTS_AHEAD = frozenset(
    """following follows these here below include includes included including key main several
    some other various ways reasons points summary overview timeline according based""".split()
)
_OPENING_PHRASE = re.compile(r"(?:As of|According to|Based on|Beyond|Apart from)[^,]*$")
_PERSONAL = re.compile(
    r"\b(?:I|[Yy]our?|me|[Mm]y|[Ww]e|[Ff]or example)\b"
    r"|^(?:Ask|Try|Say|Tell|Just|Have|Enjoy|Happy)\b"
)
_LONGEST_LEAD_IN, _LONGEST_LABEL = 14, 5
_NO_AMOUNT = re.compile("ordinal|year|(?:hour|day|week|month)s")
_LONGEST_LIST = 10


def plain_text(sentence: str) -> str:
    """Without citations, links and emphasis. A bold label loses its capitals: it is no name."""
    text = _LINK.sub(lambda found: found[1] or "", without_citations(sentence))
    if label := _LABEL.match(text):
        text = label[0].lower() + text[label.end() :]
    return _EMPHASIS.sub("", text).strip()


def assertion_of(sentence: str) -> str:
    """The part to test: none of a greeting, a question, a lead-in or a stated unknown."""
    text = plain_text(sentence)
    if not any(character.isalnum() for character in text) or sentence.startswith(("```", "~~~")):
        return ""
    text = text[frame.end() :] if (frame := _FRAME.match(text)) else text
    if not CITATION.search(sentence) and _is_talk(text):
        return ""
    clauses = [part for clause in _CLAUSE_BREAK.split(text) for part in _two_clauses(clause)]
    known = [part for clause in clauses if (part := _before_the_unknown(clause))]
    return text if known == clauses else "; ".join(known)


def presumed_figures(sentence: str) -> list[Figure]:
    """Those taken for granted outside the assertion: "The 950 dead have not been confirmed"."""
    text, asserted = plain_text(sentence), assertion_of(sentence)
    if text == asserted or _NOT_FOUND.search(fold(text)):
        return []
    # "Here are 5 key points" counts what follows.
    least = _LONGEST_LIST if _is_talk(text) else 1
    return [
        figure
        for figure in find_figures(_SUPPOSING.split(text)[0])
        if figure.value > least
        and figure.text not in asserted
        and not _NO_AMOUNT.fullmatch(figure.unit)
    ]


def states_particulars(statement: str) -> bool:
    """Whether a line of conversation gives a figure, date or name, other than as advice."""
    if _PERSONAL.search(statement):
        return False
    has_figure = any(
        figure.text.lower() not in ("one", "first") for figure in find_figures(statement)
    )
    return has_figure or bool(find_dates(statement) or find_names(statement))


def _is_talk(text: str) -> bool:
    folded = fold(text)
    if text.endswith(("?", "？", "؟")) or _PLEASANTRY.match(folded):
        return True
    if any(character.isdigit() for character in text):
        return False
    if text.endswith((":", "：")):
        *opening, _ = said = words(text)
        narrates = len(said) > _LONGEST_LABEL and _has_past_tense(opening)
        is_statement = narrates and _POINTS_AHEAD.isdisjoint(said)
        return count_words(text) <= _LONGEST_LEAD_IN and not is_statement
    return count_words(text) < 2 or _ABOUT_THE_SOURCES.match(folded) is not None


def _has_past_tense(said: list[str]) -> bool:
    return any(word.endswith("ed") or word in IRREGULAR_PAST for word in said)


def _two_clauses(text: str) -> list[str]:
    parts = _SECOND_CLAUSE.split(text, maxsplit=1)
    return parts if _has_past_tense(words(parts[0])) else [text]


def _before_the_unknown(clause: str) -> str:
    """`Twelve died` of `Twelve died, the cause is unknown`."""
    parts = _ASIDE.split(clause)
    for at, part in enumerate(parts):
        if _UNKNOWN.search(fold(part)):
            before = ", ".join(parts[:at])
            is_statement = count_words(before) > 4 or re.search(r"\d \w+ \w", before)
            return before if is_statement and not _OPENING_PHRASE.match(before) else ""
    return clause
