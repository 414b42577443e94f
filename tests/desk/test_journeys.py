"""Whole tasks in a real browser. They are in one file so that they share it."""

import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.desk.browser import PHONE
from tests.desk.scripts import ANSWER, BRIEF, DOUBTFUL, PLAN, QUESTION, WRONG, citing, script_strike
from tests.support.agent import Agent
from tests.support.gateway import SECRET, Gateway
from tests.support.model import Gate, Reply
from tests.support.processes import free_port, wait_until
from tests.support.replies import judge
from tests.support.sign_in import Provider, SignIn
from tests.support.stories import strike
from tests.support.web import Article
from tests.support.web import Reply as WebReply
from tests.watches import story

KEY, ADMIN_TOKEN = "the-key-of-the-analyst", "the-token-of-the-admin"
EXPOSED = (
    "Fish exporters are the most exposed, with 600 tonnes of chilled salmon waiting on the quays"
)
MARKUP = '<img src="x" onerror="document.title=1">'


@pytest.fixture
def me(visit, agent, user, model):
    script_strike(model)
    return visit(agent.url).work_as(user.name)


@pytest.fixture(scope="module")
def gated_agent(nginx, tools_server):
    """With no model."""
    secrets = {"NEWS_AGENT_GATEWAY_SECRET": SECRET, "NEWS_AGENT_ADMIN_TOKEN": ADMIN_TOKEN}
    with Agent(tools_server.env | secrets) as agent:
        yield agent.ready()


def text_of_pdf(path):
    with path.open("rb") as file:
        return " ".join(" ".join(page.extract_text() for page in PdfReader(file).pages).split())


def test_ask_rejoin_and_read_the_evidence_by_keyboard(me, model, user):
    page, gate = me.page, Gate()
    me.finds_it_usable()

    def write(request):
        opening, rest = citing(ANSWER)(request).split("By midday")
        return Reply(chunks=[opening, gate, f"By midday{rest}"])

    model.script("writer", write)
    me.field("Period").select_option("Past week")
    me.press("Sites and language")
    me.fill("Never these sites", "not a site")
    me.press("Apply")
    me.ask(QUESTION)
    me.sees("exclude_domains", within="[role=alert]")
    me.press("Not 3 sites")
    me.fill("Never these sites", "tabloid.example")
    me.press("Apply")
    me.field("Your question").press("Enter")
    me.sees("About 2,400 dockworkers")

    # A reload rejoins the run, and so does a connection that is cut in the middle of an event.
    def cut_after_some_text(route):
        received = ""
        with user.stream("GET", route.request.url) as reply:
            for line in reply.iter_lines():
                received += f"{line}\n"
                if '"token"' in line:
                    break
        route.fulfill(body=f'{received}{{"type": "tok')

    page.route("**/events?after=0", cut_after_some_text, times=1)
    with page.expect_request(re.compile(r"after=[1-9]")):
        page.reload()
    me.sees("over two years")
    assert page.locator(".prose").inner_text().startswith("About 2,400 dockworkers have shut")
    gate.release()
    me.sees("5 supported1 analysis1 unconfirmed", within=".tally")
    assert "[" not in page.locator(".prose").inner_text()
    expect(page.get_by_role("row").last.get_by_role("button")).to_have_accessible_name(
        "Supported: show the evidence"
    )

    page.keyboard.press("n")
    me.sees("No report gives an end date.", within=".evidence")
    me.sees("expected both sides to meet within two days", within=".evidence mark")
    me.sees("Passenger ferries are not affected", within=".evidence blockquote")
    me.sees("The same report also ran in", within=".evidence")
    page.keyboard.press("k")
    page.reload()
    me.sees("Analysis", within=".verdict")
    me.finds_it_usable()
    page.keyboard.press("Escape")
    expect(page.locator(".evidence")).to_have_count(0)
    expect(page.locator(":focus")).to_have_text("Analysis")

    me.press("Good answer")
    expect(me.button("Good answer")).to_have_attribute("aria-pressed", "true")
    page.get_by_text("How this was made").click()
    me.sees("Searched for “Port Halvern strike”")

    # The options outlived the reloads. A turn can be stopped, and tried again.
    copied = citing(f"{EXPOSED} {{18 million}}. Others have less to lose, and ")
    model.script("writer", lambda request: Reply(chunks=[copied(request), Gate()]))
    me.ask("Who loses most from the Port Halvern strike?")
    expect(page.locator(".turn:has(.spinner) .sentence.supported")).to_contain_text(EXPOSED)
    me.press("Stop")
    me.sees("has not been checked")
    model.script("writer", citing("Fish exporters are the most exposed {18 million}."))
    me.press("Try again")
    me.sees("1 supported", within=".tally")
    expect(page.locator(".turn")).to_have_count(2)
    newest = user.get("/v1/runs").json()["items"][0]
    assert newest["metadata"]["desk"]["days"] == 7
    assert newest["metadata"]["desk"]["exclude_domains"] == ["tabloid.example"]

    me.fill("Search your work", "exposed")
    me.field("Search your work").press("Enter")
    expect(page.locator(".entry strong")).to_have_text([re.compile("Who loses most")])


def test_a_brief_goes_from_a_question_to_a_signed_pdf(me, visit, agent, model):
    page, gate = me.page, Gate()
    script_strike(model, BRIEF)
    model.script("tools", [None, Reply(gate=gate)])
    me.follow("Write a brief")
    me.fill("What should the brief cover?", "The Port Halvern strike")
    me.press("Plan the brief")
    me.press("Remove question 1")
    me.press("Add a question")
    me.fill("Question 3", "What does the Port Halvern union want?")
    me.finds_it_usable()
    me.press("Approve and research")
    expect(page.locator(".progress span")).to_have_text([*PLAN[1:], re.compile("union want")])
    expect(page.locator(".progress", has_text="Kept")).to_have_count(1)
    me.fill("Steer the brief", "Dwell on the factories")
    me.press("Steer")
    me.sees("Noted", within=".toasts")
    gate.release()
    me.sees("1 to resolve")
    assert "Dwell on the factories" in model.calls("writer")[0].prompt

    model.script("writer", citing(BRIEF.replace("only four days", "just four days")))
    me.press("Revise")
    me.fill("What should change?", "Say just four days")
    me.press("Write the next version")
    me.follow("Compare")
    expect(page.locator(".differences del")).to_have_text(["removed: only"])
    expect(page.locator(".differences ins")).to_have_text(["added: just"])
    me.follow("Back to the document")

    me.sentence("Supermarkets").click()
    me.press("Rewrite")
    me.fill("New sentence", "Shops hold ten days of stock")
    me.press("Add to my changes")
    me.sentence("38 percent").click()
    me.press("Remove")
    page.reload()
    me.sees("2 unsaved changes")
    me.finds_it_usable()
    me.press("Save changes")
    me.sees("Edited by")
    me.sees("Shops hold ten days of stock")
    expect(page.locator(".prose")).not_to_contain_text("38 percent")

    me.press("Share")
    me.fill("Name", "Rédaction")
    me.field("Role").select_option("Can edit and sign")
    me.press("Share")
    me.sees("Rédaction", within="dialog .entry")

    editor = visit(agent.url, color_scheme="dark").work_as("Rédaction")
    editor.follow("Review")
    editor.follow("The Port Halvern strike and what it will cost")
    editor.press("Sign off")
    editor.press("Show the next doubt")
    editor.sees(DOUBTFUL, within=".evidence")
    editor.press("Override")
    editor.fill("Why", "The mediator confirmed it")
    editor.finds_it_usable()
    editor.press("Add to my changes")
    editor.press("Save changes")
    editor.sees("Supported · reviewed")
    editor.press("1 ruled by a reviewer")
    editor.sees(DOUBTFUL, within=".evidence")
    editor.press("Sign off")
    editor.press("Sign as Rédaction")
    editor.sees("Signed off by Rédaction")
    editor.press("Export")
    editor.fill("Organisation", "Harbour Analysts")
    editor.field("Logo").set_input_files(
        {"name": "logo.png", "mimeType": "image/png", "buffer": page.screenshot()}
    )
    signed = text_of_pdf(editor.download("Download"))
    for part in ("Rédaction", "The mediator confirmed it", "Shops hold ten", "Harbour Analysts"):
        assert part in signed

    # The owner's page is now out of date, and an edit from it is refused but kept.
    me.press("Close")
    me.press("Drop source 1")
    me.press("Save changes")
    me.sees("There is a newer version")
    me.sees("1 unsaved change")


def test_a_draft_takes_its_correction_and_its_conversation_shows_no_false_figure(me, model, web):
    false, true = (f"The Port Halvern union wants a pay rise of {n} percent." for n in (19, 9))
    web.add(strike())
    refuted = {"verdict": "unsupported", "against": ["9 percent"], "reason": "It is 9."}
    model.script("SentenceChecks", judge({"19 percent": refuted}))
    model.script("SecondLooks", {"claims": [{"n": 1, "correction": true}]})
    me.follow("Review")
    me.fill("Your draft", false)
    me.press("Check the draft")
    me.sentence("19 percent").click()
    me.finds_it_usable()
    me.press("Use the correction")
    me.press("Save changes")
    me.sees("Edited by")
    me.page.get_by_role("navigation").get_by_role("link", name="19 percent").click()
    me.sees("1 supported", within=".turn .tally")
    me.sees(true, within=".turn")
    expect(me.page.locator(".turn")).not_to_contain_text("19 percent")


def test_on_my_own_machine_i_ask_about_my_file_and_sign_with_my_name(visit, extractive_agent):
    me = visit(extractive_agent.url)
    me.follow("Documents")
    memo = b"The Kestwick depot holds 740 pallets of spare parts for the winter season."
    file = {"name": "memo.txt", "mimeType": "text/plain", "buffer": memo}
    me.page.locator("input[type=file]").set_input_files(file)
    me.follow("memo")
    me.sees("740 pallets")
    me.finds_it_usable()
    me.follow("Ask about it")
    me.ask("How many pallets does the Kestwick depot hold?")
    me.sees("740 pallets", within=".prose")
    me.follow("Review and sign")
    me.press("Sign off")
    me.fill("Your name (optional)", "Rédaction")
    me.press("Sign")
    me.sees("Signed off by Rédaction")
    expect(me.button("Share")).to_be_visible()


def test_a_watch_posts_to_its_channel_and_a_failed_run_reaches_the_admin(visit, tools_server, web):
    posts = []
    room = web.route("/room", lambda request: posts.append(request.body) or WebReply(""))
    settings = {
        "NEWS_AGENT_CHANNELS": f"room={room.replace('http', 'json', 1)}",
        "NEWS_AGENT_ADMIN_TOKEN": ADMIN_TOKEN,
    }
    with Agent(tools_server.env | settings) as agent:
        me = visit(agent.ready().url)
        web.add(story.article(story.FIRST, hours_ago=9))
        me.follow("Watches")
        me.follow("New watch")
        me.fill("Story to follow", story.QUESTION)
        me.page.get_by_role("checkbox", name="room").check()
        me.finds_it_usable()
        me.press("Start watching")
        me.sees("killed 12", within=".report .prose")
        wait_until(lambda: any(b"killed 12" in post for post in posts))

        web.add(story.article(story.TOLL, publisher="Evening Ledger"))
        me.press("Check now")
        me.sees("risen to 19")
        me.follow("The story so far")
        me.sees("killed 12", within=".superseded")
        me.sees(f"Later: {story.TOLL}", within=".superseded")
        me.finds_it_usable()
        me.follow("Settings")
        expect(me.page.get_by_role("checkbox", name="room")).to_be_checked()

        web.fail_searches()
        me.page.get_by_role("link", name="Ask", exact=True).click()
        me.ask("What of the drought in Veldmark?")
        expect(me.button("Try again")).to_be_visible()
        me.follow("Admin")
        me.fill("Admin token", ADMIN_TOKEN)
        me.press("Unlock")
        me.sees("search_unavailable", within="table")
        me.finds_it_usable()


def test_on_a_phone_text_stays_text_in_any_script(visit, agent, user, model, web):
    script_strike(model)
    user.headers["X-User-Id"] = "local"
    web.add(Article(f"Port Halvern {MARKUP}", "Port Halvern strike drums were heard all night."))
    me = visit(agent.url, PHONE, color_scheme="dark")
    page = me.page

    # An emoji is one code point to the service, and two units to JavaScript.
    arabic = "أغلق العمال الميناء بالكامل يوم الاثنين"
    text = "🚢🚢 Ships wait outside the port {2,400}. *Drums* were heard all night {drums}.\n\n"
    model.script("writer", citing(f"{text}{arabic} {{2,400}}."))
    model.script("SentenceChecks", judge({"Drums": "unsure"}))
    me.ask(f"Port Halvern strike drums {MARKUP}")
    me.sees("1 unconfirmed", within=".tally")
    assert "".join(page.locator(".sentence.unconfirmed").all_inner_texts()).startswith("Drums were")
    expect(me.sentence(arabic)).to_have_css("direction", "rtl")
    me.sees(MARKUP, within=".question")
    me.press("Next doubt")
    expect(page.locator(".sentence.chosen").first).to_be_in_viewport()
    expect(page.locator("main img, .evidence img")).to_have_count(0)
    me.finds_it_usable()

    # The service filters what a model writes, so the desk's own guard is given raw Markdown.
    raw = f"{MARKUP} [a](javascript:alert(1)) [b](mailto:a@b.example) [c](//c.example) ![d](/d) "

    def unfiltered(route):
        runs = route.fetch().json()
        body = raw + "[e](https://e.example/)"
        runs["items"][0]["answer"] |= {"text": body, "body_end": len(body), "claims": []}
        route.fulfill(json=runs)

    page.route("**/v1/runs?thread_id=*", unfiltered, times=1)
    page.reload()
    me.sees(MARKUP, within=".prose")
    expect(page.locator(".prose :is(a, img)")).to_have_text(["e"])

    script_strike(model)
    me.press("Menu")
    me.follow("Review")
    me.press("Attach")
    notes = b"Our warehouse at Port Halvern holds 400 containers of spare parts."
    page.locator("dialog input[type=file]").set_input_files(
        {"name": "Stock.txt", "mimeType": "text/plain", "buffer": notes}
    )
    expect(page.get_by_role("checkbox").first).to_be_checked()
    me.press("Attach")
    me.fill("Your draft", f"{WRONG} at Port Halvern. Our warehouse holds 400 containers of parts.")
    me.press("Check the draft")
    me.press("Next doubt")
    me.sees("Says otherwise", within=".evidence")
    me.press("Next sentence (J)")
    me.sees("Uploaded document", within=".evidence")
    me.finds_it_usable()


def test_through_the_gateway_with_a_key_a_prefix_and_no_model(visit, gated_agent):
    port = free_port()
    url = f"http://127.0.0.1:{port}/news"
    with Gateway([gated_agent.port], {"analyst": KEY}, port, NEWS_AGENT_PUBLIC_URL=url) as gateway:
        gateway.ready()
        me = visit(url)
        me.fill("API key", "a-key-that-nobody-has")
        me.press("Open the desk")
        me.sees("not accepted")
        me.finds_it_usable()
        me.fill("API key", KEY)
        me.press("Open the desk")
        me.sees("No model is set up")
        me.ask(QUESTION)
        me.sees("quoted", within=".tally")
        me.press("Export")
        me.field("Format").select_option("Markdown")
        assert "Port Halvern" in me.download("Download").read_text()

        me.follow("Watches")
        me.follow("New watch")
        me.page.get_by_label("A digest").check()
        me.fill("Topics", "Port Halvern strike\nLunar mining")
        me.press("Start watching")
        me.sees("dockworkers", within=".report .prose")
        me.follow("The story so far")
        me.page.locator(".timeline .sentence").first.click()
        me.sees("Quoted", within=".verdict")
        me.finds_it_usable()
        me.press("Pause")
        me.sees("Paused")
        me.follow("Settings")
        me.field("Check").select_option("Every hour")
        me.press("Save")
        me.sees("Every hour · Paused")
        me.press("Delete the watch")
        me.press("Delete")
        me.sees("You are not watching anything")

        me.follow("Admin")
        me.fill("Admin token", KEY)
        me.press("Unlock")
        me.sees("not accepted")
        me.fill("Admin token", ADMIN_TOKEN)
        me.press("Unlock")
        me.sees("Search provider")
        me.finds_it_usable()

        me.page.goto(f"{url}/#/read/no%2Fsuch%run")
        me.sees("Not found")
        me.press("Account of analyst")
        me.press("Sign out")
        expect(me.field("API key")).to_be_visible()
        assert me.page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_through_the_gateway_with_its_sign_in(visit, gated_agent, tools):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with ExitStack() as parts:
        provider = parts.enter_context(Provider()).ready()
        sign_in = parts.enter_context(SignIn(provider, url)).ready()
        settings = {"NEWS_GATEWAY_SIGN_IN": sign_in.address, "NEWS_AGENT_PUBLIC_URL": url}
        parts.enter_context(Gateway([gated_agent.port], {"analyst": KEY}, port, **settings)).ready()
        editor = provider.add_user("editor@example.org")

        def enter():
            me.follow("Sign in with your organisation")
            me.page.wait_for_url(f"{provider.url}/**")
            me.page.goto(provider.authorize(me.page.url, editor))

        me = visit(url)
        enter()
        me.ask(QUESTION)
        me.sees("quoted", within=".tally")
        link = me.page.url
        me.press("Account of editor@example.org")
        me.press("Sign out")
        me.sees("Sign in with your organisation")
        me.page.goto(link)
        me.page.reload()
        enter()
        me.sees("quoted", within=".tally")
        assert me.page.url == link
