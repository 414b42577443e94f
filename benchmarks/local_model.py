"""Hold a three-turn conversation with a real model behind any OpenAI-compatible server.

The news is fictional and served from this machine. The check is that the service copes with
what the model writes, not that the model writes well.
"""

import argparse
import os
import re
import sys
import time

from tests.support.agent import Agent
from tests.support.web import Article, Web

ARTICLES = [
    Article(
        "Storm closes the port of Veldmar",
        "The port of Veldmar closed on Monday after a storm damaged two of its container cranes. "
        "The port authority said that 14 ships were waiting outside the harbour.\n\n"
        "Nobody was hurt in the storm. Winds reached 130 kilometres an hour on Sunday night, "
        "according to the national weather office.\n\n"
        "The port of Veldmar is expected to reopen on Friday, once engineers have inspected the "
        "quay. Repairs to the cranes will cost about 8 million euros.",
        publisher="Harbour Times",
    ),
    Article(
        "Rail freight to Ostrin doubles as Veldmar port stays shut",
        "Rail freight to Ostrin has doubled since the port of Veldmar closed, the railway said on "
        "Tuesday. It has added six trains a day to carry the diverted containers.\n\n"
        "Exporters said that rail costs 35% more for each container than shipping by sea. "
        "The chamber of commerce asked the government to cover the difference.\n\n"
        "The port of Ostrin said that it had room for the extra cargo until the end of the month.",
        publisher="Freight Weekly",
    ),
]
QUESTIONS = [
    "Why did the port of Veldmar close?",
    "When will it reopen?",
    "And what has happened to rail freight to Ostrin?",
]


def faults_of(log):
    if log.status != "succeeded":
        return [f"the run {log.status}: {log.of('error')}"]
    answer = log.answer
    body = answer["text"][: answer["body_end"]]
    cited = {int(number) for number in re.findall(r"\[(\d+)\]", body + log.streamed)}
    checks = {
        "the model did not write the answer": answer["mode"] == "model",
        "nothing was found": answer["outcome"] != "nothing_found",
        "the answer is empty": body.strip(),
        "it cites a source that it does not list": cited <= {s["id"] for s in answer["sources"]},
        "thoughts or markup reached the user": not re.search(
            r"</?(think|source)", body + log.streamed
        ),
    }
    return [fault for fault, holds in checks.items() if not holds]


def converse(user, depth):
    faults = []
    for question in QUESTIONS:
        started = time.monotonic()
        log = user.ask(question, depth=depth)
        print(f"\n> {question}  ({time.monotonic() - started:.0f} s)")
        for event in log.of("node")[:-1]:
            print(f"  {event['node_name']}: {' '.join(event['node_output'].split())[:200]}")
        for event in log.of("warning"):
            print(f"  warning: {event['message']}")
        if log.status == "succeeded":
            print(f"\n{log.text}")
        faults += [f"{question} {fault}" for fault in faults_of(log)]
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", required=True, help="such as http://127.0.0.1:11434/v1")
    parser.add_argument("--model", required=True, help="used as the main and the small model")
    parser.add_argument("--depth", default="auto", choices=["auto", "basic", "advanced"])
    parser.add_argument("--timeout", type=float, default=300, help="seconds for one model call")
    args = parser.parse_args()
    settings = {
        "OPENAI_BASE_URL": args.url,
        "OPENAI_API_KEY": os.environ.get("OPENAI_API_KEY", ""),
        "NEWS_AGENT_MAIN_MODEL": args.model,
        "NEWS_AGENT_SMALL_MODEL": args.model,
        "NEWS_AGENT_MODEL_TIMEOUT_SECONDS": args.timeout,
        "NEWS_AGENT_RUN_DEADLINE_SECONDS": args.timeout * 6,
        "NEWS_AGENT_ANSWER_TOKENS": 300,
    }
    with Web(ARTICLES) as web, Agent(web.env() | settings) as agent, agent.ready().user() as user:
        user.timeout = args.timeout
        faults = converse(user, args.depth)
    print("\n" + "\n".join(f"FAILED: {fault}" for fault in faults) if faults else "\nPassed.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
