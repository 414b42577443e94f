import json

import pytest

from benchmarks.answers import Question, Result, holds, measures, read_rows


def result(expected, reply, outcome="answered"):
    return Result(Question("quiz", ["?"], [[expected]] if expected else []), outcome, reply, reply)


def test_an_answer_is_matched_as_whole_words_without_case_punctuation_or_articles():
    assert holds("They sang “Harbour Lights”.", "The harbour lights")
    assert not holds("They can afford it.", "Ford")


def test_a_hit_must_come_early_and_a_refusal_is_counted_by_kind():
    found = measures(
        [
            result("Drenn", "It was Drenn."),
            result("Drenn", "word " * 120 + "Drenn"),
            result("Drenn", "Nothing.", "nothing_found"),
            result(None, "Nothing.", "nothing_found"),
        ],
        120,
    )
    assert found["Facts in the first 120 words"] == "0.333"
    assert found["Answerable: refused"] == "0.333 (1/3)"
    assert found["Facts in the evidence"] == "0.667"
    assert found["Unanswerable: nothing found"] == "1.000 (1/1)"


def test_a_bad_row_is_named_by_its_line(tmp_path):
    (tmp_path / "questions.jsonl").write_text("\n" + json.dumps({"question": "Why?"}))
    with pytest.raises(SystemExit, match="line 2: expected question, answer"):
        read_rows(tmp_path, "questions", ("question", "answer"))


def test_each_fact_counts_once_in_any_of_its_wordings():
    question = Question("compare", ["?"], [["12", "twelve"], ["Drenn"]])
    found = measures([Result(question, "answered", "Twelve, or 12.")], 200)
    assert found["Facts in the answer"] == "0.500"
