import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.no_model.extracts import covers, extract_answer
from news_agent.no_model.follow_ups import Exchange, resolve_question
from news_agent.no_model.suggestions import suggest_questions
from news_agent.retrieval.disagreements import find_disagreements
from news_agent.retrieval.selection import select_evidence
from tests.evidence.reports import BUDGET, TODAY, WIRE, filler, report

STRIKE = """\
OSTREL (Reuters) - A strike by pilots grounded flights across the country on Monday.

Why did the airline cancel flights during the strike?

The airline cancelled flights as the strike spread, angering passengers.

Norvik Airways cancelled 340 flights because of the strike.

The strike has cost the airline $12 million, analysts estimate.

Pilots last went on strike in 2019.

Hide Caption 3 of 9 Photos: Passengers wait for cancelled flights during the strike."""


def extracts(question, *documents, **options):
    return [one.text for one in extract_answer(question, documents, today=TODAY, **options)]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Which airline cancelled flights during the strike?", "Norvik Airways"),
        ("How many flights did the strike cancel?", "340"),
        ("How much has the strike cost?", "$12 million"),
        ("When did pilots last strike?", "2019"),
        ("What's the latest on the strike?", "grounded flights"),
    ],
)
def test_the_first_extract_gives_the_kind_of_thing_asked_for(question, answer):
    assert answer in extracts(question, report(1, STRIKE), report(2, BUDGET))[0]


def test_extracts_hold_no_dateline_question_caption_or_other_topic():
    found = " ".join(extracts("pilot strike", report(1, STRIKE), report(2, BUDGET), words=500))
    assert "grounded" in found
    assert not any(debris in found for debris in ("Reuters", "?", "Caption", "council"))


def test_a_sentence_is_not_repeated_in_other_words_nor_cut_off():
    snippet = "On Tuesday a storm closed Velmora's port and stranded grain ferries. "
    snippet += "Velmora port storm crews then hurried to th"
    found = extracts("Velmora port storm", report(1, WIRE), report(2, snippet, read="snippet"))
    assert sum("closed" in text for text in found) == 1
    assert not any("hurried" in text for text in found)


def test_a_sentence_that_leans_on_the_one_before_is_never_quoted_alone():
    opening = "The river reached six metres. That is the highest flood since records began."
    text = f"DRENN (Coast Wire) - {opening}\n\nIts flood estimate includes damaged farms."
    assert extracts("flood", report(1, text)) == [opening]


def test_sources_without_new_names_still_give_suggestions():
    found = suggest_questions("Is Velmora open?", [report(1, "The port of Velmora is shut.")])
    assert found[0] == "What is the background on Velmora?"


def test_top_headlines_give_each_reports_opening_newest_first():
    found = extracts("Top headlines today", report(1, WIRE, age=1), report(2, BUDGET))
    assert found[:2] == [BUDGET.splitlines()[0], WIRE.splitlines()[0]]


def test_the_answer_keeps_near_its_length():
    found = extracts("", report(1, filler(100)), named=True, words=60)
    assert 30 <= len(" ".join(found).split()) <= 60


@pytest.mark.parametrize(
    "question",
    ["Who won the chess final?", "Did a storm close the port of Quorval?", "grain tariffs"],
)
def test_a_question_that_the_sources_do_not_cover_gets_nothing(question):
    assert extracts(question, report(1, WIRE), report(2, BUDGET)) == []


@pytest.mark.parametrize(
    ("question", "is_answered"),
    [
        ("How many died in the Tessaly earthquake?", False),
        ("What did the Zorbel Corporation say about the earthquake?", False),
        ("How many died in the Norland earthquake?", True),
        ("How many died in the Norlandic earthquake?", True),
    ],
)
def test_a_like_event_under_another_name_is_no_answer(question, is_answered):
    quake = report(1, "At least 40 people died in an earthquake in Norland, the corporation said.")
    other = report(2, f"{BUDGET} Tessaly abstained.")
    assert any("40 people" in text for text in extracts(question, quake, other)) == is_answered


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Why did Korv resign?", "Ansa Korv opened a school. Korv said that pupils come first."),
        ("Who won the Rugby Harbour Cup?", "Norland won the Harbour Cup on Sunday."),
        ("What did the Bank of Japan decide?", "The Bank of Norland decided to hold rates."),
        (
            "Which harbour town's mayor fled amid angry street protests in Pakistan?",
            "The mayor of the harbour town of Drenn fled amid angry street protests.",
        ),
        ("was there a flood in chile", "Rain fell. A flood hit Drenn.\n\nOne man came from Chile."),
    ],
)
def test_names_and_a_topic_that_never_meet_are_no_answer(question, text):
    assert extracts(question, report(1, text)) == []


def test_fresh_news_of_the_same_names_may_be_the_story_in_other_words():
    text, title = "Ansa Korv walked away from the top job on Monday.", "Ansa Korv is out"
    assert extracts("Why did Ansa Korv resign?", report(1, text, title=title)) == [text]
    assert extracts("Why did Ansa Korv resign?", report(1, text, title=title, age=90)) == []


def test_a_follow_up_is_answered_and_its_story_is_not_told_again():
    def follow_up(question):
        whole = resolve_question(
            question, [Exchange("What is the latest on the Norvik Airways strike?")]
        )
        return extracts(whole, report(1, STRIKE))

    assert follow_up("How much has it cost?")[0].startswith("The strike has cost the airline $12")
    assert all("passengers" in text for text in follow_up("How have passengers reacted?"))
    assert follow_up("How have hotels reacted?") == []


@pytest.mark.parametrize(
    "debris",
    [
        '"The flood was the worst thing that we have seen," he said.',
        "The mayor says it's led to a massive flood of complaints.",
        "And then, of course, he blamed the flood on the council.",
        "The trade minister has twice warned of such a flood.",
    ],
)
def test_a_sentence_whose_speaker_or_subject_is_elsewhere_is_left_out(debris):
    told = "A flood covered the streets of Drenn on Monday."
    assert extracts("flood", report(1, f"{told}\n\n{debris}")) == [told]


def test_the_middle_of_a_quotation_comes_with_its_speaker():
    text = 'Ansa Korv wrote: "Enough. The flood defences are a costly disgrace. We will act."'
    assert all(one.startswith("Ansa Korv wrote") for one in extracts("flood", report(1, text)))


def test_a_report_is_quoted_before_a_caption():
    caption = "The mayor announces her resignation outside the town hall on October 20, 2022."
    told = "After a long week of protests, the mayor handed in her resignation on Thursday."
    assert extracts("The mayor's resignation", report(1, f"{caption}\n\n{told}"))[0] == told


def test_an_old_report_answers_what_it_plainly_covers_but_not_a_loose_match():
    loose = "Which storm wrecked the famous lighthouse and closed the port?"
    assert covers("Why did the port of Velmora close?", [report(1, WIRE, age=2000)], today=TODAY)
    assert covers(loose, [report(1, WIRE)], today=TODAY)
    assert not covers(loose, [report(1, WIRE, age=2000)], today=TODAY)


def test_a_named_page_is_quoted_whatever_the_question():
    assert extracts("Who won the chess final?", report(1, BUDGET), named=True)[0] in BUDGET


DISPUTES = [
    ("The Drenn ferry fire killed 12 people.", "At least 19 people died in the Drenn ferry fire."),
    ("Twelve people died in the Drenn ferry fire.", "The death toll in the ferry fire rose to 19."),
    ("The Drenn ferry will cost $4 million.", "Officials said the Drenn ferry will cost $6.5m."),
    (
        "About 3,000 workers joined the Drenn ferry strike, Norvik Police said.",
        "The Drenn ferry strike drew 8,000 workers, according to the Dock Union.",
    ),
]


@pytest.mark.parametrize("sides", DISPUTES)
def test_both_sides_of_a_disputed_figure_are_given_however_short_the_answer(sides):
    documents = [report(number, text) for number, text in enumerate(sides, 1)]
    found = extract_answer("Drenn ferry", documents, today=TODAY, words=1)
    assert {(one.text, one.disputed) for one in found} == {(side, True) for side in sides}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The ferry will cost $1.2bn.", "The ferry will cost 1.2 billion dollars."),
        ("About 3,000 workers joined the strike.", "In all 2,980 workers joined the strike."),
        ("The ferry fire killed 12 people.", "The ferry fire injured 19 people."),
        ("Inflation in Drenn rose to 4%.", "Inflation in Ostrel rose to 6%."),
        ("Drenn inflation rose to 4% in March.", "Drenn inflation rose to 6% in April."),
        ("The ferry fire killed 12 people.", "The ferry fire killed 19 people, up from 12 dead."),
        ("The ferry fire killed 12 people.", "A mine collapse killed 19 people."),
    ],
)
def test_figures_that_agree_or_measure_different_things_are_no_disagreement(first, second):
    assert find_disagreements([report(1, first), report(2, second)]) == []


def test_reports_months_apart_do_not_disagree():
    first, second = DISPUTES[0]
    assert find_disagreements([report(1, first), report(2, second, age=90)]) == []


def test_suggestions_name_what_the_question_did_not_and_nothing_private():
    staff = "Staff at Project Heron met. They praised Project Heron."
    private = report(2, staff).model_copy(update={"private": True})
    public = report(1, WIRE, title="Ships crowd into Drenn")
    assert suggest_questions("Velmora storm", [public, private], "es") == [
        "¿Qué es lo último sobre Drenn?"
    ]


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        (
            "It was a Category 4 storm. The Category 4 winds hit Drenn, and left Drenn dark.",
            "Drenn",
        ),
        ('They call him "Big Gull". The "Big Gull" sails to Drenn, then from Drenn.', "Drenn"),
        ("A dean at Ostrel College spoke. Ships left for Drenn, and crowded Drenn.", "Drenn"),
        ("It angered Norlandic Prime Minister Ansa Korv. They met Korv on Monday.", "Ansa Korv"),
    ],
)
def test_suggestions_name_subjects_and_not_labels_or_passing_mentions(text, subject):
    assert suggest_questions("storm", [report(1, text)]) == [f"What is the latest on {subject}?"]


PIECES = [
    "port",
    "Velmora",
    "12",
    "died",
    "how many",
    "which",
    ". ",
    "? ",
    "\n",
    "- ",
    "#",
    "港口",
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(TEXTS, st.lists(TEXTS, max_size=3), st.booleans())
def test_whatever_the_text_an_extract_is_verbatim(question, texts, named):
    pool = [report(number, text) for number, text in enumerate(texts)]
    evidence = select_evidence(question, [], pool, today=TODAY, tokens=200, named=named)
    for extract in extract_answer(question, evidence, today=TODAY, named=named):
        assert extract.text
        assert extract.text in texts[extract.source_id]


def test_the_choices_of_a_quiz_are_never_quoted_and_do_not_crowd_out_a_report():
    question = "Which wild winter weather closed the busy commercial port of Velmora?"
    quiz = report(1, f"The week in brief.\n\n{question}\n\nA. Thick fog\n\nB. Drifting ice")
    evidence = select_evidence(question, [], [quiz, report(2, WIRE)], today=TODAY, tokens=3000)
    assert {one.source_id for one in extract_answer(question, evidence, today=TODAY)} == {2}


def test_a_name_that_only_says_what_kind_of_answer_is_wanted_need_not_be_in_the_sources():
    question = (
        "Which Baltic airline cancelled flights during the pilots' strike, angering passengers?"
    )
    assert "Norvik Airways" in " ".join(extracts(question, report(1, STRIKE)))


@pytest.mark.parametrize("debris", ["► ", "Harbour Studio/EPA ", "OSTREL/DRENN (Reuters) - "])
def test_an_extract_starts_after_a_bullet_a_credit_or_a_dateline(debris):
    sentence = "The port closed for three days."
    assert extracts("port", report(1, debris + sentence)) == [sentence]
