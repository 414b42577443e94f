import os
import shutil

import pytest

from tests.support.gateway import TOOLS, has_nginx
from tests.support.web import Web


@pytest.fixture(scope="session")
def nginx():
    if not has_nginx():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("NO NGINX, so this was not tested.")


@pytest.fixture(scope="session")
def tools():
    """The folder of the programs that .ci/run installs from conda-forge."""
    if not TOOLS.exists():
        expected = os.environ.get("CI") and shutil.which("micromamba")
        (pytest.fail if expected else pytest.skip)(
            "NO .tools, so this was not tested: run .ci/run."
        )
    return TOOLS / "bin"


@pytest.fixture(scope="module")
def shared_replica():
    with Web() as web:
        yield web


@pytest.fixture
def replica(shared_replica):
    """A server that only notes what reaches it."""
    shared_replica.reset()
    return shared_replica
