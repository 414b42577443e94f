"""Read what a steering or revising message asks for, and note what only a model could do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from news_agent.no_model.queries import POLITELY, keywords
from news_agent.retrieval.documents import Document
from news_agent.text.names import find_names
from news_agent.text.words import term_set

_OPENING_CHARS = 600
_LONGEST_SUBJECT = 6
_LEAVE_OUT = r"leave out|take out|drop|remove|omit|exclude|skip|ignore"
_FOCUS = r"(?:focus|concentrate)(?: more| only)? on"
_ADD = r"(?:add|include) (?:an? (?:section|paragraph|part)|more|something) (?:on|about)|more on"
_REWORK = r"make|rewrite|revise|rework|redo|update|translate|simplify|retitle|rename|change|cut"
_LENGTH = r"shorten|condense|tighten|trim|lengthen|expand"
_THE_BRIEF = (
    r"(?:it\b(?-i:(?! in [A-Z]))|(?:this|that)(?! (?:week|month|year|morning))"
    r"|the (?:brief|report|summary|section|findings|draft|text|title|table)\b)"
)
_CLAUSE_END = re.compile(
    rf"[;!?\n]|\.(?<!(?-i:[A-Z])\.)(?: |$)|(?:,|,? (?:and|but|then)) "
    rf"(?=(?:please )?(?:{_LEAVE_OUT}|{_FOCUS}|{_REWORK}|{_LENGTH}|add|include|use|put|write)\b)",
    re.IGNORECASE,
)
_DIRECTION = re.compile(
    rf"{POLITELY}(?:(?:(?P<without>{_LEAVE_OUT})|(?P<focus>{_FOCUS})|{_ADD}) (?P<subjects>.+?)"
    rf"|(?P<length>(?:{_LENGTH})(?: {_THE_BRIEF})?|(?:make {_THE_BRIEF} )?"
    r"(?:a (?:bit|little|lot) |much )?(?:shorter|briefer|more concise|longer)))(?:,? please)?",
    re.IGNORECASE,
)
_ASKS_FOR_REVISION = re.compile(
    rf"{POLITELY}(?:(?:{_REWORK}|{_LENGTH}) {_THE_BRIEF}|(?:leave out|take out|omit|{_FOCUS}) \w"
    r"|(?:drop|remove) (?:the|any|all|sources?)\b|(?:add|include) (?:an? )?(?:section|paragraph"
    r"|table|more (?:on|about))\b|(?:\w+ ){0,2}(?:shorter|longer|simpler)\W*(?:please\W*)?$)",
    re.IGNORECASE,
)
_FILLER = re.compile(r"^(?:(?:the|any|all) )?(?:(?:section|part)s? (?:on|about) (?:the )?)?", re.I)
_SOURCES = re.compile(r"(?:sources? |\[)[\d\[\], and]+", re.IGNORECASE)
_A_PART_OF_THE_BRIEF = re.compile(
    r"\b(?:summary|title|section|paragraph|sentence|bullet|citation|heading|gap|point)s?\b", re.I
)


@dataclass
class Directions:
    without: list[str] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    focus: list[str] = field(default_factory=list)
    """Those of the `sections` that the summary should be about too."""
    length: float = 1
    """As a share of the usual length."""
    dropped_sources: list[int] = field(default_factory=list)
    unfollowed: list[str] = field(default_factory=list)
    """The clauses that need a model."""

    @classmethod
    def read(cls, messages: Sequence[str]) -> "Directions":
        directions = cls()
        for message in messages:
            for clause in map(str.strip, _CLAUSE_END.split(message)):
                if not directions._follow(clause) and keywords(clause):
                    directions.unfollowed.append(clause)
        return directions

    @property
    def changes_nothing(self) -> bool:
        return self == Directions(unfollowed=self.unfollowed)

    def rules_out(self, text: str) -> bool:
        return any(mentions(text, subject) for subject in self.without)

    def rules_out_report(self, document: Document) -> bool:
        """Whether it is named by number or publisher, or its headline has a subject left out."""
        source = document.source
        opening = f"{source.title} {document.text[:_OPENING_CHARS]}"
        return source.id in self.dropped_sources or any(
            mentions(source.publisher, subject)
            or (term_set(subject) & term_set(source.title) and mentions(opening, subject))
            for subject in self.without
        )

    def _follow(self, clause: str) -> bool:
        if not (asked := _DIRECTION.fullmatch(clause)):
            return False
        if asked["length"]:
            self.length *= 1.75 if re.search("(?i)longer|lengthen|expand", clause) else 0.5
            return True
        if asked["without"] and _SOURCES.fullmatch(asked["subjects"]):
            self.dropped_sources += map(int, re.findall(r"\d{1,9}", clause))
            return True
        subjects = [_FILLER.sub("", x) for x in re.split(r",? (?:and|or) |, ", asked["subjects"])]
        if any(
            len(x.split()) > _LONGEST_SUBJECT or _A_PART_OF_THE_BRIEF.search(x) for x in subjects
        ):
            return False
        (self.without if asked["without"] else self.sections).extend(subjects)
        self.focus += subjects if asked["focus"] else []
        return True


def asks_for_revision(message: str) -> bool:
    """Whether a message asks to change a brief. Headlines begin alike, so a question is none."""
    is_question = "?" in message and not re.match(r"(?i)\W*(?:\w+ ){1,2}you\b[^,:]*$", message)
    return not is_question and _ASKS_FOR_REVISION.match(message.strip()) is not None


def mentions(text: str, subject: str) -> bool:
    """Whether text has every word of a subject, or the last word of a full name in it."""
    letters = subject.replace(".", "")
    if letters.isupper():
        # "US" is not "us", and is also written "U.S."
        spelled = r"\.?".join(map(re.escape, letters))
        return re.search(rf"\b{spelled}\b", text) is not None
    # The "Ansa Korv affair" is mentioned wherever Korv is.
    names = [one.text.split() for one in find_names(subject) if one.text != subject]
    wanted = term_set(next((name[-1] for name in names if len(name) > 1), subject))
    return bool(wanted) and wanted <= term_set(text)
