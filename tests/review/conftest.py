from contextlib import ExitStack

import pytest

from tests.support.agent import Agent
from tests.support.postgres import shared_server
from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike, strike_costs

SHIPS = "The dock strike has left 14 container ships waiting outside the harbour"
COST = "The dock strike at Port Halvern is costing local traders $3 million a day"
WRONG = "The mayor has resigned over the strike"
ADMIN = {"Authorization": "Bearer admin-token-of-the-tests"}


@pytest.fixture(scope="session", params=["postgres", "sqlite"])
def office(request, agent_settings):
    """A service that knows groups and has an audit trail, on each store."""
    settings = agent_settings | {
        "NEWS_AGENT_GROUPS_HEADER": "X-Groups",
        "NEWS_AGENT_ADMIN_TOKEN": ADMIN["Authorization"].removeprefix("Bearer "),
    }
    with ExitStack() as stack:
        if request.param == "postgres":
            settings["POSTGRES_CHECKPOINTER_URI"] = stack.enter_context(shared_server().database())
        yield stack.enter_context(Agent(settings)).ready()


@pytest.fixture
def people(office):
    """An owner, a colleague and a stranger."""
    with office.user() as owner, office.user() as colleague, office.user() as stranger:
        yield owner, colleague, stranger


@pytest.fixture(autouse=True)
def story(web, model):
    web.add(strike())
    web.add(strike_costs())
    titles = dict.fromkeys(("Board note", "Final", "Ours", "Once", "Unsigned"))
    model.script("SentenceChecks", judge({"mayor": "unsupported"} | titles))
    model.script("writer", writing(f"{STRIKE_FACT} [S]. {WRONG} [S]. {SHIPS} [S].\n\n{COST} [C]."))


def writing(text):
    """Script a writer, in whose text `[S]` cites the report of the strike and `[C]` its costs."""

    def reply(request):
        def cite(words):
            return "".join(f"[{n}]" for n, source in request.sources.items() if words in source)

        return text.replace("[S]", cite("1,200 dockers")).replace("[C]", cite("$3 million"))

    return reply


def get(user, run_id):
    return user.get(f"/v1/runs/{run_id}").raise_for_status().json()


def ask(user, query=STRIKE_QUESTION, thread_id="t", **fields):
    return get(user, user.ask(query, thread_id, **fields).run_id)


def claim_with(run, words):
    [claim] = [claim for claim in run["answer"]["claims"] if words in claim["text"]]
    return claim


def send(user, run, *edits, **options):
    return user.post(f"/v1/runs/{run['id']}/edits", json={"edits": edits}, **options)


def edit(user, run, *edits):
    """Return the next version, having seen that its claims lie where they say."""
    started = send(user, run, *edits)
    assert started.status_code == 202, started.text
    answer = user.follow(started.json()["id"]).answer
    for claim in answer["claims"]:
        assert answer["text"][claim["start"] : claim["end"]] == claim["text"]
    return get(user, started.json()["id"])


def override(run, words, verdict="supported", note="Confirmed by phone."):
    return {"claim": claim_with(run, words)["id"], "verdict": verdict, "note": note}


def share(owner, run, role="reader", **party):
    reply = owner.post(f"/v1/runs/{run['id']}/shares", json={**party, "role": role})
    assert reply.status_code == 201, reply.text
    return reply.json()


def sign(user, run, **body):
    return user.post(f"/v1/runs/{run['id']}/sign-off", json=body)


def statuses(user, run):
    """What each route of a run answers."""
    path = f"/v1/runs/{run['id']}"
    reads = ("", "/events", "/versions", "/quotes", "/export", "/shares")
    bodies = {
        "/edits": {"edits": [{"title": "Mine"}]},
        "/sign-off": {},
        "/cancel": {},
        "/retry": {},
    }
    bodies |= {"/shares": {"user": "x"}, "/revise": {"message": "x"}, "/feedback": {"rating": "up"}}
    return (
        {f"GET {route}": user.get(path + route).status_code for route in reads}
        | {f"POST {r}": user.post(path + r, json=body).status_code for r, body in bodies.items()}
        | {"DELETE /shares": user.delete(f"{path}/shares/x").status_code}
    )
