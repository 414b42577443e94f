"""Trafilatura's tree as Markdown blocks, without inline markup, so that quotes stay verbatim."""

from collections.abc import Iterator

from lxml.etree import _Element

_BLOCKS = {"p", "head", "list", "item", "quote", "table", "div"}


def blocks_of(parent: _Element) -> Iterator[str]:
    run = [parent.text or ""]
    for child in parent:
        if child.tag in _BLOCKS or child.tag == "lb" or _is_code_block(child, parent):
            yield from _paragraph(run)
            yield from filter(None, _block(child))
            run = []
        else:
            run.append("".join(map(str, child.itertext())) if not len(child) else _line(child))
        run.append(child.tail or "")
    yield from _paragraph(run)


def _is_code_block(element: _Element, parent: _Element) -> bool:
    return element.tag == "code" and (parent.tag == "body" or "\n" in (element.text or ""))


def _paragraph(run: list[str]) -> Iterator[str]:
    if text := " ".join("".join(run).split()):
        yield text


def _line(element: _Element) -> str:
    return " ".join(blocks_of(element))


def _block(element: _Element) -> Iterator[str]:
    match element.tag:
        case "head":
            level = element.get("rend", "h2")[-1:]
            if text := _line(element):
                yield f"{'#' * (int(level) if level.isdigit() else 2)} {text}"
        case "list":
            items = ("\n".join(blocks_of(item)).replace("\n", "\n  ") for item in element)
            yield "\n".join(f"- {item}" for item in items if item)
        case "quote":
            yield from ("> " + block.replace("\n", "\n> ") for block in blocks_of(element))
        case "code":
            code = "".join(map(str, element.itertext())).strip("\n")
            yield f"```\n{code}\n```" if code.strip() else ""
        case "table":
            yield from _table(element)
        case _:
            yield from blocks_of(element)


def _table(table: _Element) -> Iterator[str]:
    rows = [[list(blocks_of(cell)) for cell in row] for row in table]
    cells = [cell for row in rows for cell in row if cell]
    # Older sites lay out the whole story in a table.
    if len(rows) < 2 or any(len(cell) > 3 or sum(map(len, cell)) > 600 for cell in cells):
        yield from (block for cell in cells for block in cell)
    elif cells:
        texts = [[" ".join(" ".join(cell).split()) for cell in row] for row in rows if any(row)]
        width = max(map(len, texts))
        texts.insert(1, ["---"] * width)
        texts[0] += [""] * (width - len(texts[0]))
        yield "\n".join(f"| {' | '.join(_cell(text) for text in row)} |" for row in texts)


def _cell(text: str) -> str:
    return text.replace("|", "\\|")
