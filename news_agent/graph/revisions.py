"""Tell a wish to change a brief from a question about it, without a model."""

import re

_POLITE = r"(?:(?:please|now|ok(?:ay)?|and|also|can you|could you|would you)[, ]+){0,3}"
_REVISION = re.compile(
    _POLITE
    + r"(?:make (?:it|this|that|the (?:brief|report|summary))\b"
    + r"|(?:shorten|lengthen|expand|condense|tighten|trim|simplify|rewrite|revise|rework|redo"
    + r"|update|translate|cut) (?:it|this|that|the (?:brief|report|summary|section|findings))\b"
    + r"|(?:add|include) (?:an? |some |more )?(?:section|paragraph|table|details?|part|more)\b"
    + r"|(?:leave out|drop|remove|omit|take out|focus (?:more |only )?on) \w"
    + r"|(?:a (?:bit|little|lot) |much )?(?:shorter|longer|simpler)\W*(?:please\W*)?$)",
    re.IGNORECASE,
)


def asks_for_revision(message: str) -> bool:
    return _REVISION.match(message.strip()) is not None
