import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.no_model.differences import find_differences, with_other_sides
from news_agent.no_model.extracts import extract_answer
from news_agent.no_model.follow_ups import Exchange, resolve_question
from news_agent.no_model.matches import Match, covers
from news_agent.no_model.suggestions import suggest_questions
from news_agent.retrieval.selection import select_evidence
from tests.retrieval.reports import BUDGET, TODAY, WIRE, filler, report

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
    [
        "Who won the chess final?",
        "Did a storm close the port of Quorval?",
        "grain tariffs",
        "who closed the zorbian chess port",
    ],
)
def test_a_question_that_the_sources_do_not_cover_gets_nothing(question):
    assert extracts(question, report(1, WIRE), report(2, BUDGET)) == []


@pytest.mark.parametrize(
    ("question", "is_full"),
    [
        ("How many died in the Norland earthquake?", True),
        ("how many died in the norland erthquake", True),
        ("How many died in the Tessaly earthquake?", False),
        ("How many died in the Norland earthquake? And who won the chess final?", False),
    ],
)
def test_a_like_event_under_another_name_is_not_a_full_match(question, is_full):
    quake = report(1, "At least 40 people died in an earthquake in Norland.")
    match = Match.of(question, [quake, report(2, f"{BUDGET} Tessaly abstained.")], TODAY)
    assert (match.on_the_subject(TODAY), match.is_full) == (True, is_full)


def test_each_of_two_questions_gets_its_own_sentence():
    question = "why did the velmora port close? also when will ostrel libraries open"
    found = " ".join(extracts(question, report(1, WIRE), report(2, BUDGET))[:2])
    assert "A storm closed" in found and "Sundays" in found


def test_a_korean_word_is_found_whatever_its_particle():
    told = "태풍으로 벨모라항이 사흘 동안 폐쇄되었다."
    assert extracts("벨모라항 태풍 소식은?", report(1, told), report(2, BUDGET)) == [told]


def test_an_old_report_on_a_name_serves_an_open_question_but_not_a_pointed_one():
    old = [report(1, WIRE, title="Velmora shut", age=900)]
    assert covers("I have a client call on Velmora, what do I need to know?", old, today=TODAY)
    assert not covers("Who is the new mayor of Velmora?", old, today=TODAY)


def test_a_follow_up_is_answered_before_its_story_is_told_again():
    whole = resolve_question("How much has it cost?", [Exchange("The Norvik Airways strike")])
    assert "$12 million" in extracts(whole, report(1, STRIKE))[0]


def test_a_quotation_whose_speaker_is_unknown_is_left_out():
    told = "A flood covered the streets of Drenn on Monday."
    text = f'{told}\n\n[…]\n\n"The flood was the worst thing that we have seen," he said.'
    assert extracts("flood", report(1, text)) == [told]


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


TOLL = "The ferry fire killed {} people in {}, according to {}."


def test_both_sides_of_a_disputed_figure_are_given_however_short_the_answer():
    sides = [TOLL.format(12, "Drenn", "the police"), TOLL.format(19, "Drenn", "the union")]
    documents = [report(number, text) for number, text in enumerate(sides, 1)]
    found = with_other_sides(extract_answer("ferry", documents, today=TODAY, words=1), documents)
    assert {(one.text, one.disputed) for one in found} == {(side, True) for side in sides}


@pytest.mark.parametrize(
    ("dead", "place", "age"), [("twelve", "Drenn", 0), (19, "Ostrel", 0), (19, "Drenn", 1)]
)
def test_a_figure_that_agrees_or_moved_or_is_for_another_place_is_no_difference(dead, place, age):
    other = report(2, TOLL.format(dead, place, "the union"), age=age)
    assert find_differences([report(1, TOLL.format(12, "Drenn", "the police")), other]) == []


def test_suggestions_name_what_the_question_did_not_and_nothing_private():
    staff = "Staff at Project Heron met. They praised Project Heron."
    private = report(2, staff).model_copy(update={"private": True})
    public = report(1, WIRE, title="Ships crowd into Drenn")
    assert suggest_questions("Velmora storm", [public, private], "es") == [
        "¿Qué es lo último sobre Drenn?"
    ]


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


@pytest.mark.parametrize("debris", ["► ", "Harbour Studio/EPA ", "OSTREL/DRENN (Reuters) - "])
def test_an_extract_starts_after_a_bullet_a_credit_or_a_dateline(debris):
    sentence = "The port closed for three days."
    assert extracts("port", report(1, debris + sentence)) == [sentence]


def test_a_sentence_that_says_do_so_comes_with_the_one_that_says_what():
    text = "Exporters asked for troops at the quays. The minister said he had no plans to do so."
    found = extract_answer("What did the minister say?", [report(1, text)], today=TODAY, named=True)
    assert [extract.text for extract in found] == [text]
