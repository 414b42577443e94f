"""From an uploaded PDF to a signed export."""

import base64
import io
import zipfile

from PIL import Image

from tests.documents import files
from tests.exports.readers import READABLE, pdf, text_of
from tests.review.conftest import (
    WRONG,
    ask,
    claim_with,
    edit,
    override,
    share,
    sign,
    statuses,
    writing,
)
from tests.support.replies import judge
from tests.support.stories import STRIKE_FACT, strike

EXPOSURE = "Our firm has 37 containers held up by the dock strike at Port Halvern"
CORRECTED = "Talks between union and port should resume on Friday"
BRIEF = f"""# Port Halvern

## Executive Summary

{STRIKE_FACT} [S]. {EXPOSURE} [M].

## Key Findings

Talks have collapsed for good [S]. Fish is rotting on the quays [S].
"""


def logo(format="PNG"):
    picture = io.BytesIO()
    Image.new("RGB", (300, 100), "teal").save(picture, format)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()


def export(user, run, format, **options):
    return user.post(f"/v1/runs/{run['id']}/export", json={"format": format, **options})


def test_one_user_corrects_and_shares_a_second_signs_and_a_third_sees_nothing(user, agent, model):
    def write(request):
        [memo] = [n for n, text in request.sources.items() if "37 containers" in text]
        return writing(BRIEF.replace("[M]", f"[{memo}]"))(request)

    model.script("writer", write)
    model.script("SentenceChecks", judge({"Fish": "unsure", "Port Halvern": None}))
    memo = files.upload(user, files.pdf("Shipping memo.", f"{EXPOSURE}."))
    first = ask(user, kind="brief", approve_plan=False, documents=[memo])
    assert claim_with(first, EXPOSURE)["evidence"][0]["page"] == 2
    second = edit(user, first, {"claim": claim_with(first, "collapsed")["id"], "text": CORRECTED})

    with agent.user() as reviewer, agent.user() as stranger:
        share(user, second, "reviewer", user=reviewer.name)
        assert sign(reviewer, second).status_code == 409
        third = edit(reviewer, second, override(second, "Fish", note="Seen on the quay."))
        [signed] = sign(reviewer, third, note="Fit for the board.").json()["sign_offs"]
        content = export(reviewer, third, "pdf", author="Research desk", logo=logo()).content
        for run in first, second, third:
            assert set(statuses(stranger, run).values()) == {404}
        assert stranger.get(f"/v1/documents/{memo}").status_code == 404
        assert reviewer.get(f"/v1/documents/{memo}").status_code == 404

    text = text_of(content, "pdf")
    for words in (EXPOSURE, "memo", CORRECTED, "VERSION 3", f"Signed off by {reviewer.name}"):
        assert words in text
    assert "ruled “supported”. The check said “unconfirmed”. Seen on the quay." in text
    assert "Fit for the board." in text and signed["digest"] in text.replace(" ", "")
    assert "Ruled by a reviewer: 1" in text
    assert "collapsed" not in text and "Draft" not in text
    assert (
        len(pdf(content).pages[0].images) == 1 and pdf(content).metadata.author == "Research desk"
    )


def test_every_format_shows_the_standing_the_overrides_and_the_names_as_text(user):
    first = ask(user)
    second = edit(user, first, override(first, WRONG, note="=1+1 <b>"), {"title": "Board note"})
    sign(user, second)
    names = {"author": "R&D <desk>", "organisation": "#Acme $x$"}
    for format in set(READABLE) - {"json"}:
        assert "Draft, not signed off" in text_of(export(user, first, format).content, format)
        reply = export(user, second, format, **names, logo=logo("JPEG"))
        text = text_of(reply.content, format).replace("\\", "").replace("&lt;", "<")
        for words in f"Signed off by {user.name}", "=1+1 <b>", "unsupported", *names.values():
            assert words in text, (format, words)
        assert "Draft" not in text and ("Board note" in text or format == "csv")
        assert ("x-export-warnings" in reply.headers) == (format in ("md", "txt", "csv"))
        if format in ("docx", "pptx", "xlsx"):
            parts = zipfile.ZipFile(io.BytesIO(reply.content)).namelist()
            assert any("/media/" in name for name in parts), format

    retitled = user.get(f"/v1/runs/{second['id']}/export", params={"title": "For the board"})
    assert retitled.text.startswith("# For the board\n")
    assert "for-the-board" in retitled.headers["content-disposition"]
    for bad in "https://logo.example/a.png", logo()[:120], logo("GIF"):
        reply = export(user, second, "html", logo=bad)
        assert (reply.status_code, "PNG or JPEG" in reply.text) == (422, True)


def test_a_signed_fact_check_says_what_it_is_and_where_a_person_ruled(extractive_user):
    user, own_words = extractive_user, "Some 1,200 dockers at Port Halvern began a strike."
    first = ask(user, f"# Port Halvern strike: note for the board\n\n{own_words}", kind="check")
    assert first["answer"]["title"] == "Port Halvern strike: note for the board"
    assert [claim["text"] for claim in first["answer"]["claims"]] == [own_words]
    assert "a title is checked only if" in first["answer"]["text"]
    second = edit(user, first, override(first, "dockers"))
    assert sign(user, second).status_code == 200
    assert f"**Supported (ruled by a reviewer):** {own_words}\n\n" in second["answer"]["text"]
    # A person's ruling is not the check's success.
    assert "sentences supported" not in export(user, second, "md").text
    assert export(user, second, "json").json()["kind"] == "check"
    for format in set(READABLE) - {"json"}:
        text = text_of(export(user, second, format).content, format).replace("\\", "").lower()
        assert "fact check" in text and "verbatim extracts" not in text, format
        assert "[ruled by a reviewer]" in text or format in ("csv", "xlsx"), format
    assert "needs a judge" not in export(user, second, "html", audience="analyst").text
    figure = ask(user, f"# Strike by 5,000 dockers\n\n{own_words}", kind="check")
    assert claim_with(figure, "5,000")["verdict"] != "supported"


def test_a_sentence_rewritten_in_a_fact_check_is_cited_like_the_others(extractive_user, web):
    web.add(strike())
    first = ask(extractive_user, STRIKE_FACT.replace("1,200", "9,000") + ".", kind="check")
    second = edit(extractive_user, first, {"claim": 1, "text": f"{STRIKE_FACT}."})
    assert second["answer"]["text"].startswith(f"{STRIKE_FACT}. [1]")
