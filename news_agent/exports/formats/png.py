"""A one-page infographic, 1,200 pixels wide, laid out by `typst/infographic.typ`."""

from contextlib import suppress
from datetime import date

from news_agent.exports.document import (
    Document,
    Line,
    cited_in,
    claims_in,
    clipped,
    plain,
    wording,
)
from news_agent.exports.events import events_of
from news_agent.exports.key_figures import key_figures
from news_agent.exports.options import ExportOptions
from news_agent.exports.outline import highlights, topics_of
from news_agent.exports.record import review_lines
from news_agent.exports.typesetting import Data, line_data, text_data, typeset
from news_common.text import one_line

_POINTS = 4
_POINT_CHARS = 420
_SOURCES = 10
_EVENTS = 8
_EVENT_CHARS = 240


def render(document: Document, options: ExportOptions) -> bytes:
    events = events_of(document, _EVENTS)
    in_timeline = [event.sentence for event in events]
    # A watch's story is all timeline, and what it opens with is the most out of date.
    is_story = bool(events) and all(
        run.kind == "watch" and run.answer and run.answer.timeline for run in document.runs
    )
    figures = key_figures(document, len(document.claims))
    if is_story:
        figures = [one for said in in_timeline[::-1] for one in figures if one.sentence == said]
    figures = figures[: 6 if options.audience == "analyst" else 3]
    # Five cards would leave a hole in the grid.
    figures = figures[:4] if len(figures) == 5 else figures
    in_cards = [figure.sentence for figure in figures]
    topics = topics_of(document)
    is_mixed = document.kind == "conversation" and document.question is not None
    asked = {
        claim.id: topic.question
        for topic in topics
        for point in topic.points
        for claim in claims_in(point)
    }

    def question_of(line: Line) -> str | None:
        return next((asked[claim.id] for claim in claims_in(line)), None)

    def label_of(line: Line) -> Data | None:
        question = question_of(line)
        if not (question and is_mixed):
            return None
        return text_data(one_line(question, 90), longest_word=22)

    said = {wording([sentence]) for sentence in [*in_cards, *in_timeline]}
    carded = {question_of([sentence]) for sentence in in_cards}
    rest = [e for e in highlights(document, _POINTS + len(figures)) if wording([e]) not in said]
    rest = [sentence for sentence in rest if not (sentence.claim and sentence.claim.overtaken)]
    rest.sort(key=lambda sentence: question_of([sentence]) in carded)
    points: list[Line] = [[sentence] for sentence in rest[:_POINTS] if not is_story]
    notes = [topic.note for topic in topics if topic.note and not document.claims][:1]
    if not (points or figures or events):
        points = [line for topic in topics for line in topic.lines][:_POINTS]
    else:
        notes += [plain(clipped(line, _POINT_CHARS)) for line in topics[0].asides[:2]]
    notes += [plain(clipped(line, _POINT_CHARS)) for line in review_lines(document, digests=False)]
    shown = [*in_cards, *in_timeline, *(sentence for point in points for sentence in point)]
    cited = cited_in(shown)
    others = [number for number in document.sources if number not in cited]
    # A conversation's other sources are about answers that the picture does not show.
    room = 0 if is_mixed else max(0, _SOURCES - len(cited))
    listed = sorted([*cited, *others[:room]])
    unlisted = len(document.sources) - len(listed)
    content = {
        "scope": text_data(document.question) if is_mixed and document.question else None,
        "figures": [
            vars(figure)
            | {"sentence": line_data([figure.sentence], 22), "label": label_of([figure.sentence])}
            for figure in figures
        ],
        "points": [
            line_data(clipped(point, _POINT_CHARS)) | {"label": label_of(point)} for point in points
        ],
        "points_label": document.labels.findings if claims_in(shown) else document.labels.answer,
        "notes": list(map(text_data, [*notes, *document.legend_for(shown)])),
        "timeline": [
            line_data(clipped([one.sentence], _EVENT_CHARS)) | {"day": _day(document, one.date)}
            for one in events
        ],
        "sources": [
            {
                "number": number,
                "byline": text_data(document.byline(document.sources[number])),
                "title": text_data(one_line(document.sources[number].title, 100)),
            }
            for number in listed
        ],
        "more_sources": document.labels.more.format(unlisted) if unlisted else None,
    }
    return typeset("infographic.typ", "png", document, options.theme, content)


def _day(document: Document, day: str) -> str:
    with suppress(ValueError):
        return document.labels.day(date.fromisoformat(day))
    return day
