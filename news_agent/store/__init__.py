"""Tables, migrations, queries and checkpoints: the only package that knows the dialect."""

from contextlib import AbstractAsyncContextManager

from news_agent.settings import Settings
from news_agent.store.base import Store, StoreUnavailable, Transaction

__all__ = ["Store", "StoreUnavailable", "Transaction", "open_store"]


def open_store(settings: Settings) -> AbstractAsyncContextManager[Store]:
    """Connect and migrate. Raises `ConfigError` for a database that cannot be used."""
    # Imported late, so that a process loads only the driver that it uses.
    if settings.postgres_uri:
        from news_agent.store.postgres.store import open_postgres

        return open_postgres(settings.postgres_uri.get_secret_value(), settings)
    from news_agent.store.sqlite.store import open_sqlite

    return open_sqlite(settings)
