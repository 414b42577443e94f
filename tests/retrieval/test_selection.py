import pytest

from news_agent.retrieval.copies import assign_stories
from news_agent.retrieval.passages import GAP
from news_agent.retrieval.selection import select_evidence, trim_page
from news_agent.text.words import count_tokens
from tests.retrieval.reports import BUDGET, TODAY, WIRE, filler, report

QUESTION = "Why did the port of Velmora close?"
QUOTATION = WIRE.split("\n\n")[2]
OWN_REPORT = f"Velmora's port lay closed and silent after a night of wind.\n\n{QUOTATION}"


def select(documents, question=QUESTION, queries=(), tokens=3000, **options):
    return select_evidence(question, queries, documents, today=TODAY, tokens=tokens, **options)


def ids(documents):
    return [document.source.id for document in documents]


def stories(*documents, known=()):
    return [document.source.story for document in assign_stories(documents, known)]


def test_retitled_and_trimmed_copies_share_a_story_whatever_their_order():
    trimmed = "VELMORA (Wire) — " + "\n\n".join(WIRE.split("\n\n")[:2]).replace("Tuesday", "Tues.")
    copies = [report(1, WIRE, title="Port shut", age=1), report(2, trimmed, title="Storm havoc")]
    assert len({*stories(*copies), *stories(*reversed(copies))}) == 1


def test_reports_that_share_only_a_quotation_are_different_stories():
    assert len(set(stories(report(1, WIRE), report(2, OWN_REPORT), report(3, BUDGET)))) == 3


def test_a_later_copy_takes_the_story_that_is_already_known():
    assert stories(report(2, WIRE), known=[report(1, WIRE, story="first")]) == ["first"]


def test_copies_take_one_place_and_unrelated_reports_none():
    pool = [report(1, WIRE), report(2, WIRE, credibility="high"), report(3, OWN_REPORT)]
    assert sorted(ids(select([*pool, report(4, BUDGET)]))) == [2, 3]


def test_a_report_names_the_copies_that_were_left_out_even_when_chosen_again():
    left_out = report(1, WIRE)
    chosen = select([left_out, report(2, WIRE, credibility="high"), report(3, OWN_REPORT)])
    for documents in (chosen, select(chosen)):
        copies = {d.source.id: [copy.url for copy in d.source.copies] for d in documents}
        assert copies == {2: [left_out.source.url], 3: []}


def test_a_copy_with_another_figure_stays_but_is_the_same_story():
    toll = "\n\nThe storm killed {} people in Velmora."
    chosen = select([report(1, WIRE + toll.format(12)), report(2, WIRE + toll.format(19))])
    assert len(chosen) == 2
    assert chosen[0].source.story == chosen[1].source.story


def test_of_equally_relevant_reports_the_recent_comes_before_the_undated_and_the_old():
    texts = [f"The port of Velmora closed {cause}." for cause in ("in fog", "for tides", "by law")]
    pool = [report(1, texts[0], age=400), report(2, texts[1], age=None), report(3, texts[2])]
    assert ids(select(pool)) == [3, 2, 1]


@pytest.mark.parametrize("tokens", [200, 600, 3000])
def test_passages_are_verbatim_within_budget_and_reach_deep_into_a_page(tokens):
    answer = "The port of Velmora closed because a barge sank."
    page = report(1, f"{filler(300)}\n\n{answer}\n\nSign up for our newsletter.")
    [chosen] = select([page], tokens=tokens)
    assert answer in chosen.text
    assert "newsletter" not in chosen.text
    assert count_tokens(chosen.text) <= tokens
    assert all(passage in page.text for passage in chosen.text.split(f"\n\n{GAP}\n\n"))


def test_a_page_without_full_stops_is_cut_to_fit():
    [chosen] = select([report(1, "velmora port closed " * 3000)], tokens=400)
    assert 50 < count_tokens(chosen.text) <= 400


def test_a_page_replaces_its_own_snippet_and_a_bare_title_is_kept():
    title = "Velmora port closed by storm"
    pool = [report(1, WIRE[:80], read="snippet"), report(1, WIRE), report(2, "", title=title)]
    assert {document.text for document in select(pool)} == {WIRE, title}


def test_trimmed_copies_are_still_one_story():
    long = f"{WIRE}\n\n{filler(400)}"
    trimmed = trim_page("What grew in allotment 399?", [], report(1, long), tokens=300)
    assert count_tokens(trimmed.text) <= 300
    assert "marrow399" in trimmed.text
    assert len(set(stories(trimmed, report(2, long)))) == 1


def test_nothing_is_relevant_when_no_report_names_the_subject():
    assert select([report(1, WIRE), report(2, BUDGET)], "Has the Quorval port closed?") == []


@pytest.mark.parametrize("queries", [["Velmora port closure"], ["cierre puerto Velmora"]])
def test_a_spanish_question_keeps_english_sources(queries):
    question = "¿Por qué cerraron las autoridades el puerto comercial de Velmora tras la tormenta?"
    assert ids(select([report(1, WIRE), report(2, BUDGET)], question, queries)) == [1]


def test_text_without_spaces_is_ranked():
    pool = [
        report(1, "市议会通过了预算。图书馆周日开放。"),
        report(2, "台风过后，港口关闭了三天。"),
    ]
    assert ids(select(pool, "港口为什么关闭？")) == [2]


@pytest.mark.parametrize("question", ["", "Who won the cup?"])
def test_a_named_page_is_always_kept_from_its_opening(question):
    [chosen] = select([report(1, f"{BUDGET}\n\n{filler(200)}")], question, tokens=200, named=True)
    assert chosen.text.startswith(BUDGET)


def test_a_list_comes_with_the_line_that_brings_it_in():
    listed = "The port of Velmora named its causes for closing:\n\nFog\n\nIce\n\nWind\n\nStrikes"
    page = report(1, f"{filler(100)}\n\n{listed}")
    assert listed in select([page], tokens=200)[0].text


def test_a_paragraph_is_kept_up_to_its_boilerplate():
    [chosen] = select([report(1, "The port of Velmora closed in fog. Get it in your inbox.")])
    assert chosen.text == "The port of Velmora closed in fog."


def test_each_part_of_a_question_gets_evidence_however_often_another_is_restated():
    parts = ["Why did the port of Velmora close?", "What will repairs cost?", "Who will pay?"]
    answers = ["Repairs will cost $40 million.", "Insurers have agreed to pay."]
    first = report(1, "\n\n".join([WIRE, filler(300), answers[0], filler(50), answers[1]]))
    echoes = [
        report(n, f"Paper {n} learns why: the port of Velmora closed in a storm, witness{n} said.")
        for n in range(2, 12)
    ]
    text = " ".join(one.text for one in select([first, *echoes], parts=parts, tokens=700))
    assert all(answer in text for answer in answers)


def test_a_new_fact_goes_before_a_restatement():
    said = [f"{opener} the port of Velmora closed." for opener in "So Then Again Yet But".split()]
    new = "Velmora diverted fourteen tankers towards Drenn."
    [chosen] = select([report(1, "\n\n".join([*said, new]))], tokens=80)
    assert new in chosen.text
    assert chosen.text.count("closed") < 3


@pytest.mark.parametrize(
    ("context", "between", "passage"),
    [
        ("Ansa Korv met reporters.", "", '"Fog made the port of Velmora close," she said.'),
        ("10:42 a.m. ET, May 14", filler(60), "Fog made the port of Velmora close."),
        ("| Port | Cause |\n|---|---|", "| Drenn | Ice |\n" * 200, "| Velmora port | Fog close |"),
    ],
    ids=["speaker", "time of a post", "header of a table"],
)
def test_a_passage_comes_with_what_it_needs_and_gaps_are_shown(context, between, passage):
    text = f"11:05 a.m. ET, May 14\n\n{filler(90)}\n\n{context}\n{between}\n{passage}"
    [chosen] = select([report(1, text)], tokens=130)
    assert chosen.text.index(GAP) < chosen.text.index(context) < chosen.text.index(passage)


def test_captions_and_bylines_are_left_out():
    caption = "Ships wait outside the closed port of Velmora on May 13, 2031."
    dated = "A gale last closed the port on June 2, 2029."
    assert dated in select([report(1, f"{WIRE}\n\n{dated}")])[0].text
    assert select([report(1, f"By Ansa Korv, Wire\n\n{caption}\n\n{WIRE}")])[0].text == WIRE


def test_a_search_for_any_news_keeps_every_report():
    pool = [report(1, WIRE), report(2, BUDGET)]
    assert len(select(pool, "What did I miss?", ["top world news"])) == 2
