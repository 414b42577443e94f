"""What the scripted model says: its default replies, and a judge to script."""

import collections
import itertools
import re

_SENTENCE_END = re.compile(r"(?<=[a-z0-9]{3}[.!?])\s+(?=[A-Z])|\n+")
_CHECKED_LINE = re.compile(r"^(\d+)\. (?:\(cites ([\d, ]+)\) )?(.*)$", re.MULTILINE)


def nothing_to_add(schema, root=None):
    root = root or schema
    if "$ref" in schema:
        return nothing_to_add(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if options := schema.get("anyOf"):
        return None if {"type": "null"} in options else nothing_to_add(options[0], root)
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if "properties" in schema:
        return {name: nothing_to_add(part, root) for name, part in schema["properties"].items()}
    empty = {"array": [], "string": "", "boolean": False, "integer": 0, "number": 0, "object": {}}
    return empty.get(str(schema.get("type")))


def cited_sentences(sources):
    """Sentences of the sources, taken in turn from each, with their citations."""
    quoted = [
        [
            f"{sentence[:-1]} [{number}]."
            for sentence in map(str.strip, _SENTENCE_END.split(text))
            if sentence.endswith(".") and len(sentence.split()) >= 4 and "[" not in sentence
        ]
        for number, text in sources.items()
    ]
    return [sentence for row in itertools.zip_longest(*quoted) for sentence in row if sentence]


def lines_to_check(request):
    """The number, cited ids and text of each line of a `SentenceChecks` request."""
    lines = _CHECKED_LINE.findall(request.messages[-1]["content"].rpartition("</source>")[2])
    return [(int(n), [int(i) for i in re.findall(r"\d+", ids)], text) for n, ids, text in lines]


def judge(opinions=None):
    """Script `SentenceChecks`: every line is supported, but for those that hold a key.

    A key's value is None for "no claim", a verdict, or a dict with some of `verdict`, `kind`,
    `quotes`, `against`, `reason` and `refers_back`.
    """

    def reply(request):
        found = collections.defaultdict(list)
        for n, cited, text in lines_to_check(request):
            said = next((v for key, v in (opinions or {}).items() if key in text), {})
            if said is None:
                found["no_claim"].append(n)
                continue
            said = {"verdict": said} if isinstance(said, str) else said
            verdict, kind = said.get("verdict", "supported"), said.get("kind", "fact")
            quotes = _likeliest_quote(text, cited, request.sources) * (verdict == "supported")
            found["checks"].append(
                {"n": n, "quotes": said.get("quotes", quotes), "verdict": verdict}
            )
            if kind != "fact":
                found["caveats" if kind == "caveat" else kind].append(n)
            if said.get("refers_back"):
                found["refers_back"].append(n)
            if objection := {key: said[key] for key in ("against", "reason") if key in said}:
                found["objections"].append({"n": n, **objection})
        return dict(found)

    return reply


def _likeliest_quote(line, cited, sources):
    said = set(line.lower().split())
    text = "\n".join(text for n, text in sources.items() if n in cited or not cited)
    sentences = [sentence.split() for sentence in _SENTENCE_END.split(text)]
    best = max(sentences, key=lambda words: len(said & {word.lower() for word in words}))
    return [" ".join(best[:6])]
