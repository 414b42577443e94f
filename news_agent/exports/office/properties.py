"""A file's own properties, in place of those of the library's template."""

from datetime import UTC
from typing import Any

from news_agent.exports.document import Document


def describe(file: Any, document: Document) -> None:
    """`file` is a python-docx document or a python-pptx presentation."""
    properties = file.core_properties
    properties.title = document.title
    properties.author = properties.last_modified_by = document.author or "News Agent"
    properties.comments = ""
    properties.language = document.language
    properties.created = properties.modified = document.date.astimezone(UTC)
    package = file.part.package
    relations = getattr(package, "rels", None) or package._rels
    for key in [key for key, each in relations.items() if each.reltype.endswith("/thumbnail")]:
        relations.pop(key)
