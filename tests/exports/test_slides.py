import pytest
from PIL import ImageFont
from typst import Fonts

from tests.exports import samples
from tests.exports.readers import export, find, paragraphs, slides, text_of, xml_parts

EMU_IN_A_POINT = 12700


def titles(content):
    path = ".//p:sp[.//p:ph[@type='title' or @type='ctrTitle']]"
    return [paragraphs(find(slide, path)[0], "a")[0].strip() for slide in slides(content)]


def test_a_brief_has_one_finding_a_slide_where_there_is_room():
    assert titles(export([samples.brief()], "pptx", slides=12)) == [
        "The Port Veldra strike: cost, backlog and the way out",
        "Executive Summary",
        "The backlog will outlast the strike",
        "Fresh fruit exports fell 72% in the first week [5].",
        "Cold stores near the quay are full [5].",
        "Some growers have stopped picking [5]. [unconfirmed]",
        "Rail operators added 14 trains a week to neighbouring ports [6].",
        "The two offers",
        "The ministry's estimate of the cost is twice that of the chamber of commerce [2][4].",
        "The union says that every terminal is shut, "
        "while the authority says one is working [1][3].",
        "Knowledge Gaps",
        "Sources",
    ]


def test_an_unasked_deck_has_about_ten_slides_and_says_what_it_left_out():
    usual, long = (export([run], "pptx") for run in (samples.brief(), samples.long_brief()))

    assert 7 <= len(slides(usual)) <= len(slides(long)) == 10
    assert "Shortened" not in text_of(usual, "pptx")
    assert "Shortened to" in text_of(long, "pptx")


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8])
@pytest.mark.parametrize("run", [samples.brief(), samples.chat()], ids=["brief", "chat"])
def test_a_deck_has_as_many_slides_as_were_asked_for(run, count):
    assert len(slides(export([run], "pptx", slides=count))) == count


def test_a_conversations_deck_keeps_every_question():
    deck = slides(export(samples.long_conversation(), "pptx"))

    assert len(deck) == 14
    shown = {text for slide in deck[1:] for text in paragraphs(slide, "a")}
    assert {f"What of town {turn}?" for turn in range(1, 13)} <= shown


def test_a_repeated_finding_gets_one_slide_and_nothing_is_called_shortened():
    content = export([samples.one_line()] * 3, "pptx")

    assert titles(content) == ["Is the port open?", "The port reopened on Tuesday [1].", "Sources"]
    assert "Shortened" not in text_of(content, "pptx")


def test_a_short_answer_is_not_padded_without_end():
    assert len(slides(export([samples.one_line()], "pptx", slides=30))) == 5


def test_a_short_deck_keeps_supported_findings_before_doubtful_ones():
    run = samples.run(
        samples.answer("- {!All is lost} [1].\n- {Ships wait} [2].\n- {Pay is up} [3].")
    )

    content = export([run], "pptx", slides=4)

    assert titles(content)[1:3] == ["Ships wait [2].", "Pay is up [3]."]


def test_gaps_stay_whole_when_one_of_them_was_checked():
    run = samples.brief(samples.BRIEF + "- {The ministry has published no figures} [3].\n")

    assert "No source says whether" in text_of(export([run], "pptx"), "pptx")


def test_remarks_of_one_line_get_no_slide_of_their_own():
    markup = (
        "# Port\n\nOnly older reports were found.\n\n## Summary\n\n{It shut} [1].\n\n"
        "## Where Sources Disagree\n\nNo conflicts.\n\n## Knowledge Gaps\n\nNone."
    )

    content = export([samples.brief(markup)], "pptx")

    assert titles(content)[1:] == [
        "It shut [1].",
        "Where Sources Disagree · Knowledge Gaps",
        "Sources",
    ]
    assert "Only older reports were found." in paragraphs(slides(content)[0], "a")


def test_extracts_are_labelled_as_such():
    run = samples.run(samples.answer("Extracts:\n\n- {It shut} [1]", mode="extractive"))

    assert "Verbatim extracts" in text_of(export([run], "pptx"), "pptx")


def test_the_evidence_is_in_the_speaker_notes():
    parts = xml_parts(export([samples.one_line()], "pptx"))

    notes = "\n".join(paragraphs(parts["ppt/notesSlides/notesSlide2.xml"], "a"))

    assert samples.quote_for("The port reopened on Tuesday") in notes
    assert samples.source(5).url in notes
    assert "../notesSlides/notesSlide2.xml" in parts["ppt/slides/_rels/slide2.xml.rels"].xpath(
        "//@Target"
    )


def test_a_sentence_that_is_cut_short_keeps_its_mark():
    run = samples.run(
        samples.answer("{!" + "Ships wait at anchor and " * 200 + "} [1]. [unsupported]")
    )

    assert titles(export([run], "pptx"))[1].endswith("… [1] [unsupported]")


def test_a_long_table_continues_under_its_header():
    rows = "".join(f"| Berth {number} | shut |\n" for number in range(30))
    run = samples.run(samples.answer(f"| Berth | State |\n|-|-|\n{rows}"))

    tables = [paragraphs(t, "a") for s in slides(export([run], "pptx")) for t in find(s, "//a:tbl")]

    assert len(tables) > 1
    assert all(cells[:2] == ["Berth", "State"] for cells in tables)
    assert sum(cells.count("shut") for cells in tables) == 30


def test_all_text_is_in_placeholders_and_fits_them_when_measured_in_a_real_font():
    faces = [f for f in Fonts().fonts() if (f.family, f.style) == ("Noto Sans", "normal")]
    paths = {face.weight: face.path for face in faces}
    if not {400, 700} <= set(paths):
        pytest.skip("Needs Noto Sans.")
    fonts = {"0": ImageFont.truetype(paths[400], 100), "1": ImageFont.truetype(paths[700], 100)}
    wordy = "".join(f"- {{{'WHO Members warn of more harm ' * n}}} [1].\n" for n in (2, 9, 20, 90))
    markup = (
        samples.BRIEF + f"\n## {'A heading that runs on ' * 20}\n\n{wordy}\n### More\n\n{wordy}"
    )
    content = export([samples.brief(markup)], "pptx")
    parts = xml_parts(content)

    for number, slide in enumerate(slides(content), 1):
        (layout,) = parts[f"ppt/slides/_rels/slide{number}.xml.rels"].xpath(
            "//@Target[contains(., 'Layout')]"
        )
        places = find(parts[layout.replace("..", "ppt")], "//p:sp[.//p:ph]")
        boxes = {str(find(place, ".//p:ph")[0].attrib): place for place in places}
        for shape in find(slide, "//p:sp"):
            box = boxes[str(find(shape, ".//p:ph")[0].attrib)]
            width, height = (int(find(box, f".//a:ext/@c{x}")[0]) / EMU_IN_A_POINT for x in "xy")
            width -= int(find(box, ".//@marL")[0]) / EMU_IN_A_POINT
            font = fonts[find(box, ".//a:defRPr/@b")[0]]
            assert sum(needed(p, font, width) for p in find(shape, ".//a:p")) <= height


def needed(paragraph, font, width):
    size = max(map(int, find(paragraph, ".//@sz")), default=1000) / 100
    pieces = find(paragraph, ".//a:t | a:br")
    rows = 0
    for line in "".join(piece.text or "\n" for piece in pieces).split("\n"):
        rows, row = rows + 1, ""
        for word in line.split():
            if font.getlength(row + word) * size / 100 > width:
                rows, row = rows + 1, ""
            row += word + " "
    gap = sum(map(int, find(paragraph, ".//a:spcPts/@val"))) / 100
    return rows * size * sum(font.getmetrics()) / 100 + gap


def sectioned(*sections, disputes=""):
    findings = "".join(f"### Part {n}\n\n{text}\n\n" for n, text in enumerate(sections))
    return samples.brief(
        f"# Port\n\n## Summary\n\n{{The port shut on Monday}} [1].\n\n## Key Findings\n\n{findings}"
        + (f"## Where Sources Disagree\n\n{disputes}" if disputes else "")
    )


def test_a_short_deck_gives_every_section_its_best_before_any_a_second():
    run = sectioned(
        "- {Ships wait} [1].\n- {Cranes stand idle} [2].",
        "- {?Fruit rots} [3]. [unconfirmed]",
        "- {Talks resume} [4].",
    )

    text = text_of(export([run], "pptx", slides=6), "pptx")

    assert [word in text for word in ("Ships wait", "Fruit rots", "Talks resume")] == [True] * 3


def test_a_short_deck_says_nothing_twice():
    run = sectioned(
        "- {Dockers rejected the pay offer} [1].\n- {The pay offer was rejected by dockers} [2].\n"
        "- {Cranes stand idle} [2].",
        "- {On Monday the port shut} [3].\n- {Talks resume} [4].",
    )

    assert titles(export([run], "pptx", slides=6))[2:5] == [
        "Dockers rejected the pay offer [1].",
        "Cranes stand idle [2].",
        "Talks resume [4].",
    ]


def test_the_sides_of_a_disagreement_share_one_slide():
    sides = [f"The strike costs {figure} million crowns a day" for figure in (18, 45)]
    disputes = f"- {{{sides[0]}}} [1].\n- {{{sides[1]}}} [2].\n"
    run = sectioned("- {Ships wait} [1].", "- {Talks resume} [4].", disputes=disputes)

    deck = slides(export([run], "pptx", slides=6))

    assert all(side in " ".join(paragraphs(deck[4], "a")) for side in sides)
