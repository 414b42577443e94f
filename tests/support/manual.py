"""The examples in the manual."""

import io
import os
import re
import subprocess
from pathlib import Path

from dotenv import dotenv_values

from tests.support.gateway import TOOLS_PATH
from tests.support.processes import clean_env, command

ROOT = Path(__file__).parents[2]
USUAL_URL = "http://127.0.0.1:8080"


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def examples(language, containing, page="docs/python-and-terminal.md"):
    found = [block for block in blocks(language, page) if containing in block]
    assert found
    return found


def example(page, containing):
    """The one block of a page, in whatever language, that holds these words."""
    (found,) = examples(r"\w+", containing, page)
    return found


def settings_in(page, containing):
    return dotenv_values(stream=io.StringIO(example(page, containing)))


def shell(script, folder, **settings):
    """Run a script with the project's commands at hand, and return what it printed."""
    path = [str(folder), str(Path(command("news-agent")).parent), TOOLS_PATH]
    env = clean_env({"PATH": os.pathsep.join(path), "no_proxy": "127.0.0.1"} | settings)
    ran = subprocess.run(["sh", "-ec", script], env=env, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout
