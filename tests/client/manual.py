"""The examples in the manual's page on Python and the terminal."""

import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "python-and-terminal.md").read_text("utf-8")
USUAL_URL = "http://127.0.0.1:8080"


def examples(language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)
    found = [block for block in blocks if containing in block]
    assert found
    return found
