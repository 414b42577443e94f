"""Take the manual's picture of the desk: `python -m tests.desk.screenshot`."""

from pathlib import Path

from tests.desk.browser import DESKTOP, chromium
from tests.desk.scripts import QUESTION, script_strike
from tests.desk.visitor import Visitor
from tests.support.agent import Agent
from tests.support.model import ScriptedModel

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "desk.png"
EARLIER = ["What is the latest on the flood in Orleford?", "Why did the Reserve Bank cut rates?"]
NEXT = ["How long can Dravon Motors keep producing?", "Can Selmouth take the diverted ships?"]


def main():
    with ScriptedModel() as model, Agent(model.env | {"NEWS_TOOLS_PROVIDERS": "demo"}) as agent:
        with agent.ready().user("local") as user:
            for question in EARLIER:
                user.ask(question, None)
        script_strike(model)
        model.script("Suggestions", {"questions": NEXT})
        with chromium() as browser:
            page = browser.new_page(**DESKTOP, device_scale_factor=1.5, locale="en-GB")
            visitor = Visitor(page, agent.url)
            visitor.ask(QUESTION)
            visitor.press("Next doubt")
            visitor.sees("Passenger ferries", within=".evidence")
            page.evaluate("scrollTo(0, 0)")
            page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
