"""A tagged A4 report, laid out by `typst/report.typ`."""

import re
from collections.abc import Iterable
from typing import assert_never

from news_agent.exports.audiences import running_text
from news_agent.exports.characters import is_right_to_left
from news_agent.exports.columns import column_shares
from news_agent.exports.document import (
    Block,
    Bullets,
    Code,
    Document,
    Heading,
    Note,
    Paragraph,
    Quote,
    Table,
    is_lead_in,
    plain,
    sentences_in,
)
from news_agent.exports.options import ExportOptions
from news_agent.exports.outline import contents_of
from news_agent.exports.typesetting import Data, line_data, text_data, typeset
from news_common.text import one_line

_TEXT_WIDTH_POINTS = 459


def render(document: Document, options: ExportOptions) -> bytes:
    sources = [
        {
            "number": number,
            "title": text_data(source.title, link=source.url),
            "details": text_data(document.details(source)),
            "address": text_data(one_line(source.url, 200), longest_word=80)
            if source.url
            else None,
        }
        for number, source in document.sources.items()
    ]
    content = {
        "question": text_data(document.question) if document.question else None,
        "footer": text_data(one_line(document.title, 90)),
        "has_contents": bool(contents_of(document)),
        "blocks": _blocks(running_text(document, options)),
        "sources": sources,
    }
    return typeset("report.typ", "pdf", document, options.theme, content)


def _blocks(blocks: Iterable[Block]) -> list[Data]:
    return [
        _block(block)
        | {
            "kind": type(block).__name__.lower(),
            "rtl": is_right_to_left(plain(sentences_in([block]))),
        }
        for block in blocks
    ]


def _block(block: Block) -> Data:
    match block:
        case Heading():
            return {"level": block.level, "line": line_data(block.line)}
        case Paragraph():
            return {"line": line_data(block.line), "is_lead_in": is_lead_in(block.line)}
        case Bullets():
            return {"first": block.first_number, "items": list(map(_blocks, block.items))}
        case Quote():
            return {"blocks": _blocks(block.blocks)}
        case Table():
            return _table(block)
        case Code():
            return {"text": re.sub(r"\S{80}", "\\g<0>\n", block.text)}
        case Note():
            return {"text": block.text}
        case _:
            assert_never(block)


def _table(table: Table) -> Data:
    shares = column_shares(table)
    size = min(9, max(5, 60 / len(shares)))
    fitting = [max(4, int((share * _TEXT_WIDTH_POINTS / size - 1.2) / 0.55)) for share in shares]
    return {
        "size": size,
        "widths": shares,
        "header": list(map(line_data, table.header, fitting)),
        "cells": [cell for row in table.rows for cell in map(line_data, row, fitting)],
    }
