"""Tell a wish to change a brief from a question about it, without a model."""

import re

from news_agent.text.vocabulary import POLITELY

_OPENING = re.compile(POLITELY, re.IGNORECASE)
_PART = r"(?:brief|report|summary|section|findings|draft|text|version|paragraph|table|part)"
# In "update this week" and "cut that rate", the word belongs to a noun of the news.
_ALONE = (
    r"(?=\s*(?:$|[,.;:!?])| (?:a|an|the|to|in|into|for|with|as|by|so|and|down|up|please|again"
    r"|more|less|much|\w+ly|(?:short|long|brief|simpl|clear|tight|plain|easi)(?:e|er)?"
    r"|concise|formal|informal|neutral|readable|half|one|two)\b)"
)
_THE_BRIEF = rf"(?:it\b|(?:this|that){_ALONE}|(?:the|this|that) {_PART}\b(?!['’]))"
_NAMES_THE_BRIEF = re.compile(
    r"(?:make|shorten|lengthen|expand|condense|tighten|trim|simplify|rewrite|revise|rework|redo"
    rf"|update|translate|cut) {_THE_BRIEF}"
    r"|(?:add|include) (?:an? |some |more )?(?:section|paragraph|table|details?|part"
    r"|more(?= on| about|\W*$))\b"
    r"|(?:a (?:bit|little|lot) |much )?(?:shorter|longer|simpler)\W*(?:please\W*)?$",
    re.IGNORECASE,
)
# Headlines begin in these ways too.
_NAMES_A_SUBJECT = re.compile(
    r"(?:leave out|drop(?! (?:in|of|off|outs?|to|from|at|by)\b)|remove|omit|take out"
    r"|focus (?:more |only )?on) \w",
    re.IGNORECASE,
)
_GOES_ON_TO_ASK = re.compile(
    r"[,.:;–—-] ?(?:(?:what|why|who|when|where|how|is|are|was|were|did|does|has|have|will)\b"
    r"[^.?]{0,200}\?|(?:any|latest) (?:news|updates?)\b)",
    re.IGNORECASE,
)


def asks_for_revision(message: str) -> bool:
    """False when in doubt: a question is cheap, and a model may still see a revision in it."""
    message = message.strip()
    opening = _OPENING.match(message)
    assert opening is not None
    wish = message[opening.end() :]
    if _GOES_ON_TO_ASK.search(wish):
        return False
    if _NAMES_THE_BRIEF.match(wish):
        return True
    is_question = "?" in wish and "you" not in opening[0].lower()
    return not is_question and _NAMES_A_SUBJECT.match(wish) is not None
