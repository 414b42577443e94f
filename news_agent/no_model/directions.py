"""What a steering or revising message asks for, as far as rules can tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from news_agent.retrieval.documents import Document
from news_agent.text.vocabulary import KINDS_OF_STORY
from news_agent.text.words import terms

_OPENING_CHARS = 600
_A_PERSONS_STORY = re.compile(r"[A-Z]\w+ (?P<surname>[A-Z]\w+) (?P<kind>\w+)")
_CLAUSE = re.compile(
    r"\b(?:(?P<without>leave out|drop|remove|omit|exclude|skip|ignore|without|nothing (?:on|about))"
    r"|(?P<focus>(?:focus|concentrate)(?: more| only)? on|more (?:on|about)|look (?:at|into))"
    r"|(?:(?:add|include)(?: an? (?:section|paragraph|part) (?:on|about))?))"
    r" (?P<subject>(?:[^,;.!?\n]|\.(?=\w)){1,100})",
    re.IGNORECASE,
)
_NEXT_CLAUSE = re.compile(
    r" (?:and|but|then) (?=(?:focus|concentrate|add|include|leave|drop|make|look|remove)\b)", re.I
)
_SHORTER = re.compile(r"\b(?:short(?:er|en)|condense|tighten|trim|briefer|concise)\b", re.I)
_LONGER = re.compile(r"\b(?:longer|lengthen|expand|more detail)", re.I)
_FILLER = re.compile(r"^(?:the|any|all|(?:the )?(?:section|part)s? (?:on|about)) ", re.I)


@dataclass
class Directions:
    without: list[str] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    focus: list[str] = field(default_factory=list)
    """Those of the `sections` that the summary should be about too."""
    length: float = 1
    """As a share of the usual length."""

    @classmethod
    def read(cls, messages: Sequence[str]) -> "Directions":
        directions = cls()
        for message in messages:
            for clause in _CLAUSE.finditer(_NEXT_CLAUSE.sub("; ", message)):
                subjects = [
                    _FILLER.sub("", _FILLER.sub("", subject.strip()))
                    for subject in re.split(" (?:and|or) ", clause["subject"])
                ]
                (directions.without if clause["without"] else directions.sections).extend(subjects)
                directions.focus += subjects if clause["focus"] else []
            if _SHORTER.search(message):
                directions.length /= 2
            elif _LONGER.search(message):
                directions.length *= 1.75
        return directions

    def rules_out(self, text: str) -> bool:
        return any(mentions(text, subject) for subject in self.without)

    def rules_out_report(self, document: Document) -> bool:
        """Its headline has the subject, or a word of it that the opening completes."""
        title = document.source.title
        return any(
            any(mentions(title, word) for word in subject.split())
            and mentions(f"{title} {document.text[:_OPENING_CHARS]}", subject)
            for subject in self.without
        )


def mentions(text: str, subject: str) -> bool:
    letters = subject.replace(".", "")
    if letters.isupper():
        # "US" is not "us", and is also written "U.S."
        spelled = r"\.?".join(map(re.escape, letters))
        return re.search(rf"\b{spelled}\b", text) is not None
    # The "Ansa Korv affair" is mentioned wherever Korv is.
    named = _A_PERSONS_STORY.fullmatch(subject)
    is_story = named and KINDS_OF_STORY.issuperset(terms(named["kind"]))
    wanted = set(terms(named["surname"] if named and is_story else subject))
    return bool(wanted) and wanted <= set(terms(text))
