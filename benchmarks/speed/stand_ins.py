"""The model and the web of one measurement, in a process of their own."""

import argparse
import asyncio
import json
import re
import threading
from pathlib import Path

import uvloop

from benchmarks.answers import read_rows
from tests.support.model import STANDARD, ZERO, ScriptedModel
from tests.support.replies import cited_sentences
from tests.support.web import Article, Web

_SMALL = re.compile("luna|small|nano|mini")
_CHECK_TOKENS = 30


class Model(ScriptedModel):
    """Also answers the plain-text prompts of other services, by the rules in `--replies`."""

    def __init__(self, timing, questions, rules, **options):
        super().__init__(timing, full_length=True, log=False, **options)
        self._questions, self._rules = questions, rules
        self.script("text", self._plain_reply)

    def _rule(self, request):
        return next((rule for rule in self._rules if rule["when"] in request.prompt), {})

    def _plain_reply(self, request):
        if "say" not in (rule := self._rule(request)):
            return "word " * int(self._length(request) * 0.8)
        asked = max(self._questions, key=request.prompt.rfind)
        return rule["say"].replace("{question}", json.dumps(asked)[1:-1])

    def _length(self, request):
        return self._rule(request).get("tokens", 200 if _SMALL.search(request.model) else 400)

    async def _pace(self, request, started, tokens):
        if request.name == "text":
            tokens = self._length(request)
        elif request.name == "SentenceChecks":
            tokens = _CHECK_TOKENS
        if _SMALL.search(request.model):
            request.body["model"] = "small"
        await super()._pace(request, started, tokens)


class IndexedWeb(Web):
    """Ranks cheaply, so that the stand-in leaves the processor to the service."""

    def forget_common_words(self, most=300):
        for word, places in self._postings.items():
            if len(places) > most:
                self._postings[word] = {}

    def _search(self, ask):
        self.requests.clear()
        return super()._search(ask)


def reworded(request):
    """No longer verbatim, so that the rules pass each sentence on to the small model."""
    sentences = [sentence.split() for sentence in cited_sentences(request.sources)[:12]]
    text = " ".join(" ".join([*words[:4], "reportedly", *words[5:]]) for words in sentences)
    return text or "Hello."


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--timing", choices=["standard", "zero"], required=True)
    parser.add_argument("--replies", type=Path)
    parser.add_argument("--page-scale", type=float, default=1)
    parser.add_argument("--answer-tokens", type=int, default=400)
    parser.add_argument("--reword", action="store_true")
    args = parser.parse_args()
    rows = read_rows(args.data, "articles", ("title", "text", "source", "published"))
    questions = [row["question"] for row in read_rows(args.data, "questions", ("question",))]
    standard = args.timing == "standard"
    rules = json.loads(args.replies.read_text()) if args.replies else []
    model = Model(
        STANDARD if standard else ZERO, questions, rules, answer_tokens=args.answer_tokens
    )
    model.script("ResearchPlan", lambda r: {"questions": [f"{r.question} {n}" for n in _SIDES]})
    if args.reword:
        model.script("writer", reworded)
    web = IndexedWeb((), *((0.5, 0.4) if standard else (0, 0)))
    for number, row in enumerate(rows):
        article = Article(row["title"], row["text"], row["source"], row["published"])
        web.add(article)
        if args.page_scale != 1:
            # After indexing, so that the same searches find the same pages.
            others = (
                rows[(number + n) % len(rows)]["text"] for n in range(int(args.page_scale) + 1)
            )
            article.text = "\n".join(others)[: int(len(row["text"]) * args.page_scale)]
    web.forget_common_words()
    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())
    with model, web:
        print(json.dumps(model.env | web.env()), flush=True)
        threading.Event().wait()


_SIDES = ("causes", "figures", "reaction", "impact", "outlook")

if __name__ == "__main__":
    main()
