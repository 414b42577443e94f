"""A watch's reports as an Atom feed (RFC 4287)."""

import re
import uuid
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from news_agent.checking.segments import plain_text
from news_agent.contract.answers import Answer, Change
from news_agent.contract.records import Run
from news_agent.contract.watches import Watch
from news_agent.text.citations import without_citations
from news_agent.text.phrases import phrase
from news_common.text import one_line

ATOM = "application/atom+xml"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TITLE_CHARS = 160


def atom_feed(watch: Watch, reports: Sequence[Run]) -> bytes:
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = (reports[0].finished_at if reports else None) or watch.created_at
    _add(feed, "id", _urn(watch.id))
    _add(feed, "title", one_line(watch.query, _TITLE_CHARS), type="text")
    _add(feed, "updated", updated.isoformat())
    _add(_add(feed, "author"), "name", "News Agent")
    _add(feed, "link", rel="self", type=ATOM, href=watch.feed_url)
    for run in reports:
        if run.answer and run.answer.changes:
            _add_entry(feed, run, run.answer, run.answer.changes)
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


def _add_entry(feed: Element, run: Run, answer: Answer, changes: Sequence[Change]) -> None:
    lead = changes[0]
    entry = _add(feed, "entry")
    _add(entry, "id", _urn(run.id))
    _add(entry, "title", one_line(answer.title or _plain(lead.text), _TITLE_CHARS), type="text")
    _add(entry, "updated", (run.finished_at or run.created_at).isoformat())
    _add(entry, "summary", "\n".join(_plain(change.text) for change in changes), type="text")
    for kind in dict.fromkeys(change.kind for change in changes):
        _add(entry, "category", term=kind)
    linked = {s.id: s for s in answer.sources if (s.url or "").startswith(("http://", "https://"))}
    if first := next((linked[id_] for id_ in lead.sources if id_ in linked), None):
        _add(entry, "link", rel="alternate", href=first.url or "")

    content = _add(entry, "content", type="xhtml")
    items = _add(_add(content, "div", xmlns="http://www.w3.org/1999/xhtml"), "ul")
    for change in changes:
        item = _add(items, "li")
        named = change.topic, phrase(f"change_{change.kind}", answer.language)
        label = _add(item, "strong", " · ".join(filter(None, named)) + ":")
        label.tail = _NOT_XML.sub("", f" {_plain(change.text)} ")
        for source in (linked[id_] for id_ in change.sources if id_ in linked):
            _add(item, "a", source.publisher or source.title, href=source.url or "").tail = " "
        if change.previous:
            _add(item, "p", f"{phrase('earlier', answer.language)}: {_plain(change.previous)}")


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    child = SubElement(parent, tag, {k: _NOT_XML.sub("", v) for k, v in attributes.items()})
    child.text = _NOT_XML.sub("", text)
    return child


def _plain(markdown: str) -> str:
    return plain_text(without_citations(markdown)).strip()


def _urn(id_: str) -> str:
    """The same wherever the service is reached, and after the feed's token is revoked."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"news-agent:{id_}").urn
