import os
import signal

import pytest
from click.testing import CliRunner

from news_agent.cli.main import main
from tests.client.story import ARTICLE
from tests.support.processes import clean_env


@pytest.fixture(autouse=True)
def interruptible():
    """A suite that a shell runs in the background ignores Ctrl-C, and its children would too."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, with its output piped."""
    monkeypatch.chdir(tmp_path)
    for name in os.environ.keys() - clean_env({}).keys():
        monkeypatch.delenv(name)

    def run(*arguments, input=None, **settings):
        return CliRunner().invoke(main, arguments, input, settings, catch_exceptions=False)

    return run


@pytest.fixture
def there(agent, user, web):
    """The flags that reach the shared service as a fresh user."""
    web.add(ARTICLE)
    return "--url", agent.url, "--user", user.name
