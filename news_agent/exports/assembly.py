"""Runs as one document."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from news_agent.contract.answers import Claim, Source
from news_agent.contract.records import Run
from news_agent.exports.characters import printable, web_link
from news_agent.exports.document import (
    Block,
    Document,
    Heading,
    Note,
    Paragraph,
    Quote,
    claims_in,
    line_of,
    plain,
)
from news_agent.exports.downloads import is_revision, subject_of, turns_of
from news_agent.exports.labels import Labels, labels_for
from news_agent.exports.logos import read_logo
from news_agent.exports.options import ExportOptions
from news_agent.exports.parsing import parse, without_markup
from news_agent.exports.record import status_of
from news_agent.text.marks import marks_of
from news_agent.text.numbering import Numbering, in_citation_order
from news_agent.text.phrases import phrase
from news_common.domains import canonical_url
from news_common.text import one_line

_TITLE_CHARS = 160
_SUBTITLE_CHARS = 240
_HEADLINE_CHARS = 300
_PUBLISHER_CHARS = 60
_KINDS: dict[str, Literal["answer", "brief", "check"]] = {"brief": "brief", "check": "check"}


def assemble(runs: Sequence[Run]) -> Document:
    turns = turns_of(runs)
    answers = [run.answer for run in turns if run.answer]
    # The code goes into attributes of HTML, Word and Typst.
    code = re.match(r"[a-z]{2,3}\b", answers[0].language.lower()) if answers else None
    language = code[0] if code else "en"
    labels = labels_for(language)
    contents = _Contents(labels, language)
    kind: Literal["answer", "brief", "check", "conversation"]
    if len(turns) > 1:
        kind = "conversation"
        title, asked = _scope(turns, labels)
        blocks = [block for run in turns for block in _turn(run, contents.blocks(run), labels)]
    else:
        kind = _KINDS.get(turns[0].kind, "answer")
        # A check's query is the text that follows.
        is_unasked = is_revision(turns[0]) or (turns[0].kind == "check" and not turns[0].recheck_of)
        question = "" if is_unasked else printable(turns[0].query).strip()
        own_title, blocks = _without_title(contents.blocks(turns[0]))
        if answers and answers[0].title and not answers[0].text.startswith("# "):
            own_title = _short(answers[0].title, _TITLE_CHARS)
        title = own_title or _short(question, _TITLE_CHARS) or getattr(labels, kind)
        blocks = _levelled(blocks, 1)
        asked = question if question and question != title else None
    # A conversation is a draft while any answer in it is.
    is_signed = all(run.sign_offs for run in turns if run.answer)
    return Document(
        title=title,
        kind=kind,
        question=asked,
        date=turns[-1].finished_at or turns[-1].created_at,
        version=answers[0].version if kind != "conversation" and answers else None,
        labels=labels,
        language=language,
        blocks=blocks,
        claims=contents.claims,
        sources=contents.sources,
        runs=runs,
        status=status_of([one for run in turns for one in run.sign_offs] * is_signed, labels),
        overridden=[claim for claim in contents.claims if claim.review],
    )


def presented(document: Document, options: ExportOptions) -> Document:
    """Give a document the title, the names and the logo that came with the request."""
    return replace(
        document,
        title=_short(options.title or "", _TITLE_CHARS) or document.title,
        author=_short(options.author or "", _TITLE_CHARS),
        organisation=_short(options.organisation or "", _TITLE_CHARS),
        logo=read_logo(options.logo) if options.logo else None,
    )


class _Contents:
    """Gives the claims and sources of several answers one series of numbers each."""

    def __init__(self, labels: Labels, language: str) -> None:
        self.labels = labels
        self._language = language
        self.claims: list[Claim] = []
        self._series = Numbering()
        self.sources = self._series.sources
        self._numbers: dict[str | tuple[int, str], int] = {}

    def blocks(self, run: Run) -> list[Block]:
        if run.answer is None:
            if run.partial_text and run.partial_text.strip():
                return [
                    Note(self.labels.draft),
                    Quote(parse(run.partial_text, [], {}, self._language)),
                ]
            return [Note(self.labels.unanswered)]
        ids = {source.id: self._add_source(source) for source in in_citation_order(run.answer)}
        claims = [self._add_claim(claim, ids) for claim in run.answer.claims]
        blocks = parse(run.answer.body, claims, ids, self._language)
        if written := run.answer.cached_at:
            blocks.append(Note(phrase("cached", run.answer.language, time=written)))
        return blocks

    def _add_source(self, source: Source) -> int:
        url, publisher = web_link(source.url), _short(source.publisher, _PUBLISHER_CHARS)
        if source.document_id:
            publisher = phrase("own_document", self._language)
        title = _short(source.title, _HEADLINE_CHARS) or publisher
        # An article that a later turn found again may have a new id there.
        key = canonical_url(url) if url else source.document_id or (source.id, title)
        if key not in self._numbers:
            safe = {"url": url, "title": title, "publisher": publisher}
            self._numbers[key] = self._series.add(source.model_copy(update=safe))
        return self._numbers[key]

    def _add_claim(self, claim: Claim, ids: dict[int, int]) -> Claim:
        changes = {
            "id": len(self.claims) + 1,
            "text": without_markup(claim.text),
            "reason": printable(claim.reason),
            "sources": [ids[source] for source in claim.sources if source in ids],
            "evidence": [
                each.model_copy(update={"source": ids[each.source], "quote": printable(each.quote)})
                for each in claim.evidence
                if each.source in ids
            ],
        }
        self.claims.append(claim.model_copy(update=changes))
        return self.claims[-1]


def _short(text: str, limit: int) -> str:
    return one_line(printable(text), limit)


def _without_title(blocks: list[Block]) -> tuple[str | None, list[Block]]:
    match blocks:
        case [Heading(level=1, line=line), *rest] if len(plain(line)) <= _TITLE_CHARS:
            if not any(map(marks_of, claims_in(line))):
                return plain(line), rest
    return None, blocks


def _scope(turns: Sequence[Run], labels: Labels) -> tuple[str, str | None]:
    """A conversation's title and subtitle. One question cannot head the answers to others."""
    sourced = [run for run in turns if run.answer and run.answer.sources] or turns[:1]
    named = (_short(_name_of(run), _TITLE_CHARS) for run in sourced)
    subjects = list({name.casefold(): name for name in named if name}.values())
    if len(subjects) < 2:
        return subjects[0] if subjects else labels.conversation, None
    shown = subjects[:1]
    while shown != subjects and len(" · ".join(subjects[: len(shown) + 1])) <= _SUBTITLE_CHARS:
        shown = subjects[: len(shown) + 1]
    if left := len(subjects) - len(shown):
        shown.append(labels.more.format(left))
    return labels.answers.format(len(subjects)), " · ".join(shown)


def _name_of(run: Run) -> str:
    """The versions of a brief share its title."""
    return without_markup(subject_of(run)) if run.kind == "brief" else run.query


def _turn(run: Run, blocks: list[Block], labels: Labels) -> list[Block]:
    question = printable(run.query).strip()
    own_title, body = _without_title(blocks)
    heading, is_cut = _short(question, _TITLE_CHARS), len(question) > _TITLE_CHARS
    version = run.answer.version if run.answer and run.revision_of else None
    if version:
        heading = own_title or (heading if run.edited else labels.brief)
        heading += f" · {labels.version.format(version)}"
    in_full = [Quote([Paragraph(line_of(question))])] if is_revision(run) or is_cut else []
    return [Heading(1, line_of(heading), is_question=True), *in_full, *_levelled(body, 2)]


def _levelled(blocks: list[Block], top: int) -> list[Block]:
    """Headings start at `top` and skip no level."""
    levels = sorted({block.level for block in blocks if isinstance(block, Heading)})
    return [
        replace(block, level=top + levels.index(block.level))
        if isinstance(block, Heading)
        else block
        for block in blocks
    ]
