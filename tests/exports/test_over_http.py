"""Real answers, written by the scripted model and checked by the real checker."""

from tests.exports.readers import READABLE, slides, text_of, workbook
from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, STRIKE_QUESTION, strike

ANSWER = f"""{STRIKE_FACT} [1]. The dock strike has left **95** container ships waiting [1].

| Side | Pay rise |
|---|---|
| The union wants a pay rise of | 9 percent [1] |
"""


def export(user, run_id, format, **options):
    return user.get(f"/v1/runs/{run_id}/export", params={"format": format, **options})


def test_a_checked_answer_keeps_its_marks_and_quotes_in_every_file(user, web, model):
    web.add(strike())
    model.script("writer", ANSWER)
    model.script("SentenceChecks", judge({"container ships waiting": "unsupported"}))
    run_id = user.ask(STRIKE_QUESTION).run_id

    files = {format: export(user, run_id, format).raise_for_status().content for format in READABLE}

    for format, content in files.items():
        text = text_of(content, format)
        assert STRIKE_FACT in text, format
        assert "unsupported" in text.partition("container ships waiting")[2][:22], format
    book = workbook(files["xlsx"])
    assert STRIKE_FACT in book["Claims"]["D2"].value
    assert book["Table"]["B2"].value == "9 percent"


def test_plain_words_shape_the_deck_that_is_downloaded(extractive_user, web):
    web.add(strike())
    extractive_user.ask(STRIKE_QUESTION)

    (file,) = extractive_user.ask("make that a five-slide deck").answer["files"]
    reply = extractive_user.get(file["path"])

    assert len(slides(reply.content)) == 5
    assert file["name"] in reply.headers["content-disposition"]
    thread = extractive_user.get("/v1/threads/t/export", params={"format": "txt"}).text
    assert STRIKE_QUESTION in thread
    assert "five-slide" not in thread


def test_a_bad_option_is_refused_by_name(extractive_user, web):
    web.add(strike())
    run_id = extractive_user.ask(STRIKE_QUESTION).run_id

    for name, value in {"slides": 0, "theme": "sepia", "audience": "cats"}.items():
        reply = export(extractive_user, run_id, "pptx", **{name: value})
        assert (reply.status_code, name in reply.text) == (422, True)
    assert export(extractive_user, run_id, "txt", audience="Executives").is_success
