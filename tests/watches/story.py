"""A fictional flood as it develops, and plain ways to watch it."""

from datetime import UTC, datetime, timedelta

from tests.support.web import Article

QUESTION = "Kestrel Valley flood"
FIRST = (
    "A flood in Kestrel Valley killed 12 people on Monday after a levee gave way, officials said. "
    "The water authority said the levee had been inspected in the spring. "
    "About 3,000 residents were evacuated from the river districts."
)
TOLL = "The death toll from the Kestrel Valley flood has risen to 19, officials said."
INQUIRY = (
    "Parliament opened an inquiry on Friday into who is to blame for the Kestrel Valley flood."
)


def article(text, hours_ago=1, publisher="Valley Post", title="Kestrel Valley flood"):
    return Article(title, text, publisher, datetime.now(UTC) - timedelta(hours=hours_ago))


def create(user, **fields):
    reply = user.post("/v1/watches", json={"query": QUESTION, "every": "1d"} | fields)
    assert reply.status_code == 201, reply.text
    return reply.json()


def check(user, watch, **body):
    reply = user.post(f"/v1/watches/{watch['id']}/run", json=body or None)
    assert reply.status_code == 202, reply.text
    return user.follow(reply.json()["id"])


def kinds(log):
    return [change["kind"] for change in log.answer["changes"]]
