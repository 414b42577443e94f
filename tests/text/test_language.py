import string
import tomllib
from importlib.resources import files

import pytest

from news_agent.text.language import answer_language, detect_language, language_code
from news_agent.text.phrases import phrase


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
