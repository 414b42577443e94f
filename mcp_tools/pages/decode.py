"""Bytes to text, in the order that browsers use."""

import codecs
import re

import charset_normalizer

_BOMS = ((codecs.BOM_UTF8, "utf-8-sig"), (b"\xff\xfe", "utf-16"), (b"\xfe\xff", "utf-16"))
_HEADER_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w:.-]+)", re.IGNORECASE)
_META_CHARSET = re.compile(
    rb"<(?:meta[^<>]{0,200}?charset|\?xml[^<>]{0,40}?encoding) ?= ?[\"']?([\w:.-]+)", re.IGNORECASE
)
_WEB_LABELS = {"x-sjis": "cp932", "windows-31j": "cp932", "x-gbk": "gbk", "windows-874": "cp874"}
# What each label means on the web: always the superset.
_SUPERSETS = {
    "ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "gb2312": "gb18030",
    "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "big5": "big5hkscs",
    "tis-620": "cp874",
}  # fmt: skip
_WEB_CODEC = re.compile(r"utf-(8|16)|cp\d|iso(8859|2022)|koi8|gb|big5|euc|shift|mac-|ascii|tis")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def decode(body: bytes, content_type: str) -> str:
    text = _decode(body, content_type)
    return _CONTROLS.sub("", text) if _has_controls(text) else text


def _has_controls(text: str) -> bool:
    # Many times quicker than the regular expression on a clean page.
    return any(chr(code) in text for code in (*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF))


def _decode(body: bytes, content_type: str) -> str:
    for bom, codec in _BOMS:
        if body.startswith(bom):
            return body.decode(codec, "replace")
    in_header = _HEADER_CHARSET.search(content_type)
    in_page = _META_CHARSET.search(body, 0, 16384)
    declared = [_codec(in_header[1])] if in_header else []
    # A tag that could be read as ASCII is not in UTF-16, whatever it says.
    if in_page and not _codec(in_page[1].decode()).startswith("utf-16"):
        declared.append(_codec(in_page[1].decode()))
    # Servers send latin-1 by default, and other text is almost never valid UTF-8 by chance.
    if declared[:1] == ["cp1252"]:
        declared = ["utf-8", *declared[1:], "cp1252"]
    for codec in filter(None, [*declared, "utf-8"]):
        text = body.decode(codec, "replace")
        broken = text.count("\ufffd")
        if not broken or broken * 10 < len(text) - len(text.encode("ascii", "ignore")):
            return text
    return body.decode(_detect(body), "replace")


def _codec(label: str) -> str:
    try:
        name = codecs.lookup(_WEB_LABELS.get(label.lower(), label)).name
    except LookupError:
        return ""
    return _SUPERSETS.get(name, name) if _WEB_CODEC.match(name) else ""


def _detect(body: bytes) -> str:
    # Markup and scripts would drown the few bytes that tell encodings apart.
    runs = [run for run in re.split(rb"[<>]", body[:500_000]) if not run.isascii()]
    matches = charset_normalizer.from_bytes(b" ".join(runs)[:30_000], preemptive_behaviour=False)
    if (best := matches.best()) is None:
        return "cp1252"
    # Latin code pages are hard to tell apart, and this one is by far the commonest.
    for match in matches:
        if "cp1252" in match.could_be_from_charset and match.chaos <= best.chaos + 0.02:
            return "cp1252" if match.coherence >= best.coherence - 0.1 else best.encoding
    return best.encoding
