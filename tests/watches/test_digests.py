"""Digests: on a schedule, in a chat, over feeds, and delivered to channels."""

import asyncio
import email
import email.policy
import json
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest
from aiosmtpd.controller import Controller
from lxml import html

from news_agent.runs.channels import Channels
from news_agent.settings import Settings
from news_common.files import ConfigError
from tests.support.agent import Agent
from tests.support.processes import free_port, wait_until
from tests.support.web import Reply
from tests.watches.story import FIRST, article, check, create

TOPICS = ["Kestrel Valley", "Port Halvern", "Drenn", "Ostrava Bay", "Lake Morrow"]
WALKOUTS = [
    "About 400 dock workers at Port Halvern went on strike on Monday, halting exports from Drenn.",
    "Port Halvern's 400 dock workers walked off the job on Monday in a dispute over pay.",
    "A strike by 400 dock workers closed Port Halvern on Monday.",
]
CUP = "Ostrava Bay won the football cup on Sunday, and told @everyone that 2 < 3 & R&D pays."


@pytest.fixture
def morning(web):
    web.add(article(FIRST, 1))
    for n, text in enumerate(WALKOUTS):
        web.add(article(text, 9 - n, f"Wire {n}", f"Dockers strike at Port Halvern ({n})"))
    web.add(article(CUP, 3, "Sport Post", "Ostrava Bay win at football"))


def test_a_digest_tells_each_story_once_the_most_covered_first(extractive_user, morning):
    user = extractive_user
    watch = create(user, query=None, topics=TOPICS, instructions="Mute football.")

    log = check(user, watch)

    answer = log.answer
    assert [(one["topic"], len(one["sources"])) for one in answer["changes"]] == [
        ("Port Halvern", 3),
        ("Kestrel Valley", 1),
    ]
    assert answer["quiet_topics"] == ["Drenn", "Ostrava Bay", "Lake Morrow"] and not log.warnings
    assert "## Lake Morrow\n\nNothing new to report." in answer["text"]
    assert answer["title"].startswith("Digest, ") and answer["usage"]["searches"] == len(TOPICS)
    assert check(user, watch).answer["outcome"] == "nothing_found"


def test_a_digest_loses_neither_a_rival_figure_nor_the_lead_behind_a_sequel(extractive_user, web):
    cost = "The strike at Port Halvern will cost {} million crowns a day, according to the {}."
    texts = [
        cost.format(18, "Chamber of Commerce"),
        cost.format(45, "Exporters' Federation"),
        "(Drenn Wire) - The Reserve Bank of Drenn cut its main interest rate to 3.75 percent.",
        "Lenders passed on the cut in the main interest rate of the Reserve Bank of Drenn.",
    ]
    for n, text in enumerate(texts):
        web.add(article(text, 9 - n, f"Wire {n}", text[:40]))

    log = extractive_user.ask("Anything?", topics=["Port Halvern strike", "interest rate"])

    assert all(figure in log.text for figure in ("18 million", "45 million", "3.75 percent"))
    assert log.text.count("sources differ") == 2


def test_a_topic_whose_search_failed_is_not_called_quiet(extractive_user, web):
    def search(request):
        return Reply({}, 400) if b"Drenn" in request.body else Reply({"results": []})

    web.route("/search", search)

    answer = check(extractive_user, create(extractive_user, topics=TOPICS[1:3])).answer

    assert (answer["outcome"], answer["quiet_topics"]) == ("partial", ["Port Halvern"])
    assert "searches failed" in answer["text"]


def test_a_chat_gives_a_digest_now_with_a_model_and_without(user, extractive_user, model, morning):
    model.script("FetchDecision", {"task": "digest", "parts": TOPICS[:2]})
    watch = create(extractive_user)
    asked = [
        user.ask("Catch me up on the flood and the port"),
        extractive_user.ask("Morning digest: Kestrel Valley, Port Halvern", watch["thread_id"]),
        extractive_user.ask("Anything?", topics=TOPICS[:2]),
    ]

    for log in asked:
        assert [one["topic"] for one in log.answer["changes"]] == TOPICS[1::-1]
    assert "killed 12" in check(extractive_user, watch).text, "the thread's watch learnt nothing"


def test_top_stories_over_feeds_alone(web):
    when = format_datetime(datetime.now(UTC))
    items = "".join(
        f"<item><title>{text}</title><link>{web.add(article(text, 1, f'Wire {n}', text))}</link>"
        f"<pubDate>{when}</pubDate></item>"
        for n, text in enumerate([FIRST.partition(" The")[0], *WALKOUTS])
    )
    feed = f'<rss version="2.0"><channel><title>Wires</title>{items}</channel></rss>'
    url = web.route("/wires.xml", lambda _: Reply(feed))
    settings = web.env() | {"NEWS_TOOLS_PROVIDERS": "feeds", "NEWS_TOOLS_FEEDS": url}
    with Agent(settings) as agent, agent.ready().user() as user:
        log = check(user, create(user, topics=["top stories"]))

    assert ["400 dock" in one["text"] for one in log.answer["changes"]] == [True, False]


class Mailbox:
    """An SMTP server that refuses mail until it is opened, and then is slow to take it."""

    def __init__(self):
        self.is_open = False
        self.attempts = 0
        self.messages = []

    async def handle_DATA(self, server, session, envelope):
        self.attempts += 1
        if not self.is_open:
            return "451 Try again later"
        self.messages.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        # Longer than a closing server waits for a webhook.
        await asyncio.sleep(3)
        return "250 OK"


@pytest.fixture
def mailbox():
    controller = Controller(Mailbox(), hostname="127.0.0.1", port=free_port())
    controller.start()
    controller.handler.port = controller.port
    yield controller.handler
    controller.stop()


def test_a_digest_reaches_each_channel_once_across_restarts(
    tools_server, web, morning, mailbox, tmp_path
):
    posts = []
    room = web.route("/room-s3cret", lambda request: posts.append(request.body) or Reply(""))
    mail = f"mailto://127.0.0.1:{mailbox.port}?from=news@example.org&to=s3cret@example.org"
    settings = tools_server.env | {
        "NEWS_AGENT_DATA_DIR": tmp_path,
        "NEWS_AGENT_LOG_LEVEL": "debug",
        "NEWS_AGENT_CHANNELS": f"desk={mail} room={room.replace('http', 'json', 1)}",
    }
    with Agent(settings) as agent, agent.ready().user("reader") as user:
        shown = user.get("/v1/channels").text
        assert [one["name"] for one in json.loads(shown)["items"]] == ["desk", "room"]
        name = "Mine <img src=x>\r\nBcc: x@example.org"
        check(user, create(user, query=name, topics=TOPICS, channels=["desk", "room", "desk"]))
        wait_until(lambda: "channel_failed" in agent.output and posts)
        assert "s3cret" not in shown + agent.output
    mailbox.is_open = True
    with Agent(settings) as agent:
        wait_until(lambda: mailbox.messages, seconds=60)
        agent.stop()
        assert "channel_delivered" in agent.output

    [message], [post] = mailbox.messages, posts
    page = html.fromstring(message.get_body(["html"]).get_content())
    assert CUP in page.text_content() and not page.xpath("//img") and message["Bcc"] is None
    assert page.findtext(".//h2") == "Port Halvern"
    assert len(page.xpath("//a[starts-with(@href, 'http://127.')]")) == 5
    assert "Lake Morrow" in message.get_body(["plain"]).get_content()
    said = json.loads(post)["message"]
    assert "killed 12" in said and "@everyone" not in said
    assert b"s3cret" not in b"".join(path.read_bytes() for path in tmp_path.glob("*.sqlite*"))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("mailto://me:s3cret@127.0.0.1", "entry 1"),
        ("a=nowhere://s3cret", "'a'"),
        ("a=json://127.0.0.1/s3cret\r\n# Again\r\na = json://127.0.0.1/s3cret", "twice"),
    ],
)
def test_a_bad_channel_is_named_without_its_address(given, cause):
    with pytest.raises(ConfigError, match=cause) as raised:
        Channels(Settings(channels=given), store=None)

    assert "s3cret" not in str(raised.value)
