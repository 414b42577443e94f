"""Asking for a file in plain words."""

from tests.support.stories import STRIKE_QUESTION, strike


def test_plain_words_give_a_file_with_no_new_search(extractive_user, web):
    web.add(strike())
    asked = extractive_user.ask(STRIKE_QUESTION)
    searches = len(web.searches)
    [file] = extractive_user.ask("as a spreadsheet please").answer["files"]
    assert asked.run_id in file["path"]
    assert extractive_user.get(file["path"]).content.startswith(b"PK")
    for _ in range(11):
        assert asked.run_id in extractive_user.ask("as CSV").answer["files"][0]["path"]
    nearest = extractive_user.ask("make that a video")
    assert nearest.warnings == ["format_substituted"]
    assert asked.run_id in nearest.answer["files"][0]["path"]
    assert len(web.searches) == searches


def test_a_question_that_mentions_a_format_is_still_a_question(extractive_user, web):
    assert extractive_user.ask("any news on Excel?").answer["files"] is None
    assert web.searches


def test_there_is_nothing_to_export_in_a_new_thread(extractive_user):
    answer = extractive_user.ask("make that a PDF").answer
    assert (answer["outcome"], answer["files"]) == ("nothing_found", [])


def test_the_brief_is_exported_in_each_format_after_a_later_answer(extractive_user, web):
    web.add(strike())
    extractive_user.ask(STRIKE_QUESTION)
    assert "has no brief" in extractive_user.ask("the brief as Markdown").answer["text"]
    brief = extractive_user.ask(STRIKE_QUESTION, kind="brief", approve_plan=False)
    assert extractive_user.ask(STRIKE_QUESTION).answer["sources"]
    files = extractive_user.ask("export the brief as PDF and as slides").answer["files"]
    assert [file["format"] for file in files] == ["pdf", "pptx"]
    assert all(brief.run_id in file["path"] for file in files)
