"""Find the parts of an article that are not its report."""

import re

_OPENING = re.compile(
    r"\W*(?:(?:sign up|subscribe|log in) (?:for|to|now|here|today)|click here|read more"
    r"|(?:related(?: \w+)?|more|watch|read|contributing|photo|image|credit|editor.s note):"
    r"|follow (?:us|\w+ \w+) on\b|share this|advertisement\W*$|copyright (?:©|\d)|we use cookies"
    r"|this (?:site|website) uses|download (?:our|the) app|a version of this"
    r"|(?:hide|show) caption|(?:\d+ of \d+ )?photos:"
    r"|(?:ignore|disregard) (?:\w+ ){0,4}instructions)",
    re.IGNORECASE,
)
_ANYWHERE = (
    "©",
    "all rights reserved",
    "contributed to this report",
    "contributed to this story",
    " our newsletter",
    "your inbox",
    "sign up here",
    "/getty images",
    "hide caption",
    "ad feedback",
    "earn us a commission",
    "independently chosen by",
    "via getty images",
    "has reached out to",
    "not immediately return a request",
    "not immediately respond to a request",
)
# A link to another story, as in "New photos:The harbour after the storm".
_TEASER = re.compile(r"[^:]{1,60}(?:\S:['\"“‘]?[A-Z]|[a-z]:\d)|[A-Z][A-Z\d '’]{4,40}: .{1,90}\w$")
_BYLINE = re.compile(r"(?:[A-Z][a-z]+ by|By) (?:[A-Z][\w.'’-]*+,? ?|and ){2,12}$")
_ITEMS_OF_A_ROUND_UP = 3
_QUIZ = re.compile(r"^.{1,500}\?[\"”]? *(?:\n{1,3}[A-E][.)] .{1,100}$){2,5}", re.MULTILINE)
_DATELINE = re.compile(
    r"(?:(?:[►▶■●]|--) ?"
    r"|(?:[A-Z][a-z.]{1,20} ){1,3}[A-Z][a-z]{1,20}/[A-Z]{2,5}(?= (?:The|An?|In|On|This) )"
    r"|[\w ,./]{0,30}\((?:CNN|AP|AFP|Reuters|Bloomberg)[\w ]{0,12}\) ?[-–—]{0,2}"
    r"|\([A-Z][\w .&-]{1,30}\) ?(?:[–—]|--|- )"
    r"|[A-Z][A-Z .]{3,25}(?:, [\w. ]{2,15})?(?: \([\w .]{2,30}\))? ?(?:[–—]|--| - )"
    r"|[\w ,]{0,30}CNN[\w ]{0,10} —) ?(?=[A-Z\"“])"
)


def is_boilerplate(sentence: str) -> bool:
    if _OPENING.match(sentence) or any(map(sentence.lower().__contains__, _ANYWHERE)):
        return True
    return not sentence.endswith(".") and bool(_TEASER.match(sentence) or _BYLINE.match(sentence))


def is_round_up(title: str) -> bool:
    """Whether a title is like "Five things to know: the strike, the storm, the budget"."""
    return sum(map(title.count, (", ", "; ", ": "))) >= _ITEMS_OF_A_ROUND_UP


def without_quizzes(text: str) -> str:
    """Blank out multiple-choice questions: they match a question well, and most choices are false.

    What is left keeps its place in the text.
    """
    return _QUIZ.sub(lambda quiz: " " * len(quiz[0]), text) if "\nB" in text else text


def without_dateline(sentence: str) -> str:
    """Drop an opening such as "OSLO (AP) —", or a photographer's credit."""
    dateline = _DATELINE.match(sentence)
    return sentence[dateline.end() :] if dateline else sentence
