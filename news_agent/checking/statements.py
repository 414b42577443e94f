"""Tell what a sentence asserts about the world, if anything."""

import re

from news_agent.evidence.calendar_dates import find_dates
from news_agent.evidence.citations import CITATION, without_citations
from news_agent.evidence.figures import find_figures
from news_agent.evidence.names import find_names
from news_agent.evidence.words import count_words, fold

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
_UNKNOWN = re.compile(
    r"\b(?:is|are|was|were|remains?|remained|it's)(?: (?:still|also|currently|as yet))? "
    r"(?:unclear|unknown|uncertain|unconfirmed|not (?:yet |immediately )?"
    r"(?:clear|known|available|specified|stated|given|mentioned))\b"
    rf"|\b{_OUR_SOURCES}(?: \w+){{0,3}} (?:(?:do|does|did)(?: not|n't)(?: \w+ly| yet)? {_TELL}"
    rf"|{_TELL}s? (?:no|nothing|little))\b"
    rf"|\b(?:none of|neither of|neither|nothing in|no) {_OUR_SOURCES}(?: \w+)? {_TELL}"
    r"|^(?:i|we) (?:could(?: not|n't)|can(?:not|'t)|d(?:o|id)(?: not|n't)|found no|have no"
    r"|(?:was|were|am) (?:unable|not able))(?![^\"“]*[\"”])"
    r"|\b(?:no|little|not enough) (?:further |other |more )?(?:information|details?)\b"
    r"|\b(?:has|have) (?:not (?:yet )?been|yet to be) (?:independently )?"
    r"(?:confirmed|verified|determined|established|disclosed)\b"
    r"|\bcould not be (?:independently )?(?:confirmed|verified)\b"
    r"|\bno (?:esta claro|se sabe|hay informacion)|\bse desconoce|\blas fuentes no\b"
    r"|\bon (?:ignore|ne sait pas)|\bles sources ne\b|\b(?:ist|bleibt) (?:noch )?unklar"
    r"|\bnicht bekannt|\bdie quellen \w+ (?:nicht|keine)|\bnao se sabe|\bas fontes nao\b"
    r"|\bnon e chiaro|\ble fonti non\b|неизвестно|尚不清楚|不明"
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
_OPENING_PHRASE = re.compile(r"(?:As of|According to|Based on|Beyond|Apart from)[^,]*$")
_PERSONAL = re.compile(
    r"\b(?:I|[Yy]our?|me|[Mm]y|[Ww]e|[Ff]or example)\b"
    r"|^(?:Ask|Try|Say|Tell|Just|Have|Enjoy|Happy)\b"
)
_LONGEST_LEAD_IN = 14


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
    if not CITATION.search(sentence) and _is_talk(text):
        return ""
    clauses = _CLAUSE_BREAK.split(text)
    known = [part for clause in clauses if (part := _before_the_unknown(clause))]
    return text if known == clauses else "; ".join(known)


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
        return count_words(text) <= _LONGEST_LEAD_IN
    return count_words(text) < 2 or _ABOUT_THE_SOURCES.match(folded) is not None


def _before_the_unknown(clause: str) -> str:
    """`Twelve died` of `Twelve died, the cause is unknown`."""
    parts = _ASIDE.split(clause)
    for at, part in enumerate(parts):
        if _UNKNOWN.search(fold(part)):
            before = ", ".join(parts[:at])
            is_statement = count_words(before) > 4 or re.search(r"\d \w+ \w", before)
            return before if is_statement and not _OPENING_PHRASE.match(before) else ""
    return clause
