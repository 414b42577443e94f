"""An MCP server over a folder of your own Markdown and text files: `python server.py FOLDER`."""

import argparse
import logging
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from news_common.files import ConfigError, read_text

SUFFIXES = {".md", ".markdown", ".txt"}
MAX_FILE_BYTES = 2_000_000
MAX_TEXT_CHARS = 20_000
PASSAGES_PER_DOCUMENT = 5
READ_ONLY = ToolAnnotations(readOnlyHint=True)


class Excerpt(BaseModel):
    """News Agent cites each record that has a `title` and a `text` as a source of its own."""

    title: str
    text: str
    source: str
    """The file's path within the folder, shown where a page's publisher would be."""


def files_in(folder: Path) -> Iterator[Path]:
    """Hidden files, and links that lead out of the folder, are not served."""
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        wanted = path.suffix.lower() in SUFFIXES and not hidden and path.is_file()
        if wanted and path.resolve().is_relative_to(folder):
            yield path


def load(folder: Path, path: Path) -> Excerpt:
    name = path.relative_to(folder).as_posix()
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ConfigError(f"{name} is larger than {MAX_FILE_BYTES:,} bytes.")
    text = read_text(path).strip()
    heading, _, rest = text.partition("\n")
    if heading.startswith("# "):
        return Excerpt(title=heading[2:], text=rest.strip(), source=name)
    return Excerpt(title=path.stem, text=text, source=name)


def words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w{3,}|\d+", text.casefold())}


def search(documents: list[Excerpt], query: str) -> list[Excerpt]:
    """Best first, each cut to its best paragraphs. Rare words count for more."""
    asked = words(query)
    found = [asked & words(f"{document.title} {document.text}") for document in documents]
    spread = Counter(word for shared in found for word in shared)

    def score(shared: set[str]) -> float:
        return sum(math.log(1 + len(documents) / spread[word]) for word in shared)

    def cut(document: Excerpt) -> Excerpt:
        paragraphs = document.text.split("\n\n")
        ranked = sorted(range(len(paragraphs)), key=lambda n: -score(asked & words(paragraphs[n])))
        text = "\n\n".join(paragraphs[n] for n in sorted(ranked[:PASSAGES_PER_DOCUMENT]))
        return document.model_copy(update={"text": text[:MAX_TEXT_CHARS]})

    ranked = sorted(zip(found, documents, strict=True), key=lambda pair: -score(pair[0]))
    return [cut(document) for shared, document in ranked if shared]


def build(folder: Path) -> FastMCP:
    server = FastMCP("documents", log_level="WARNING")

    @server.tool(annotations=READ_ONLY)
    def search_documents(query: str, max_results: int = 5) -> list[Excerpt]:
        """Search the documents by keywords. Gives the best passages of each match."""
        documents = []
        for path in files_in(folder):
            try:
                documents.append(load(folder, path))
            except ConfigError as error:
                logging.warning("Skipped: %s", error)
        return search(documents, query)[: max(1, max_results)]

    @server.tool(annotations=READ_ONLY)
    def read_document(source: str) -> Excerpt:
        """Read one document, by the `source` that a search gave."""
        if folder / source not in files_in(folder):
            raise ValueError(f"There is no document {source}.")
        document = load(folder, folder / source)
        return document.model_copy(update={"text": document.text[:MAX_TEXT_CHARS]})

    return server


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    chosen = parser.parse_args().folder.expanduser().resolve()
    if not chosen.is_dir():
        parser.error(f"{chosen} is not a folder")
    build(chosen).run()
