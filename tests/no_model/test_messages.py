import pytest

from news_agent.no_model.corrections import is_about_a_publisher, read_correction
from news_agent.no_model.file_requests import split_off_files
from news_agent.no_model.follow_ups import Exchange, resolve_question
from news_agent.no_model.queries import asks_only_to_read, parts_of, rule_queries
from news_agent.no_model.small_talk import follow_up_kind, is_small_talk
from tests.retrieval.reports import report


@pytest.mark.parametrize(
    "text", ["Hi there!", "Thanks a lot, bye", "How are you today?", "¡Hola!", "谢谢", "👍"]
)
def test_small_talk_is_recognised(text):
    assert is_small_talk(text)


@pytest.mark.parametrize("text", ["Hi, any port news?", "Great Velmora", "Thanks. And Drenn?"])
def test_a_question_behind_a_greeting_is_no_small_talk(text):
    assert not is_small_talk(text)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("What were your sources?", "sources"),
        ("Where did you get that from?", "sources"),
        ("Which of those sources is the most recent?", "sources"),
        ("Summarise that", "recap"),
        ("Summarise the brief in three bullets", "recap"),
        ("Can you put that in two sentences, please?", "recap"),
        ("Make it shorter", "recap"),
        ("Translate that into Spanish", "rework"),
        ("Put that in a table", "rework"),
        ("Make it in America: who backs it?", None),
        ("Summarise the port strike", None),
        ("What are the sources of inflation?", None),
    ],
)
def test_follow_ups_that_need_no_search(text, kind):
    assert follow_up_kind(text) == kind


@pytest.mark.parametrize(
    ("messages", "query"),
    [
        (["What is inflation in Germany?", "And in France?"], "inflation France"),
        (["Did Norbank cut jobs in Drenn?", "And Sudbank?"], "Sudbank cut jobs Drenn"),
        (["Rents in Italy?", "and in spain?", "Thanks!", "And in Peru?"], "Rents Peru"),
        (["¿Hay huelga en Italia?", "¿Y en Francia?"], "huelga Francia"),
        (["Is the Drenn bridge open?", "Tell me more"], "Drenn bridge open"),
        (["Is the Drenn bridge open?", "What about its cost?"], "cost Drenn bridge open"),
        (["Drenn fire", "How many were hurt?"], "hurt Drenn fire"),
        (["Drenn fire", "How has Korv reacted?"], "Korv reacted Drenn fire"),
        (["Drenn fire", "Does the brief say why?"], "brief say Drenn fire"),
        (["Drenn strike", "And wages?", "And rents?"], "rents Drenn strike"),
        (["Drenn strike", "Who called it?", "Why did they refuse?"], "refuse Drenn strike"),
    ],
)
def test_a_follow_up_is_searched_for_with_its_story_and_nothing_piles_up(messages, query):
    *earlier, last = messages
    assert rule_queries(resolve_question(last, list(map(Exchange, earlier)))) == [query]


@pytest.mark.parametrize(
    "message",
    [
        "What is inflation?",
        "Did Norbank raise its rates?",
        "Is there a rail strike?",
        "Which airline cut its fares?",
        "Andorra election results",
        "E-scooter bans",
        "How did markets react to the budget?",
    ],
)
def test_a_new_topic_is_left_alone(message):
    assert resolve_question(message, [Exchange("Is the Drenn bridge open?")]) == message


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("What's the latest news on the Velmora port strike this week?", "Velmora port strike"),
        ("What did the WHO say about 1,200 cases in the US?", "WHO say 1,200 cases US"),
        ("Top headlines today", "top news"),
        ("What's new in the world?", "top news"),
        ("Latest on the New Drenn World Fair", "New Drenn World Fair"),
        ("¿Qué pasó hoy en el puerto de Velmora?", "puerto Velmora"),
    ],
)
def test_a_rule_made_query_keeps_only_the_subject(question, query):
    assert rule_queries(question) == [query]


def test_a_long_question_gives_a_query_that_providers_accept():
    [query] = rule_queries(" ".join(f"harbourside{n}" for n in range(600)))
    assert 200 < len(query) <= 300


READING = "A fire closed the grain plant. Residents were moved, and exports have stopped."


@pytest.mark.parametrize(
    ("message", "goes_on"),
    [
        ("When will the plant reopen?", True),
        ("Who is the suspect?", True),
        ("Are exports falling?", True),
        ("when does the world cup start?", False),
        ("How high is inflation?", False),
        ("How is the economy doing?", False),
        ("who won the chess championship?", False),
        ("is there a fire in chile?", False),
        ("What is the latest on exports?", False),
    ],
)
def test_a_question_that_names_nothing_goes_on_with_a_story_that_it_fits(message, goes_on):
    whole = resolve_question(message, [Exchange("Drenn fire")], READING)
    assert whole == (f"{message} (Drenn fire)" if goes_on else message)


@pytest.mark.parametrize(
    "message",
    [
        "Hey, any news on Port Drenn?",
        "hey whats going on in Port Drenn",
        "What is happening in Port Drenn? Thanks!",
        "Catch me up on Port Drenn",
        "Give me a quick rundown of Port Drenn news",
    ],
)
def test_courtesies_are_not_searched_for(message):
    assert rule_queries(message) == ["Port Drenn"]


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        (
            "who won the cup? also how long is the strike",
            ["who won the cup?", "also how long is the strike"],
        ),
        ("Norbank jobs vs Sudbank jobs", ["Norbank jobs", "Sudbank jobs"]),
        ("I was away. Why did the port close?", ["Why did the port close?"]),
    ],
)
def test_a_message_is_split_into_what_it_asks(message, parts):
    assert parts_of(message) == parts


def test_an_address_comes_with_a_question_or_without():
    assert asks_only_to_read("Please summarise this page: www.example.com")
    assert not asks_only_to_read("What does example.com/a say about fares?")


@pytest.mark.parametrize(
    ("message", "correction"),
    [
        ("that's wrong, ignore Paper 1 and use other sources", ("", ["paper1.example"], False)),
        ("Port news, not from wire.example", ("Port news", ["wire.example"], False)),
        ("That's wrong. Who called it?", ("Who called it?", [], False)),
        ("ignore Gazette", ("", [], True)),
        ("No, that's wrong", ("", [], True)),
        ("Why did Korv ignore Paper 1?", ("Why did Korv ignore Paper 1?", [], False)),
    ],
)
def test_an_objection_names_sites_to_leave_out_or_needs_a_model(message, correction):
    assert read_correction(message, [report(1, ""), report(2, "")]) == correction


@pytest.mark.parametrize(
    ("message", "is_about_it"),
    [
        ("I don't trust the Coastal Ledger", True),
        ("i dont trust the coastal ledger, use something else", True),
        ("Is the Ledger reliable?", True),
        ("What does the Coastal Ledger say about inflation?", False),
        ("Did the Coastal Ledger cover the strike?", False),
        ("Has Korv sued the Coastal Ledger?", False),
        ("I don't trust the figures", False),
    ],
)
def test_a_message_that_names_only_a_publisher_is_no_topic(message, is_about_it):
    sources = [report(1, "The port is shut.", publisher="Coastal Ledger (fictional)")]
    assert is_about_a_publisher(message, sources, "What will the strike cost?") == is_about_it


def test_a_question_may_end_by_asking_for_a_file():
    question, [file] = split_off_files("Latest on the strike, as a PDF")
    assert (question, file.format) == ("Latest on the strike", "pdf")
    assert split_off_files("Was it leaked as a PDF?") == ("Was it leaked as a PDF?", [])
