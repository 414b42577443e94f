"""Measure a page's text in a way that is fair to every script."""

import re
from typing import cast

from lxml.etree import XPath, tostring
from lxml.html import HtmlElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_LENGTH = XPath("string-length(normalize-space())")
_DENSE_SCRIPTS = re.compile("[\u3040-\ud7af]+")


def weight(text: str) -> int:
    """Return about the length it would have in English: a Chinese character counts as three."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, _DENSE_SCRIPTS.findall(text)))


def text_of(element: HtmlElement) -> str:
    return " ".join(tostring(element, method="text", encoding=str, with_tail=False).split())


def prose_in(element: HtmlElement) -> int:
    """Count the characters of the paragraphs inside an element."""
    return sum(map(length_of, element.iter("p")))


def length_of(element: HtmlElement) -> int:
    return int(cast(float, _LENGTH(element)))


def replace_with_text(element: HtmlElement, text: str) -> None:
    element.tail = text + (element.tail or "")
    element.drop_tree()
