import string
import tomllib
from importlib.resources import files

import pytest

from news_agent.no_model.follow_ups import Exchange, resolve_question
from news_agent.no_model.small_talk import follow_up_kind, is_small_talk
from news_agent.retrieval.queries import clean_queries, rule_queries
from news_agent.text.language import answer_language, detect_language, language_code
from news_agent.text.phrases import phrase
from news_agent.text.urls import find_urls, without_urls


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
        ("Translate that into Spanish", "recap"),
        ("Summarise the port strike", None),
        ("What are the sources of inflation?", None),
    ],
)
def test_follow_ups_that_need_no_search(text, kind):
    assert follow_up_kind(text) == kind


@pytest.mark.parametrize(
    ("earlier", "message", "whole"),
    [
        (["What is inflation in Germany?"], "And in France?", "What is inflation in France?"),
        (["Are fares up in the UK today?"], "How about Spain?", "Are fares up in Spain today?"),
        (["Why are rents rising?"], "And in France?", "Why are rents rising in France?"),
        (["Did Norbank cut jobs?"], "And in France?", "Did Norbank cut jobs in France?"),
        (["Did Norbank cut jobs in Drenn?"], "And Sudbank?", "Did Sudbank cut jobs in Drenn?"),
        (["What is Japan's debt?"], "And in France?", "What is France's debt?"),
        (["Who struck this week?"], "And last month?", "Who struck last month?"),
        (["Rents in Italy?", "And in Spain?", "Thanks!"], "And France?", "Rents in France?"),
        (["¿Hay huelga en Italia?"], "¿Y en Francia?", "¿Hay huelga en Francia?"),
        (["Is the Drenn bridge open?"], "Tell me more", "Is the Drenn bridge open?"),
        (
            ["Is the Drenn bridge open?"],
            "What about its cost?",
            "What about its cost? (Drenn bridge open)",
        ),
        (["Ferry fire in Drenn"], "How many were hurt?", "How many were hurt? (Ferry fire Drenn)"),
        (["Drenn fire"], "How did markets react?", "How did markets react? (Drenn fire)"),
        (
            ["Drenn mayor"],
            "Who was the CEO before him?",
            "Who was the CEO before him? (Drenn mayor)",
        ),
        (["Drenn fire"], "Does the brief say why?", "Does the brief say why? (Drenn fire)"),
        (
            ["Drenn fire"],
            "What is Korv doing about it?",
            "What is Korv doing about it? (Drenn fire)",
        ),
        (["Drenn fire"], "How has Korv reacted?", "How has Korv reacted? (Drenn fire)"),
        (["Drenn fire"], "What do unions say?", "What do unions say? (Drenn fire)"),
    ],
)
def test_a_follow_up_becomes_the_whole_question(earlier, message, whole):
    assert resolve_question(message, list(map(Exchange, earlier))) == whole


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
    ("follow_ups", "query"),
    [
        (["And wages?", "And rents?", "And in Italy?"], "strike Italy rents"),
        (["and in spain?", "and italy?"], "strike Italy"),
        (["Who called it?", "Why did they reject the offer?"], "reject offer strike Drenn"),
        (["Who called it?", "And in France?", "And in Spain?"], "called strike Spain"),
        (["Does it hurt Norbank?", "What did they lose?"], "lose strike Drenn Norbank"),
    ],
)
def test_chained_follow_ups_do_not_pile_up_keywords(follow_ups, query):
    *earlier, last = "Is there a strike in Drenn?", *follow_ups
    assert rule_queries(resolve_question(last, list(map(Exchange, earlier)))) == [query]


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("What's the latest news on the Velmora port strike this week?", "Velmora port strike"),
        ("What did the WHO say about 1,200 cases in the US?", "WHO say 1,200 cases US"),
        ("Top headlines today", "top news"),
        ("What's new in the world?", "top news"),
        ("Latest on the New Drenn World Fair", "New Drenn World Fair"),
        ("¿Qué pasó hoy en el puerto de Velmora?", "puerto Velmora"),
        ("港口罢工的最新消息", "港口罢工的"),
    ],
)
def test_a_rule_made_query_keeps_only_the_subject(question, query):
    assert rule_queries(question) == [query]


def test_a_long_question_gives_a_query_that_providers_accept():
    [query] = rule_queries(" ".join(f"harbourside{n}" for n in range(600)))
    assert 200 < len(query) <= 300


def test_a_models_queries_are_tidied_and_not_repeated():
    given = ['1. "port strike" site:a.example', "strikes port", "", "https://b.example", "old one"]
    given += ["**ferry**\x00 fares\n", "cranes", "tugs"]
    cleaned = clean_queries(given, "What of the port?", already=["old one"])
    assert cleaned == ["port strike", "ferry fares", "cranes"]


def test_a_query_with_no_subject_serves_only_a_question_with_none():
    assert clean_queries(["latest", "port news"], "What of the port?") == ["port news"]
    assert clean_queries(["top headlines"], "Any news today?") == ["top headlines"]


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("Scrape www.example.com.", ["www.example.com"]),
        ("Read http://127.0.1.2:8900/story/3, please", ["http://127.0.1.2:8900/story/3"]),
        ("(see example.com/news)", ["example.com/news"]),
        ("[it](https://a.example/Port_(city))", ["https://a.example/Port_(city)"]),
        ("总结https://a.example/x。谢谢", ["https://a.example/x"]),
        ('Who is <a href="https://a.example/x">the mayor</a>?', []),
        ("Mail desk@example.com on Node.js, notes.md, ASP.NET, the U.S. or 3.5", []),
    ],
)
def test_addresses_are_found_without_the_punctuation_around_them(text, urls):
    assert find_urls(text) == urls


def test_what_remains_beside_an_address_is_the_question():
    assert without_urls("Please summarise this page: www.example.com") == ""
    assert without_urls("What does example.com/a say about fares?") == "What does say about fares?"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Why did troops die in Los Angeles?", "en"),
        ("El Salvador election", "en"),
        ("Netflix Q2", "en"),
        ("\ud800 12\n👍", "en"),
        ("¿Qué pasó en el puerto?", "es"),
        ("Quelles sont les nouvelles du port ?", "fr"),
        ("Was ist im Hafen passiert?", "de"),
        ("Cosa è successo al porto?", "it"),
        ("O que aconteceu no porto?", "pt"),
        ("Waarom is de haven gesloten?", "nl"),
        ("Что случилось в порту?", "ru"),
        ("Які новини з порту?", "uk"),
        ("Norbank有什么新闻？", "zh"),
        ("港で何が起きましたか", "ja"),
        ("ماذا حدث في الميناء؟", "ar"),
    ],
)
def test_the_language_of_a_question(text, code):
    assert detect_language(text) == code


def test_the_request_names_the_language_or_else_the_model_does():
    assert answer_language("What happened at the port?", requested=None, guessed="es") == "es"
    assert answer_language("What happened at the port?", requested="French", guessed="es") == "fr"


def test_a_language_is_known_by_name_or_tag():
    names = ("Spanish", "es-MX", "Español", "Brazilian Portuguese", "Elvish")
    assert [language_code(name) for name in names] == ["es", "es", "es", "pt", None]


def test_every_phrase_has_every_language_with_the_same_blanks():
    table = tomllib.loads(files("news_agent.text").joinpath("phrases.toml").read_text("utf-8"))
    for key, wordings in table.items():
        blanks = {
            frozenset(name for _, name, _, _ in string.Formatter().parse(wording) if name)
            for wording in wordings.values()
        }
        assert (key, wordings.keys(), len(blanks)) == (key, table["sources"].keys(), 1)


def test_a_phrase_falls_back_to_english():
    assert (phrase("sources", "es"), phrase("sources", "xx")) == ("Fuentes", "Sources")


READING = "A fire closed the grain plant. Residents were moved, and exports have stopped."


@pytest.mark.parametrize(
    ("message", "goes_on"),
    [
        ("When will the plant reopen?", True),
        ("Who is the suspect?", True),
        ("Are exports falling?", True),
        ("When will a new chief be named?", True),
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
    ("answer", "story"),
    [("The fire was set by a guard [1].", "Drenn fire"), ("A spy was held [2].", "suspect")],
)
def test_an_answer_shows_whether_its_question_went_on_with_the_story(answer, story):
    earlier = [Exchange("Drenn fire"), Exchange("Who is the suspect?", answer)]
    assert resolve_question("Where is he?", earlier) == f"Where is he? ({story})"


@pytest.mark.parametrize(
    "message",
    [
        "Hey, any news on Port Drenn?",
        "hey whats going on in Port Drenn",
        "What is happening in Port Drenn? Thanks!",
        "Catch me up on Port Drenn",
        "Give me a quick rundown of Port Drenn news",
        "Can you fetch me 3 articles about Port Drenn?",
        "I'd like to know more about Port Drenn, in two sentences please",
    ],
)
def test_courtesies_are_not_searched_for(message):
    assert rule_queries(message) == ["Port Drenn"]


def test_a_name_that_looks_like_a_courtesy_stays():
    assert rule_queries("Hello Kitty sales") == ["Hello Kitty sales"]
