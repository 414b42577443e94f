"""What must hold once the faults are over. Each check yields what it finds wrong."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import quote

from benchmarks.drill import greed
from benchmarks.drill.clients import Turn
from benchmarks.drill.model import TAG
from tests.support.agent import Log

FINAL = ("succeeded", "failed", "cancelled")
# The tools server is away for seconds, and a search may say so. Nothing else excuses a failure.
_EXCUSED = ("search_unavailable",)
# Libraries log a lost connection as an error, and the drill cuts many.
_OUR_ERROR = re.compile(r'^(?!.*"event": "library_message")(?=.*"level": "error")')
_MUST_BE_NONE = {
    "runs are not in a final state": f"SELECT count(*) FROM runs WHERE status NOT IN {FINAL}",
    "runs still hold their thread": "SELECT count(place) FROM runs",
    "jobs are left": "SELECT count(*) FROM procrastinate_jobs",
    "logs have gaps": """
        SELECT count(*) FROM (SELECT FROM events GROUP BY run_id HAVING max(seq) <> count(*)) _
    """,
    "runs have the wrong number of answers": """
        SELECT count(*) FROM runs WHERE (status = 'succeeded')::int <>
            (SELECT count(*) FROM events WHERE run_id = runs.id AND type = 'answer')
    """,
    "turns ended before an earlier one of their thread": """
        SELECT count(*) FROM runs a JOIN runs b USING (thread_key)
        WHERE a.position < b.position AND a.turn > b.turn AND b.status <> 'cancelled'
    """,
    "threads miscount their turns": """
        SELECT count(*) FROM threads
        WHERE last_turn <> (SELECT count(*) FROM runs WHERE thread_key = threads.key)
    """,
    "threads have checkpoints from after their last run, or stale ones": """
        SELECT count(*) FROM (SELECT FROM checkpoints GROUP BY thread_id HAVING count(*) > 1) _
    """,
}


@dataclass
class Outcome:
    turn: Turn
    run: dict
    log: Log


async def read_outcome(clients, turn):
    path = f"/v1/runs/{turn.run_id}"
    log = Log.of_reply(await clients.call(turn, "GET", f"{path}/events"))
    return Outcome(turn, (await clients.call(turn, "GET", path)).json(), Log(log[:-1]))


def check_run(outcome):
    turn, run, log = outcome.turn, outcome.run, outcome.log
    status = run["status"]
    if [event["seq"] for event in log] != list(range(1, len(log) + 1)):
        yield "its log has a gap or a repeat"
    endings = [event for event in log.of("run") if event["status"] in FINAL]
    if endings != log[-1:] or log.status != status:
        yield f"it is {status}, but its log does not end once: {[e['status'] for e in endings]}"
    followed = turn.habit not in ("leaves", "background")
    if turn.seen != (log if followed else log[: len(turn.seen)]):
        yield "its client was sent other events than the log holds"
    answers = [event["answer"] for event in log.of("answer")]
    if answers != ([run["answer"]] if status == "succeeded" else []):
        yield f"it is {status}, with {len(answers)} answers"
    if status == "failed" and run["error"]["code"] not in _EXCUSED:
        steps = [
            event.get("node_name") or event["type"] for event in log if event["type"] != "token"
        ]
        yield f"it failed with {run['error']['code']}, after {', '.join(steps)}"
    if status == "cancelled" and turn.habit != "cancels":
        yield "nobody cancelled it"
    sentences = Counter(part.strip() for part in log.streamed.split(".") if len(part) > 30)
    if max(sentences.values(), default=1) > 1:
        yield "its draft says something twice, with no reset between"
    if _threads_named(json.dumps([run, log])) != {(turn.user, turn.thread)}:
        yield "it holds another thread's question"


async def check_thread(clients, outcomes):
    first = outcomes[0].turn
    path = f"/v1/threads/{quote(first.thread_id, safe='')}"
    messages = (await clients.call(first, "GET", path)).json()["messages"]
    expected = []
    for outcome in outcomes:
        run = outcome.run
        expected.append(("user", run["id"], outcome.turn.query))
        if text := run["answer"]["text"] if run["answer"] else run["partial_text"]:
            expected.append(("assistant", run["id"], text))
    if [(m["role"], m["run_id"], m["content"]) for m in messages] != expected:
        yield "its transcript does not hold each question and answer once, in order"
    if outcomes[-1].run["status"] != "succeeded":
        yield "it could not take another turn after the faults"
    stranger = Turn(first.user ^ 1, first.thread, 0)
    for path in (f"/v1/runs/{first.run_id}", f"/v1/runs/{first.run_id}/events"):
        if (await clients.call(stranger, "GET", path)).status_code != 404:
            yield "another user can read its run"


async def check_user(clients, turns):
    listed = (await clients.call(turns[0], "GET", "/v1/runs", params={"limit": 200})).json()
    if sorted(run["id"] for run in listed["items"]) != sorted(turn.run_id for turn in turns):
        yield "its list of runs is not exactly those it asked for"


def check_database(cluster, runs):
    with cluster.connect() as database:
        for what, query in _MUST_BE_NONE.items():
            if count := database.execute(query).fetchone()[0]:
                yield f"{count} {what}"
        planned = database.execute("SELECT count(*) FROM runs WHERE user_id <> %s", [greed.USER])
        if (stored := planned.fetchone()[0]) != runs:
            yield f"{runs} runs were accepted, and {stored} are stored"


def check_model_calls(history, blows):
    # A replica that wakes up may repeat a call before it learns that the run has moved on.
    woken = {blow.replica for blow in blows if blow.kind.startswith("freeze")}
    steps = defaultdict(set)
    # The greedy user's questions carry no tag.
    for call in (call for call in history if call.tag):
        if len(_threads_named(call.request.prompt)) > 1:
            yield f"the prompt of {call.tag} mixes threads"
        name = call.request.name
        if name == "FetchDecision" and "writer" in steps[call.tag] and call.replica not in woken:
            yield f"{call.tag} paid again for a step that it had finished"
        steps[call.tag].add(name)


def check_replicas(cluster):
    for replica in cluster.replicas:
        if not replica.process.is_alive():
            yield f"{replica.name} died by itself"
    for replica in cluster.every_replica:
        for line in replica.log.read_text().splitlines():
            if _OUR_ERROR.search(line) or line.startswith("Traceback"):
                yield f"{replica.name} logged {line[:2000]}"


def _threads_named(text):
    return {(int(user), int(thread)) for user, thread, _ in TAG.findall(text)}
