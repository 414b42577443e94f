import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from news_agent.contract.answers import File
from news_agent.contract.errors import NewsAgentError
from news_agent.contract.files import FileRequest
from news_agent.exports.downloads import download, substitutions
from news_agent.no_model.file_requests import files_asked_for
from tests.exports import samples


def file_asked_for(text):
    [wanted] = files_asked_for(text) or [None]
    return wanted


@pytest.mark.parametrize(
    ("text", "format", "options"),
    [
        ("make that a five-slide deck", "pptx", {"slides": 5}),
        ("as a spreadsheet please", "xlsx", {}),
        ("dark PDF for executives", "pdf", {"theme": "dark", "audience": "executive"}),
        ("PDF", "pdf", {}),
        ("pdf?", "pdf", {}),
        ("Can I get this as a Word document?", "docx", {}),
        ("Could you put that in Excel?", "xlsx", {}),
        ("Thanks! Now export it to CSV.", "csv", {}),
        ("a CSV spreadsheet", "csv", {}),
        (
            "turn the PDF into 12 slides for the board",
            "pptx",
            {"slides": 12, "audience": "executive"},
        ),
        ("a deck of twenty-five slides", "pptx", {"slides": 25}),
        ("I'd like an infographic in dark mode", "png", {"theme": "dark"}),
        ("as a PDF, light not dark", "pdf", {}),
        ("as a .docx for a technical audience", "docx", {"audience": "analyst"}),
        ("slides for a non-technical audience", "pptx", {}),
        ("save it as a web page", "html", {}),
        ("export as text", "txt", {}),
        ("as a PDF, not a deck", "pdf", {}),
        ("make it slides instead of a PDF", "pptx", {}),
        ("summarise this in 3 slides", "pptx", {"slides": 3}),
        ("Is there a PDF version of this?", "pdf", {}),
        ("export that", "pdf", {}),
        ("thanks for the PDF, now as slides", "pptx", {}),
        ("turn the PDF and the deck into Word", "docx", {}),
        ("as a PDF, dark and for the board", "pdf", {"theme": "dark", "audience": "executive"}),
        ("en PDF por favor", "pdf", {}),
        ("bitte als Präsentation", "pptx", {}),
    ],
)
def test_plain_words_name_a_format_and_its_options(text, format, options):
    wanted = file_asked_for(text)

    assert wanted == FileRequest(format=format, content=wanted.content, **options)


@pytest.mark.parametrize(
    "text",
    [
        "any news on Excel?",
        "what did the PDF leak show?",
        "give me the latest on PowerPoint",
        "and Microsoft Excel?",
        "Google Docs",
        "Is the video real?",
        "is there a video of it?",
        "Any word on that?",
        "in one word",
        "give me the full picture",
        "make that shorter",
        "Will exports slide?",
        "US exports",
        "US export",
        "the export report",
        "make a deck about the port strike",
        "What happened at the port? Answer as a PDF.",
        "do not make a PDF",
        "thanks",
        "",
    ],
)
def test_a_question_that_mentions_a_format_is_still_a_question(text):
    assert file_asked_for(text) is None


@pytest.mark.parametrize(
    ("text", "format", "named"),
    [
        ("as a video", "pptx", "video"),
        ("can you make it a podcast?", "txt", "podcast"),
        ("as 500 slides", "pptx", "60"),
    ],
)
def test_an_impossible_wanted_gets_the_nearest_file_and_a_note(text, format, named):
    wanted = file_asked_for(text)

    assert wanted.format == format
    assert named in " ".join(substitutions(wanted))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(["as", "not", "deck", "slides", "0", "²", "٣", "twenty", "?"]) | st.text()
    )
)
def test_no_text_breaks_the_rules(words):
    for wanted in files_asked_for(" ".join(words)):
        assert wanted.slides is None or wanted.slides >= 0


def test_a_download_points_at_the_last_real_answer():
    handed = File(format="pdf", name="a.pdf", path="/")
    later = [
        samples.run(samples.answer("Here.", files=[handed])),
        samples.run(samples.answer("Hi.")),
    ]

    file = download(
        [samples.chat(), samples.one_line(), *later], file_asked_for("a dark 5-slide deck")
    )

    assert file.path == "/v1/runs/run-2/export?format=pptx&slides=5&theme=dark"
    assert file.name == "is-the-port-open-2031-03-18.pptx"


def test_a_file_turn_that_made_no_file_is_never_downloaded():
    refused = samples.run(samples.answer("Nothing to export.", files=[]), id="refused")

    file = download([samples.run(samples.answer("Hi.")), refused], file_asked_for("as a PDF"))

    assert file.path == "/v1/runs/run-1/export?format=pdf"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("export version 1 as PDF", "run-1/export?format=pdf"),
        ("download version two", "run-2/export?format=pdf"),
        ("v1 as a 5-slide deck", "run-1/export?format=pptx&slides=5"),
        ("the original version in Word", "run-1/export?format=docx"),
        ("the previous version as a PDF", "run-2/export?format=pdf"),
        ("not version 2, version 1 as a PDF", "run-1/export?format=pdf"),
        ("a PDF version", "run-3/export?format=pdf"),
        ("a deck version, 2 slides", "run-3/export?format=pptx&slides=2"),
    ],
)
def test_a_download_is_of_the_version_that_was_named(text, path):
    runs = [samples.brief(), samples.revision(2), samples.revision(3)]

    assert download(runs, file_asked_for(text)).path == f"/v1/runs/{path}"


@pytest.mark.parametrize("version", ["version 1", "version 0", "the previous version"])
def test_a_version_that_is_not_at_hand_is_not_swapped_for_another(version):
    with pytest.raises(NewsAgentError, match=r"is not among .* Versions at hand: 2\."):
        download([samples.revision(2)], file_asked_for(f"export {version} as PDF"))


def test_a_version_of_something_in_the_news_is_a_question():
    assert file_asked_for("and the original version of the video?") is None


def test_a_download_can_be_the_whole_conversation():
    run = samples.run(samples.chat().answer, thread_id="a b?")

    file = download([run], file_asked_for("export this conversation as markdown"))

    assert file.path == "/v1/threads/a%20b%3F/export?format=md"


def test_there_is_no_download_before_the_first_answer():
    with pytest.raises(NewsAgentError, match="nothing to export yet"):
        download([], file_asked_for("as a PDF"))


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ('../../etc/"passwd"\r\nX: y', "etc-passwd-x-y"),
        ("¿Qué pasó en l'été?", "que-paso-en-lete"),
        ("港口", "news"),
        ("x" * 500, "x" * 60),
    ],
)
def test_file_names_are_safe(query, name):
    file = download([samples.run(samples.chat().answer, query)], file_asked_for("as a PDF"))

    assert file.name == f"{name}-2031-03-18.pdf"


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("export the brief as a PDF", ["runs/run-2 pdf"]),
        ("export the report", ["runs/run-2 pdf"]),
        ("the latest brief in Word", ["runs/run-2 docx"]),
        ("download brief as slides", ["runs/run-2 pptx"]),
        ("a PDF of the brief in this chat", ["runs/run-2 pdf"]),
        ("export the conversation, not the brief, as Word", ["threads/t docx"]),
        ("export the last answer in this chat", ["runs/chat pdf"]),
        ("make that a brief PDF", ["runs/chat pdf"]),
        ("as a PDF report", ["runs/chat pdf"]),
        ("export the brief as PDF and as slides", ["runs/run-2 pdf", "runs/run-2 pptx"]),
        ("PDF, Word & a CSV spreadsheet", ["runs/chat pdf", "runs/chat docx", "runs/chat csv"]),
        ("as a PDF as well as slides", ["runs/chat pdf", "runs/chat pptx"]),
        ("send me the PDF and the slides", ["runs/chat pdf", "runs/chat pptx"]),
        ("the brief as PDF and the chat as Word", ["runs/run-2 pdf", "threads/t docx"]),
        ("version 1 and version 2 as PDF", ["runs/run-1 pdf", "runs/run-2 pdf"]),
        (
            "a dark PDF and a light 5-slide deck",
            ["runs/chat pdf&theme=dark", "runs/chat pptx&slides=5"],
        ),
    ],
)
def test_each_thing_that_is_named_comes_in_each_format_asked_for(text, paths):
    runs = [samples.brief(), samples.revision(2), samples.run(samples.chat().answer, id="chat")]
    runs = [run.model_copy(update={"thread_id": "t"}) for run in runs]

    files = [download(runs, wanted) for wanted in files_asked_for(text)]

    assert [file.path for file in files] == [
        "/v1/" + path.replace(" ", "/export?format=") for path in paths
    ]
