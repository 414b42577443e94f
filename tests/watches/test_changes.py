"""What wording alone makes of a sentence, given one that a watch has reported."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from news_agent.contract.requests import RunRequest
from news_agent.no_model.changes import Statement, relation
from news_agent.no_model.developments import TopicWords, stands_alone
from news_agent.no_model.watch_requests import digest_topics, read_mutes
from news_agent.retrieval.documents import Document
from news_agent.retrieval.prose import paragraphs_of
from news_agent.text.sentences import sentences_of
from news_agent.workflows.steps.story import Entry
from news_agent.workflows.watch import memory
from tests.watches.story import FIRST, INQUIRY, QUESTION, TOLL

MONDAY = datetime(2031, 3, 3, 18, tzinfo=UTC)
KILLED, INSPECTED, EVACUATED = sentences_of(FIRST)
WALKOUT = "About 400 dock workers at Port Halvern went on strike on Monday in a dispute over pay."
IN_DRENN = "The flood has killed at least 101 people in Drenn, officials said."
POWER = "About {} homes in {} were without power."


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            KILLED,
            "Twelve people died when water swept through Kestrel Valley on Monday.",
            "repeats",
        ),
        (KILLED, "A broken levee left 12 dead in Kestrel Valley, the mayor said.", "repeats"),
        (INQUIRY, INQUIRY.replace("opened", "launched"), "repeats"),
        (WALKOUT, "Port Halvern's 400 dockers walked off the job on Monday.", "repeats"),
        (KILLED, TOLL, "updates"),
        (KILLED, "The toll rose from 12 to 19 overnight.", "updates"),
        (KILLED, "At least 19 people are dead after the Kestrel Valley flood.", "updates"),
        (TOLL, "The death toll was revised down to 17.", "updates"),
        (IN_DRENN, "At least 109 have died nationwide, with 105 of them in Drenn.", "updates"),
        (EVACUATED, EVACUATED.replace("3,000", "5,000"), "updates"),
        (POWER.format("900,000", "Drenn"), POWER.format("40,000", "Drenn"), "updates"),
        (KILLED, KILLED.replace("12", "9"), "lags"),
        (IN_DRENN, "At least 78 people have died in Drenn.", "lags"),
        (IN_DRENN, "At least 78 people died, according to Coast Wire, and more may.", "lags"),
        ("The levee was inspected in May.", "The levee was not inspected in May.", "contradicts"),
        (IN_DRENN, "At least 90 people have died throughout Drenn, officials said.", "lags"),
        ("At least 3,000 people died.", "At least four people have died.", None),
        (IN_DRENN, "At least four people have died in North Ostrava.", None),
        (IN_DRENN, "At least 300 people died in Drenn in the flood of 1998.", None),
        (POWER.format("900,000", "Drenn"), POWER.format("40,000", "Ostrava"), None),
        (KILLED, "Sabotage caused the Kestrel Valley flood that killed 12 people on Monday.", None),
        (KILLED, "A bus crash killed at least 5 people on Friday.", None),
        (WALKOUT, "The strike by 400 dock workers at Port Halvern ended on Friday.", None),
        ("The authority closed the terminal.", "The authority reopened the terminal.", None),
        ("The harbour master is expected to resign.", "The harbour master has resigned.", None),
    ],
)
def test_only_a_plain_repeat_or_revision_is_called_one(old, new, expected):
    subject = TopicWords(QUESTION).terms
    later = Statement(new, MONDAY + timedelta(days=1), subject)

    assert relation(later, Statement(old, MONDAY, subject)) == expected


def test_an_older_count_that_turns_up_late_lags():
    earlier = Statement(KILLED.replace("12", "5"), MONDAY - timedelta(days=1), frozenset())

    assert relation(earlier, Statement(KILLED, MONDAY, frozenset())) == "lags"


@pytest.mark.parametrize(
    "text",
    [
        "You also can text your flood stories to the Valley Post at 555 0100.",
        "We will keep this page up to date through Monday.",
        "This story is part of a series on the Kestrel Valley flood.",
        "He said that 40 more had left on Monday.",
    ],
)
def test_a_word_to_the_reader_or_a_sentence_that_leans_back_is_no_development(text):
    assert not stands_alone(text) and stands_alone("The mayor said “we need your help” on Monday.")


@pytest.mark.parametrize(
    ("topic", "title", "text", "read"),
    [
        (QUESTION, "", f"Boats pass the hall in Kestrel Valley. Staff/Reuters\n{TOLL}", [TOLL]),
        (QUESTION, "Today: rates, floods, football", f"The bank raised its rate.\n{TOLL}", [TOLL]),
        ("Kestrel Valley", "A trial", "The trial entered another week.\n" * 9 + TOLL, []),
        (QUESTION, f"{QUESTION} and fuel tax", "The fuel tax is to be cut.\n" * 6 + TOLL, [TOLL]),
        ("cholera outbreak", "", "An outbreak of measles has closed two schools.", []),
        ("cholera outbreak", "", "Cholera cases doubled in the delta.", None),
        ("Port Halvern strike", "", "A jazz festival will come to Port Halvern this summer.", []),
        (
            "Port Halvern strike",
            "",
            "Dock workers returned to Port Halvern after a pay deal.",
            None,
        ),
        ("top stories", "", "The bank raised its rate.", None),
    ],
)
def test_only_what_is_on_the_topic_is_read(topic, title, text, read):
    found = TopicWords(topic, [WALKOUT]).sentences_in(title, paragraphs_of(Document.of_text(text)))

    assert found == ([text] if read is None else read)


@pytest.mark.parametrize(
    ("message", "topics"),
    [
        ("Morning digest: FTX, Twitter, Ukraine", ["FTX", "Twitter", "Ukraine"]),
        ("Give me a digest of oil and gas, ports and rates.", ["oil and gas", "ports", "rates"]),
        ("digest:\n- Marks and Spencer\n- FTX", ["Marks and Spencer", "FTX"]),
        ("my morning digest, please", []),
        ("Reader's Digest closes its UK edition", None),
        ("Digest enzymes recalled", None),
    ],
)
def test_a_request_for_a_digest_is_read(message, topics):
    assert digest_topics(message) == topics


@pytest.mark.parametrize(
    "said",
    ["Mute Korv.", "Nothing about Korv", "Skip anything about Korv", "Don't mention Korv, please"],
)
def test_a_muted_subject_is_read_and_other_instructions_are_not_claimed(said):
    muted = read_mutes(f"{said}\nWrite it as a sonnet.")

    assert (muted.without, muted.unfollowed) == (["Korv"], ["Write it as a sonnet"])


def test_a_memory_from_before_topics_keeps_what_it_had_told_and_read():
    request = RunRequest(query=QUESTION)
    facts = [
        {"text": text, "published": MONDAY.isoformat(), "reported": text == KILLED}
        for text in (KILLED, INSPECTED)
    ]
    stored = {
        "asked": memory.Memory.load("", request, MONDAY.date()).asked,
        "queries": ["Kestrel flood", "levee"],
        "checked_on": "2031-03-03",
        "since": None,
        "seen": [{"url": "https://a.example/1", "wording": "e1b6", "skimmed": False}],
        "facts": facts,
    }

    loaded = memory.Memory.load(json.dumps(stored), request, MONDAY.date())

    assert [entry.text for entry in loaded.timeline()] == [KILLED]
    assert memory.sentence_key(INSPECTED) in loaded.sentences and len(loaded.seen) == 1
    assert loaded.progress[""].query == "Kestrel flood"


def test_memory_stays_bounded():
    numbers = range(10_000)
    kept = memory.Memory().after(
        memory.Lesson(
            seen=[memory.Seen(url=f"https://a.example/{n}") for n in numbers],
            sentences=list(map(str, numbers)),
            told=[Entry(id=n, quote="A fact.", published=MONDAY) for n in numbers],
        )
    )

    assert (len(kept.seen), len(kept.sentences)) == (memory.MOST_SEEN, memory.MOST_SENTENCES)
    assert (len(kept.told), kept.told[-1].id) == (memory.MOST_TOLD, 9999)
