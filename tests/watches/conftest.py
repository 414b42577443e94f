from tests.runs.conftest import database, replica, reused_postgres  # noqa: F401
