"""The examples in the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
USUAL_URL = "http://127.0.0.1:8080"


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def examples(language, containing, page="docs/python-and-terminal.md"):
    found = [block for block in blocks(language, page) if containing in block]
    assert found
    return found
