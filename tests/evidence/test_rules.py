import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.checking.rules import Reading, judge
from tests.checking.sources import BANK, PORT, document


def ruling(sentence, *texts, **source):
    return judge(sentence, [Reading(document(t, n, **source)) for n, t in enumerate(texts, 1)])


AGREEING = [
    ("Repairs will cost 1.2 billion dollars.", PORT),
    ("Repairs will cost $1,200 million.", PORT),
    ("12 workers were killed.", PORT),
    ("Twelve workers died and forty were hurt.", PORT),
    ("40 workers were injured.", PORT),
    ("Korv won 232 postal votes.", "Brandt won 306 postal votes and Korv won 232."),
    ("A storm damaged 2 cranes at the port of Velmar.", PORT),
    ("The port of Velmar shut on Tuesday, and 12 workers were killed.", PORT),
    ("The port of Velmar closed on 12 July.", PORT),
    ("The port of Velmar closed on July 12, 2022.", PORT),
    ("The Bank of Norland increased its interest rate to 3.5 per cent.", BANK),
    ("About 5,000 homes lost power.", "The utility said 4,870 homes lost power."),
    ("More than 4,000 homes lost power.", "The utility said 4,870 homes lost power."),
    ("Nearly 5,000 homes lost power.", "The utility said 4,870 homes lost power."),
    ("The bridge cost $1.2 billion.", "The bridge cost $1.23 billion."),
    ("The fire spread 10 miles inland.", "The fire spread 16 km inland."),
    ("The strike lasted two weeks.", "The strike lasted 14 days."),
    ("The town has 26,000 residents.", "The town has 26, 000 residents."),
    ("The mine yields 1.5 million tonnes.", "The mine yields 1. 5 million tonnes."),
    ("The toll rose from 12 to 19.", "The toll rose to 19 from 12 overnight."),
    ("The ministry claims the dam is safe.", "The ministry claims the dam is safe to use."),
    ("The ministry says the dam is safe.", "The ministry claims the dam is safe."),
    ("The airline could cut 300 jobs.", "The airline may cut 300 jobs this winter."),
    ("The airline cut 300 jobs.", "In May the airline cut 300 jobs."),
    ("The port is to be reopened.", "The port will reopen."),
    ("The port closed.", "The port closed, and the airport will close."),
    ("The mayor didn't resign.", "The mayor did not resign after the vote."),
    ("The mayor resigned.", "The mayor resigned, but did not give a reason."),
    ("The flood hit the valley.", "The flood that claimed 30 lives hit the valley."),
    ("Acme cut 300 jobs.", "Considering that Acme cut 300 jobs, the mood was calm."),
    ("Ferries are running normally to Ostrey.", PORT),
    ("The port of Velmar, which shut on Tuesday, had two cranes damaged in a storm.", PORT),
    ("A storm that wrecked two cranes forced Velmar to shut its port on Tuesday.", PORT),
    ("The EU fined the carrier.", "The European Union fined the carrier."),
    ("The European Union fined the carrier.", "The EU fined the carrier on Monday."),
    ("Acme was sued by Borealis.", "Borealis sued Acme."),
    ('The mayor called it "a dark day for us".', "The mayor called it “a dark day for us all.”"),
    ("港口因风暴关闭，12名工人死亡。", "周二，港口因风暴关闭，12名工人死亡。渡轮正常运行。"),
]

DEPARTING = {
    "another figure": ("Repairs will cost $2.1bn.", PORT),
    "another scale": ("Repairs will cost $1.2 million.", PORT),
    "another currency": ("Repairs will cost €1.2bn.", PORT),
    "another number word": ("Twenty workers were killed.", PORT),
    "a figure for something else": ("40 workers were killed.", PORT),
    "the other figure for something else": ("Twelve workers were injured.", PORT),
    "a figure of a parallel clause": ("Sales rose 5%.", "Profits rose 5% while sales fell 2%."),
    "a figure of another place": (
        "Police arrested 480 protesters in Ostrey.",
        "Police arrested 480 protesters in Velmar and 200 in Ostrey.",
    ),
    "swapped figures": ("40 workers were killed and twelve were injured.", PORT),
    "a figure from another sentence": (
        "The storm destroyed 300 homes.",
        "The storm destroyed 45 homes. Some 300 soldiers joined the rescue.",
    ),
    "another unit": ("The fire spread 16 miles inland.", "The fire spread 16 km inland."),
    "another span of time": ("The strike lasted two months.", "The strike lasted two weeks."),
    "percent for points": ("Support fell by 5%.", "Support fell by 5 percentage points."),
    "dishonest rounding": ("2,000 homes lost power.", "In all 1,600 homes lost power."),
    "a rounded toll": ("20 workers were killed.", "19 workers were killed."),
    "a turned bound": ("Fewer than 500 homes flooded.", "More than 500 homes flooded."),
    "a reversed change": ("The rate went from 5% to 3%.", "The rate went from 3% to 5%."),
    "another weekday": ("The port of Velmar closed on Friday.", PORT),
    "another day than the weekday": ("The port of Velmar closed on 9 July.", PORT),
    "another month": ("The Bank of Norland raised its interest rate in March.", BANK),
    "another day": ("The trial opens on 4 August.", "The trial opens on August 14."),
    "another year": ("The dam was built in 1962.", "The dam was built in 1926."),
    "another name": ("The port of Ostrey closed on Tuesday.", PORT),
    "another actor": ("Sudmark banned grain exports.", "Last week, Norland banned grain exports."),
    "another first word": ("Sudmark banned grain exports.", "Norland banned grain exports."),
    "swapped roles": ("Acme sued Borealis.", "Borealis sued Acme."),
    "an altered quotation": (
        'The mayor called it "a dark day for the nation".',
        'The mayor called it "a dark day for the town" and the nation mourned.',
    ),
    "an added negation": ("Ferries to Ostrey are not running normally.", PORT),
    "a dropped negation": ("The mayor will resign.", "The mayor will not resign."),
    "a dropped denial": ("The firm dumped waste.", "The firm denied that it dumped waste."),
    "nobody for somebody": ("No workers were injured.", PORT),
    "a claim as fact": ("The dam is safe.", "The ministry claims the dam is safe."),
    "a trailing claim as fact": ("The dam is safe.", "The dam is safe, the ministry claimed."),
    "an allegation as fact": ("The firm dumped waste.", "The firm allegedly dumped waste."),
    "a claim as the publisher's finding": (
        "The Velmar Courier reported that the dam is safe.",
        "The ministry claims the dam is safe.",
    ),
    "will for could, in May": ("The port will reopen in May.", "The port could reopen in May."),
    "will for may, in May": ("The port will reopen in May.", "The port may reopen in May."),
    "done for yet to come": ("The northern port reopened.", "The northern port will reopen."),
    "done for yet to come, irregular": (
        "The firm sold its fleet.",
        "The firm will sell its fleet.",
    ),
    "will for may": ("The airline will cut 300 jobs.", "The airline may cut 300 jobs."),
    "done for planned": ("The airline cut 300 jobs.", "The airline plans to cut 300 jobs."),
    "down for up": ("The Bank of Norland cut its interest rate to 3.5%.", BANK),
    "open for closed": ("The port of Velmar reopened on Tuesday.", PORT),
    "before for after": ("The port closed before a storm damaged two cranes.", PORT),
    "directions crossed": ("Exports fell and prices rose.", "Exports rose and prices fell."),
    "another subject": ("Astronomers photographed a comet.", PORT),
}


@pytest.mark.parametrize(("sentence", "source"), AGREEING, ids=[s for s, _ in AGREEING])
def test_other_ways_to_say_the_same_are_supported(sentence, source):
    found = ruling(sentence, source)
    assert found.verdict == "supported", found.reason
    assert found.passages
    assert all(passage.text in source for passage in found.passages)


@pytest.mark.parametrize(("sentence", "source"), DEPARTING.values(), ids=DEPARTING)
def test_departures_from_the_source_are_unsupported(sentence, source):
    found = ruling(sentence, source)
    assert found.verdict == "unsupported", found.reason


@pytest.mark.parametrize(
    "sentence",
    [
        "The port of Velmar closed on Tuesday and the mayor resigned in disgrace.",
        "The port of Velmar was sold.",
        "The port of Velmar, which serves as the port of Ostrey, closed on Tuesday after a storm.",
        "Ferries to Ostrey damaged two cranes.",
        "The port of Velmar closed on 14 July.",
        "The port of Velmar closed on Tuesday, the Norland Herald reported.",
        "The Velmar Courier reported on 2 March that the port closed.",
        "El puerto cerró el martes por una tormenta.",
    ],
)
def test_shared_words_alone_are_no_support(sentence):
    assert ruling(sentence, PORT).verdict != "supported"


@pytest.mark.parametrize(
    "sentence",
    [
        "The Velmar Courier reported on 14 July that ferries to Ostrey are running normally.",
        "On July 14, 2022, the Velmar Courier said ferries to Ostrey are running normally.",
        "According to a July 14 report by the Velmar Courier, ferries to Ostrey are running.",
        "Ferries to Ostrey are running normally, the Velmar Courier reported on Thursday.",
        "Ferries to Ostrey are running normally (Velmar Courier, 2022-07-14).",
        "Velmar Courier (14 July) reports that ferries to Ostrey are running normally.",
        "As of 14 July, ferries to Ostrey are running normally.",
    ],
)
@pytest.mark.parametrize("publisher", ["Velmar Courier", "velmarcourier.example"])
def test_naming_the_publisher_and_its_date_is_no_error(sentence, publisher):
    assert ruling(sentence, PORT, publisher=publisher).is_certain


def test_a_pronoun_that_fits_nobody_in_the_source_is_doubted():
    source = "The mayor said she had closed the port."
    found = ruling("The mayor said he had closed the port.", source)
    assert (found.verdict, found.reason) == ("unsure", 'The source says "she", not "he".')
    with_a_man = "The captain left his ship. The mayor said she had seen the captain in the port."
    assert ruling("The mayor said he was seen in the port.", with_a_man).verdict == "supported"


def test_the_reason_and_passage_show_the_difference():
    found = ruling("Repairs will cost $9bn.", PORT)
    assert found.reason == "The source gives $1.2bn, not $9bn."
    assert [passage.text for passage in found.passages] == ["Repairs will cost $1.2bn."]


def test_only_a_near_copy_is_certain():
    assert ruling("The port of Velmar closed on Tuesday after a storm.", PORT).is_certain
    assert not ruling("The port of Velmar closed on Tuesday because of a storm.", PORT).is_certain
    assert not ruling("Two cranes damaged the port of Velmar.", PORT).is_certain


def test_a_copy_of_part_of_a_sentence_is_not_taken_on_trust():
    source = "The ministry denied the report, which claimed: The dam is safe. Work goes on."
    assert ruling("Work goes on.", source).reason == "The source says this word for word."
    assert ruling("The dam is safe.", source).verdict != "supported"


def test_one_agreeing_source_is_enough_when_another_differs():
    found = ruling("19 workers were killed.", PORT, "By night 19 workers were killed at the port.")
    assert (found.verdict, found.passages[0].source_id) == ("supported", 2)


def test_a_sentence_may_report_a_disagreement():
    sentence = "One count says 12 workers were killed, while another says 19 workers were killed."
    found = ruling(sentence, PORT, "19 workers were killed, by one count.")
    assert found.verdict == "supported"
    assert {passage.source_id for passage in found.passages} == {1, 2}


def test_another_language_is_left_open():
    found = ruling("Doce trabajadores murieron en el puerto y 40 resultaron heridos.", PORT)
    assert (found.verdict, found.is_translated) == ("unsure", True)


PIECES = [*PORT.split(), "not", "may", "May 5", '"', ",", "İ", "ß", "½", "²", "٣", "U.S.", "\x01"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map(" ".join)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_gets_a_verdict_with_verbatim_passages(sentence, source):
    assert all(passage.text in source for passage in ruling(sentence, source).passages)
