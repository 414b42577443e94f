"""A watch's report as a message: an e-mail that suits a phone, or plain text for a chat tool."""

import re
from dataclasses import dataclass
from html import escape

from news_agent.checking.segments import plain_text
from news_agent.contract.answers import Answer, Change, Source
from news_agent.exports.characters import printable, web_link
from news_agent.text.phrases import phrase
from news_common.text import one_line

_SUBJECT_CHARS = 140
_RIGHT_TO_LEFT = ("ar", "he", "fa", "ur")
# Mail programs drop style sheets, so each element carries its own style.
_PAGE = (
    "max-width:600px;margin:0 auto;padding:20px 16px;color:#1b1f24;overflow-wrap:anywhere;"
    "font:17px/1.45 -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif"
)
_TITLE = "margin:0;font:bold 24px/1.25 Georgia,serif"
_HEADING = (
    "margin:26px 0 0;padding-top:12px;border-top:1px solid #d5d9de;font-size:15px;color:#0b5394"
)
_STORY = "margin:14px 0 3px"
_ASIDE = "margin:3px 0 0;font-size:14px;color:#57606a"
_LABEL = "color:#9a3412"
_LINK = "color:#0b5394"
_MENTION = re.compile(r"(?<!\w)@(?=\w)|<(?=[@!#])")


@dataclass(frozen=True)
class _Item:
    label: str
    """Empty for what is simply new."""
    text: str
    earlier: str
    sources: list[Source]


def subject_line(query: str, answer: Answer) -> str:
    """Name the watch, and give its most important change."""
    lead = "".join(f": {_plain(change.text)}" for change in (answer.changes or [])[:1])
    name = one_line(printable(answer.title or query), _SUBJECT_CHARS // 2)
    return _without_mentions(one_line(name + lead, _SUBJECT_CHARS))


def html_message(query: str, answer: Answer) -> str:
    def block(tag: str, style: str, inner: str) -> str:
        return f'<{tag} dir="auto" style="{style}">{inner}</{tag}>\n'

    parts = [block("h1", _TITLE, escape(one_line(printable(answer.title or query), 200)))]
    for topic, items in _sections(answer).items():
        parts += [block("h2", _HEADING, escape(printable(topic)))] if topic else []
        for item in items:
            label = f'<b style="{_LABEL}">{escape(item.label)}:</b> ' if item.label else ""
            parts.append(block("p", _STORY, label + escape(item.text)))
            parts += [block("p", _ASIDE, escape(item.earlier))] if item.earlier else []
            parts.append(block("p", _ASIDE, " · ".join(map(_linked, item.sources))))
        if not items:
            parts.append(block("p", _ASIDE, escape(phrase("no_change", answer.language))))
    parts += [block("p", f"{_ASIDE};margin-top:24px", escape(note)) for note in _notes(answer)]
    direction = "rtl" if answer.language in _RIGHT_TO_LEFT else "ltr"
    return (
        f'<!doctype html><html lang="{escape(answer.language)}" dir="{direction}"><head>'
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">'
        f'</head><body style="margin:0;background:#fff"><div style="{_PAGE}">\n'
        f"{''.join(parts)}</div></body></html>"
    )


def text_message(answer: Answer) -> str:
    blocks = []
    for topic, items in _sections(answer).items():
        lines = [_without_mentions(printable(topic))] if topic else []
        for item in items:
            said = [f"• {item.label}: {item.text}" if item.label else f"• {item.text}"]
            said += [f"  {item.earlier}"] if item.earlier else []
            lines += map(_without_mentions, said)
            lines += [
                f"  {_without_mentions(_byline(source))} {web_link(source.url) or ''}".rstrip()
                for source in item.sources[:1]
            ]
        blocks.append("\n".join(lines if items else [*lines, phrase("no_change", answer.language)]))
    return "\n\n".join([*blocks, *_notes(answer)])


def _sections(answer: Answer) -> dict[str, list[_Item]]:
    """Group the changes by topic, in order. A quiet topic has none."""
    sections: dict[str, list[_Item]] = {}
    for change in answer.changes or ():
        sections.setdefault(change.topic or "", []).append(_item(change, answer))
    return sections | {topic: [] for topic in answer.quiet_topics or ()}


def _item(change: Change, answer: Answer) -> _Item:
    language, sources = answer.language, {source.id: source for source in answer.sources}
    previous = _plain(change.previous or "")
    return _Item(
        label="" if change.kind == "new" else phrase(f"change_{change.kind}", language),
        text=_plain(change.text),
        earlier=previous and f"{phrase('earlier', language)}: “{previous}”",
        sources=[sources[number] for number in change.sources if number in sources],
    )


def _notes(answer: Answer) -> list[str]:
    language, more = answer.language, answer.more_changes
    notes = [phrase("more_changes", language, count=more)] if more else []
    return notes + ([phrase("search_gaps", language)] if answer.outcome == "partial" else [])


def _byline(source: Source) -> str:
    name = one_line(printable(source.publisher or source.title), 60)
    return f"{name}, {source.published:%Y-%m-%d}" if source.published else name


def _linked(source: Source) -> str:
    name, url = escape(_byline(source)), web_link(source.url)
    return f'<a href="{escape(url)}" style="{_LINK}">{name}</a>' if url else name


def _plain(markdown: str) -> str:
    return printable(plain_text(markdown))


def _without_mentions(text: str) -> str:
    """Keep a page's "@everyone" from alerting a whole chat room. The joiner is invisible."""
    return _MENTION.sub("\\g<0>\u2060", text)
