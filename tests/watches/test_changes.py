"""What the rules make of an article, given what a watch has reported."""

from datetime import UTC, datetime, timedelta

import pytest

from news_agent.contract.answers import Source
from news_agent.contract.requests import RunRequest
from news_agent.no_model.changes import Fact
from news_agent.retrieval.documents import Document
from news_agent.text.sentences import sentences_of
from news_agent.workflows.watch import memory
from news_agent.workflows.watch.findings import Article, find_changes
from news_agent.workflows.watch.reading import Subject
from tests.watches.story import FIRST, INQUIRY, QUESTION, TOLL

MONDAY = datetime(2031, 3, 3, 18, tzinfo=UTC)
STRIKE = (
    "Port Halvern strike",
    "About 400 dock workers at Port Halvern went on strike on Monday in a dispute over pay. "
    "The port authority closed the container terminal. "
    "The harbour master is expected to resign.",
)
FLOOD = (QUESTION, FIRST)
FIRE = ("Drenn fire", "The blaze at the grain store was caused by arson, the ministry said.")


def document(text, title="", days_later=1):
    source = Source(
        id=1,
        url="https://paper.example/story",
        title=title,
        publisher="Paper",
        published=MONDAY + timedelta(days=days_later),
        credibility="medium",
        read="full",
        story="",
        origin="test",
        retrieved_at=MONDAY,
    )
    return Document(source=source, text=text)


def changes(story, *texts, days_later=1):
    question, told = story
    facts = [Fact(text=text, published=MONDAY, reported=True) for text in sentences_of(told)]
    articles = [
        Article(document(text, days_later=days_later + n), sentences_of(text))
        for n, text in enumerate(texts)
    ]
    return find_changes(question, articles, facts, most=8)


@pytest.mark.parametrize(
    ("story", "text"),
    [
        (FLOOD, FIRST),
        (FLOOD, "Twelve people died when floodwater swept through Kestrel Valley on Monday."),
        (FLOOD, "A broken levee left 12 dead in Kestrel Valley, according to the regional mayor."),
        (
            FLOOD,
            "Some 3,000 people have had to leave their homes near the river in Kestrel Valley.",
        ),
        (FLOOD, "Kestrel Valley is counting the cost of a disaster. " + FIRST),
        (
            STRIKE,
            "Port Halvern's 400 dockers walked off the job on Monday, demanding better wages.",
        ),
        (STRIKE, "A pay dispute has led dock workers to strike at Port Halvern."),
        (STRIKE, "The container terminal at Port Halvern was shut by the authority."),
    ],
)
def test_a_copy_or_a_paraphrase_is_no_change(story, text):
    assert changes(story, text) == []


@pytest.mark.parametrize(
    ("story", "text"),
    [
        (FLOOD, INQUIRY),
        (FLOOD, "Engineers began to rebuild the Kestrel Valley levee on Wednesday."),
        (FLOOD, "The flood caused $40 million of damage in Kestrel Valley, insurers said."),
        (FLOOD, "Police arrested a water authority inspector over the levee."),
        (STRIKE, "The strike by 400 dock workers at Port Halvern ended on Friday with a pay deal."),
        (STRIKE, "Dock workers at Port Halvern have suspended their strike over pay."),
        (STRIKE, "The harbour master has resigned."),
        (FLOOD, "Sabotage caused the Kestrel Valley flood that killed 12 people on Monday."),
    ],
)
def test_a_development_is_reported_though_it_shares_words_with_the_old_news(story, text):
    assert [finding.text for finding in changes(story, text)] == [text]


@pytest.mark.parametrize(
    ("story", "text", "kind", "previous"),
    [
        (FLOOD, TOLL, "updated", "12 people"),
        (FLOOD, "The toll from Monday's flood, the worst in years, is now 19.", "updated", "12"),
        (FLOOD, "At least 19 people are dead after the Kestrel Valley flood.", "updated", "12"),
        (FLOOD, "The toll rose from 12 to 19 overnight.", "updated", "12 people"),
        (FLOOD, "The death toll has climbed to 19, rescuers said.", "updated", "12 people"),
        (FLOOD, FIRST.replace("12", "19"), "updated", "12 people"),
        (FLOOD, "About 5,000 residents were evacuated from the river districts.", "updated", "3,0"),
        (STRIKE, "The port authority reopened the container terminal.", "updated", "closed"),
        (FLOOD, "The levee had not been inspected in the spring.", "contradicted", "inspected"),
        (FIRE, "Investigators ruled out arson after a week of tests.", "contradicted", "arson"),
        (FIRE, "An inquiry found that it was an accident, not arson.", "contradicted", "arson"),
        (FLOOD, "An auditor denied that the levee had been inspected.", "contradicted", "inspec"),
        (
            STRIKE,
            "Reports that the container terminal had closed were false.",
            "contradicted",
            "cl",
        ),
    ],
)
def test_a_revision_names_what_had_been_reported(story, text, kind, previous):
    [finding] = changes(story, text)

    assert finding.kind == kind and previous in finding.previous


def test_a_rivals_figure_contradicts_and_the_same_speakers_updates():
    cost = "The strike will cost the economy ${} million a day, according to the {}."
    story = ("Port Halvern strike", cost.format(18, "Chamber of Commerce"))

    [rival] = changes(story, cost.format(45, "Exporters Federation"))
    [later] = changes(story, cost.format(45, "Chamber of Commerce"))

    assert (rival.kind, later.kind) == ("contradicted", "updated")


def test_a_passing_mention_is_not_read():
    text = "\n\n".join([*(f"The trial entered week {n} of hearings." for n in range(9)), TOLL])

    assert Subject("Kestrel Valley").sentences_in(document(text, "A long trial")) == []


def test_an_older_count_that_turns_up_late_is_no_update():
    assert changes(FLOOD, "A flood in Kestrel Valley killed 5 people.", days_later=-1) == []


def test_of_two_tolls_in_one_check_only_the_later_is_told():
    [finding] = changes(FLOOD, TOLL, TOLL.replace("19", "23"))

    assert "23" in finding.text and "12" in finding.previous


def test_two_outlets_with_one_development_make_one_change():
    assert len(changes(FLOOD, INQUIRY, INQUIRY.replace("opened", "launched"))) == 1


def test_captions_and_promotions_are_not_read_as_news():
    debris = [
        "Residents carry sandbags through a street in Kestrel Valley on March 3, 2031.",
        "Boats pass the town hall in Kestrel Valley. Staff/Reuters",
        "This story is part of a series on the Kestrel Valley flood.",
        "What happens next in Kestrel Valley?",
    ]
    page = document("\n\n".join([*debris, FIRST]), "Kestrel Valley flood")

    assert Subject(QUESTION).sentences_in(page) == sentences_of(FIRST)


def test_only_its_own_item_of_a_round_up_is_read():
    text = f"The central bank raised its rate on Monday.\n\n{TOLL}\n\nThe cup final was drawn."
    page = document(text, "Today: rates, Kestrel Valley flood, football")

    assert Subject(QUESTION).sentences_in(page) == [TOLL]


@pytest.mark.parametrize(
    ("question", "text", "is_read"),
    [
        ("cholera outbreak", "An outbreak of measles has closed two schools.", False),
        ("cholera outbreak", "Cholera cases doubled in the delta last week.", True),
        (STRIKE[0], "A jazz festival will come to Port Halvern this summer.", False),
        (STRIKE[0], "Teachers in Ostrava Bay began a strike on Monday.", False),
        (STRIKE[0], "Dock workers returned to Port Halvern after a pay deal.", True),
    ],
)
def test_another_story_that_shares_a_word_is_not_read(question, text, is_read):
    subject = Subject(question, sentences_of(STRIKE[1]))

    assert bool(subject.sentences_in(document(text))) == is_read


def test_memory_stays_bounded_and_reading_never_pushes_out_what_was_reported():
    kept = memory.Memory.load("", RunRequest(query=QUESTION), MONDAY.date())
    for check in range(30):
        numbers = range(50 * check, 50 * check + 50)
        lesson = memory.Lesson(
            seen=[memory.Seen(url=f"https://a.example/{n}", wording=None) for n in numbers],
            facts=[Fact(text=f"Fact {n}.", published=MONDAY, reported=n % 5 == 0) for n in numbers],
        )
        kept = kept.after(lesson, MONDAY.date())

    reported = [fact.text for fact in kept.facts if fact.reported]
    assert len(kept.seen) == memory.MOST_SEEN
    assert len(kept.facts) == memory.MOST_READ + memory.MOST_REPORTED
    assert (reported[0], reported[-1]) == ("Fact 500.", "Fact 1495.")
