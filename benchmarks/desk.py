"""Measure the desk on a conversation of 200 turns and a brief of twenty pages.

    python -m benchmarks.desk [--turns 200]

A scripted model writes both over the demo archive. The Chromium on PATH draws them with no GPU.
"""

import argparse
import statistics
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.desk.browser import DESKTOP, chromium
from tests.desk.scripts import BRIEF, DOUBTFUL, QUESTION, script_strike
from tests.support.agent import Agent
from tests.support.model import ScriptedModel

SECTIONS, FRAMES, PIXELS_A_FRAME, KEYS = 100, 300, 60, 20
SCROLL = """async ([frames, pixels]) => {
  const frame = () => new Promise(requestAnimationFrame);
  scrollTo(0, document.body.scrollHeight);
  const times = [await frame()];
  while (times.length <= frames) {
    scrollBy(0, -pixels);
    times.push(await frame());
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""
DRAWN = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def long_brief():
    sections = "".join(
        f"### Berth {n} and the trade that depends on it\n\n"
        f"Berth {n} has stood idle since about 2,400 dockworkers began their strike over pay and "
        f"automated cranes {{2,400}}. Ships that were bound for berth {n} are waiting at anchor "
        f"outside the harbour, or have been sent south {{2,400}}. {DOUBTFUL} at berth {n} "
        f"{{2,400}}.\n\n- Exporters at berth {n} have chilled salmon on the quay {{18 million}}.\n"
        f"- Factories that rely on berth {n} have parts for four days {{45 million}}.\n\n"
        for n in range(1, SECTIONS + 1)
    )
    return BRIEF.replace("## Where", f"{sections}## Where")


def measure(browser, name, url):
    page = browser.new_page(**DESKTOP)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_seconds():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(one["value"] for one in metrics if one["name"] == "TaskDuration")

    @contextmanager
    def reporting(what, times=1):
        before = busy_seconds()
        yield
        print(f"  {what}: {(busy_seconds() - before) * 1000 / times:.1f} ms of the page's CPU")

    def press(key):
        for _ in range(KEYS):
            page.keyboard.press(key)
            page.evaluate(DRAWN)

    print(name)
    page.goto(url.partition("#")[0])
    page.wait_for_selector(".home")
    with reporting("opening"):
        page.goto(url)
        page.wait_for_selector(".tally", state="attached")
        page.evaluate(DRAWN)
    print(f"  checked sentences: {page.locator('.mark').count()}")
    with reporting("a frame of scrolling", FRAMES):
        gaps = page.evaluate(SCROLL, [FRAMES, PIXELS_A_FRAME])
    worst = statistics.quantiles(gaps, n=20)[-1]
    print(f"  between frames: median {statistics.median(gaps):.1f} ms, p95 {worst:.1f} ms")
    page.keyboard.press("n")
    page.wait_for_selector(".evidence .widen")
    with reporting("moving to the next doubt", KEYS):
        press("n")
    expect(page.locator(".sentence.chosen").first).to_be_in_viewport()
    if page.locator(".composer").count():
        page.locator(".composer textarea").focus()
        with reporting("typing a letter", KEYS):
            press("a")
    page.close()


def main(turns):
    with ScriptedModel(log=False) as model:
        settings = model.env | {"NEWS_TOOLS_PROVIDERS": "demo"}
        with Agent(settings) as agent, agent.ready().user("local") as user, chromium() as browser:
            script_strike(model)
            for _ in range(turns):
                assert user.ask(QUESTION, "long").status == "succeeded"
            script_strike(model, long_brief())
            brief = user.ask(QUESTION, "brief", kind="brief", approve_plan=False)
            measure(browser, f"{turns} turns", f"{agent.url}/#/ask/long")
            words = len(brief.text.split())
            measure(browser, f"A brief of {words:,} words", f"{agent.url}/#/read/{brief.run_id}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=200)
    main(parser.parse_args().turns)
