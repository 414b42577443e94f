import os

import pytest

from tests.support.gateway import has_nginx


@pytest.fixture(scope="session")
def nginx():
    if not has_nginx():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("NO NGINX, so this was not tested.")
