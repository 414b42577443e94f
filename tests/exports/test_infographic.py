import io

import pytest
from PIL import Image, ImageStat

from news_agent.exports.assembly import assemble
from news_agent.exports.formats import png
from news_agent.exports.key_figures import key_figures
from tests.exports import samples
from tests.exports.readers import export


def figures(markup, language="en"):
    document = assemble([samples.run(samples.answer(markup, language=language))])
    return [" ".join(f"{f.before} {f.number} {f.after}".split()) for f in key_figures(document, 6)]


def picture(run, format="png", **options):
    return Image.open(io.BytesIO(export([run], format, **options))).convert("L")


def test_key_figures_come_only_from_supported_claims():
    markup = (
        "{!It cost $9bn} [1]. {?Some 40 ships left} [1]. 77 cranes stand idle. {61 ships wait} [1]."
    )

    assert figures(markup) == ["61 ships"]


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        ("More than 1,200 homes flooded", ["more than 1,200 homes"]),
        ("It costs $38 million a day", ["$38 million"]),
        ("Between them they lost 5 to 10 million dollars", ["5 to 10 million dollars"]),
        ("Prices rose 9.1% in 2022", ["9.1%"]),
        ("In all, 3 in 10 shops shut", ["3 in 10 shops"]),
        ("The toll rose to 19 in 2031", ["19"]),
        ("A 12-mile queue formed", ["12 mile"]),
        ("It cut more than 7,500 full-time jobs", ["more than 7,500"]),
        ("After a chaotic 72 hours, see Photo 6 of 49", []),
        ("It closed on 4 March 2031 at 10:30", []),
        ("The COVID-19 ward and the Nord Stream 1 pipeline shut at 5 p.m", []),
        ("The harbour master died at the age of 67", []),
        ("The driver, 45, met a 30-year-old docker for the 2nd time", []),
    ],
)
def test_a_key_figure_is_a_whole_quantity(sentence, shown):
    assert figures(f"{{{sentence}}} [1].") == shown


def test_a_day_of_the_month_is_no_key_figure_in_another_language():
    assert figures("{Порт закрыт с 4 марта, бастуют 2400 докеров} [1].", "ru") == ["2400 докеров"]


def test_a_disputed_figure_is_no_key_figure():
    markup = "{12 people died} [1].\n\n## Where Sources Disagree\n\n{One says 12, one 19} [1][2]."

    assert figures(markup) == []


def test_a_figure_is_shown_once():
    assert figures("{61 ships wait} [1]. {The queue is 61 ships long} [2].") == ["61 ships"]


def test_the_picture_is_given_marks_and_every_source_that_it_cites(monkeypatch):
    given = {}
    monkeypatch.setattr(png, "typeset", lambda *arguments: given.update(arguments[-1]))

    export([samples.chat()], "png")

    words = ["".join(part["text"] for part in point["parts"]) for point in given["points"]]
    assert "The strike has spread to nine other ports [2]. [unsupported]" in words
    assert [source["number"] for source in given["sources"]] == [1, 2, 3, 4]


def test_the_timeline_shows_the_events_that_state_their_day(monkeypatch):
    given = {}
    monkeypatch.setattr(png, "typeset", lambda *arguments: given.update(arguments[-1]))
    body = (
        "{Talks failed on March 9} [2]. {The port is shut} [3]. "
        "{The strike began on 28 December} [1]."
    )

    export([samples.run(samples.answer(body))], "png")

    assert [event["day"] for event in given["timeline"]] == ["28 Dec 2030", "9 Mar 2031"]
    assert "strike began" in given["timeline"][0]["parts"][0]["text"]


def test_a_conversation_says_what_it_covers_and_which_question_each_item_answers(monkeypatch):
    given = {}
    monkeypatch.setattr(png, "typeset", lambda *a: given.update(a[-1], title=a[2].title))

    def words(line):
        return "".join(part["text"] for part in line["parts"])

    export(samples.long_conversation(), "png")

    assert given["title"] == "Answers to 12 questions"
    assert words(given["scope"]).startswith("What of town 1? · What of town 2?")
    items = [(each["label"], each["sentence"]) for each in given["figures"]]
    items += [(each["label"], each) for each in given["points"]]
    towns = [words(sentence).split()[1] for _, sentence in items]
    assert len(set(towns)) == 7
    assert [words(label) for label, _ in items] == [f"What of town {town}?" for town in towns]


@pytest.mark.parametrize("format", ["png", "jpg"])
def test_the_theme_sets_the_ground(format):
    light, dark = (picture(samples.brief(), format, theme=theme) for theme in ("light", "dark"))

    assert ImageStat.Stat(light).mean[0] > 200
    assert ImageStat.Stat(dark).mean[0] < 60


def test_a_long_brief_is_still_one_page_with_clear_margins():
    page = picture(samples.long_brief(30, samples.BRIEF.replace("Port", "W" * 100)))

    assert page.height < 2.2 * page.width
    assert page.crop((page.width - 60, 20, page.width, page.height)).getextrema() == (255, 255)
