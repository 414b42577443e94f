"""Tell a chat front end's own prompts (name this chat, tag it) from a person's questions.

Such a prompt orders a label for the conversation itself. All three parts must be there, because
"generate a headline about the strike" and "who won the title?" are about the news.
"""

import re

# The order stands at one end; between them a front end pastes the conversation.
_END_CHARS = 600

_TRANSCRIPT = re.compile(r"<(chat_history|conversation|type)>", re.IGNORECASE)
_TASK_HEADING = re.compile(r"\W{0,8}task\b", re.IGNORECASE)
_ORDER = (
    r"(?:generat\w+|creat\w+|writ\w+|suggest\w*|provide|give|make|propose|produce|return|choose"
    r"|summari[sz]e|come up with)"
)
_LABEL = (
    # In "a timeline of the title race", it is not the title that is ordered.
    r"(?<! (?:of|on|in) the )(?<!about the )"
    r"(?:title|header|tags|emoji|follow[- ]?ups?(?= questions| prompts| for)|search quer(?:y|ies)"
    r"|(?:short|concise|brief) name)"
)
_CHAT = r"(?:conversation|chat|dialog(?:ue)?|thread)"
_THIS_CHAT = (
    # "The conversation between the two leaders" and "the chat app" are not this conversation.
    rf"(?:(?:this|our|the|a|following|above|previous|user's) {_CHAT}"
    r"(?! (?:between|about|around|over|on|apps?|bots?|leak\w*)\b)"
    r"|(?:user's|first|following|above) (?:first )?(?:messages?|prompt|query)"
    r"|(?:for|of) (?:the|this) prompt)"
)
_ASKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_ORDER}\b[^.?!\n]{{0,90}}\b{_LABEL}\b[^?]{{0,160}}?\b{_THIS_CHAT}\b",
        rf"\b{_THIS_CHAT}\b[^?]{{0,160}}?\b{_ORDER}\b[^.?!\n]{{0,90}}\b{_LABEL}\b",
        rf"\b{_ORDER}\b[^.?!\n]{{0,40}}\b{_THIS_CHAT}\b[^.?!\n]{{0,60}}\b{_LABEL}\b",
        rf"\b{_ORDER}\b[^.?!\n]{{0,40}}\b{_CHAT} (?:titles?|names?|tags)\b",
        rf"\b(?:name|title|tag|label) (?:this|our|the following|the above) {_CHAT}\b",
        rf"\bgive (?:this|our|the) {_CHAT} an? (?:\w+ )?name\b",
        rf"^{_ORDER} an? [\w ,-]{{0,30}}\btitle(?: for| of)?(?: this| the following)?(?: text)?:",
        r"\byou are an? (?:auto-?complet|(?:\w+ ){0,2}title generator)",
        r"\bsummari[sz]e the discussion\b[^.\n]{0,80}\bas a prompt\b",
        r"(?:上述|上面|以上|以下|这段|這段|用户|本次)的?(?:会话|对话|聊天|會話|對話)[^。\n]{0,30}(?:标题|標題)",
    )
]
# A standing instruction may want a title or follow-ups with each answer, and still an answer.
_WANTS_ANSWERS = re.compile(
    r"\banswer(?:s|ing)?\b(?! (?:only|with|in)\b)|\b(?:each|every) (?:reply|response)\b",
    re.IGNORECASE,
)


def is_housekeeping(prompt: str, system: str) -> bool:
    if _TASK_HEADING.match(prompt) and _TRANSCRIPT.search(prompt):
        return True
    return _asks(prompt) or (_asks(system) and not _WANTS_ANSWERS.search(system))


def _asks(text: str) -> bool:
    ends = {text[:_END_CHARS], text[-_END_CHARS:]}
    return any(pattern.search(end) for pattern in _ASKS for end in ends)
