"""Someone at the desk, who finds things by their names as a person does."""

from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


class Visitor:
    def __init__(self, page, url):
        self.page = page
        self.faults = []
        """Uncaught errors, and whatever the content policy refused."""
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note)
        page.goto(url)

    def _note(self, message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)

    def _within(self):
        """Only an open dialog can be used."""
        return self.page.locator("dialog[open], body:not(:has(dialog[open]))")

    def button(self, name):
        return self._within().get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).last.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def field(self, label):
        return self._within().get_by_label(label, exact=True)

    def fill(self, label, text):
        self.field(label).fill(text)

    def ask(self, question):
        self.fill("Your question", question)
        self.press("Send")

    def sees(self, text, within="main"):
        expect(self.page.locator(within).last).to_contain_text(text)

    def sentence(self, text):
        return self.page.locator(".sentence", has_text=text).last

    def work_as(self, name):
        self.page.get_by_role("button", name="Account of").click()
        self.fill("Work under another name", name)
        self.press("Switch")
        expect(self.button(f"Account of {name}")).to_be_visible()
        return self

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return Path(download.value.path())

    def finds_it_usable(self):
        """Hold the view to axe, and to the width of the screen."""
        expect(self.page.locator(".loading")).to_have_count(0)
        violations = Axe().run(self.page).response["violations"]
        serious = [one for one in violations if one["impact"] in ("serious", "critical")]
        assert {one["id"]: [node["html"] for node in one["nodes"]] for one in serious} == {}
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"]
